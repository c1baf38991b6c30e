import { ACCESS_DELAY_MS } from '../model/access.ts';
import type { Change, ChangeOf } from '../model/change.ts';
import { groupBy } from '../model/collections.ts';
import { type Evidence, valueIfMeasured } from '../model/evidence.ts';
import { effectiveSteps, type JournalRun, type JournalStep } from '../model/journal.ts';
import { type PlanItem, refused, type Standing, type Step, unlessObjected } from '../model/plan.ts';
import { shellWord } from '../text/format.ts';
import { changeKey, describeChange } from './change-text.ts';
import { inversesOf, resourceOf } from './inverse.ts';
import { type Occupant, obstacleIn, restorationOf, spareNameOf } from './restoration.ts';
import { OPENS_TO_ALL, type TopicAcls } from './topic-access.ts';

const OR_EMPTY = 'With --force, the topic comes back empty.';

/** One item's past. */
export interface Past {
  name: string;
  /** The steps to take back. */
  forward: JournalStep[];
  /** What earlier attempts to take them back have sent. */
  backward: JournalStep[];
}

/** What has become of a deleted topic's backup, and who has the topic's own name and its spare one now. */
export type BackupState = 'lost' | Evidence<{ own: Occupant | undefined; spare: Evidence<Occupant | undefined> }>;

/** The way back that the journal and the backups give, before each step is compared with the live state. */
export interface Draft {
  past: Past;
  item: PlanItem;
  backup: BackupState | undefined;
}

export interface Reversal {
  item: PlanItem;
  /** The parts of the item that are left alone, because something newer stands there. */
  leftAlone: PlanItem[];
  /** False while a part is left because its state could not be read. */
  isWhole: boolean;
}

export function pastsOfRun(journal: JournalRun[], runId: number): Past[] {
  const stepsOf = (runs: JournalRun[]): Map<string, JournalStep[]> => groupBy(effectiveSteps(runs), ({ item }) => item);
  const forward = stepsOf(journal.filter(({ id }) => id === runId));
  const backward = stepsOf(journal.filter(({ undoes }) => undoes === runId));
  return [...forward].map(([name, steps]) => ({ name, forward: steps, backward: backward.get(name) ?? [] }));
}

/** The deletion whose records have still to come back, if there is one. */
export function deletionToReplay({ forward, backward }: Past): ChangeOf<'delete-topic'> | undefined {
  const deletion = forward.findLast(({ step }) => step.action === 'delete-topic')?.step;
  return deletion?.action === 'delete-topic' && deletion.backup && !replayIn(backward) ? deletion : undefined;
}

/** `backups` has an entry for each past that has a deletion to replay. */
export function draftsOf(pasts: Past[], backups: ReadonlyMap<string, BackupState>): Draft[] {
  const changesOf = ({ name, forward }: Past): Change[] =>
    forward.map(({ step }) =>
      step.action === 'delete-topic' && backups.get(name) === 'lost' ? { ...step, backup: undefined } : step,
    );
  const inverses = inversesOf(new Map(pasts.map((past) => [past.name, changesOf(past)])));
  return pasts.map((past, index) => {
    const backup = backups.get(past.name);
    return { past, backup, item: withoutFinished(redirected(inverses[index] as PlanItem, past, backup), past) };
  });
}

/** It never overwrites something newer. A step that has no standing is left for a later run. */
export function reversalOf(
  { past, item, backup }: Draft,
  standings: ReadonlyMap<Step, Standing>,
  { now, force }: { now: number; force: boolean },
): Reversal {
  const fresh = new Set(tooFreshToList(item, past, now));
  const standingOf = (step: Step): Standing | undefined => (fresh.has(step) ? 'pending' : standings.get(step));
  const exists = item.steps.some((step) => step.action === 'create-topic' && standingOf(step) === 'done');
  const isOthers = exists && !past.backward.some(({ step }) => step.action === 'create-topic');
  if (item.refusal !== undefined) return { item, leftAlone: [], isWhole: true };
  if (isOthers && wasDeleted(past)) {
    const reason = ['A topic of that name has been created since, and is left alone.', ...objectionsTo(past, backup)];
    return { item: refused(past.name, reason.join(' ')), leftAlone: [], isWhole: true };
  }
  // Otherwise a topic that exists and is not ours is one whose deletion was never sent.
  const candidates = item.steps.filter((step) => !(isOthers && isOfTopic(step)));
  const conflicts = candidates.flatMap((step) => {
    const standing = standingOf(step);
    return typeof standing === 'object' ? { step, reason: standing.conflict } : [];
  });
  // A tag belongs with its metadata, so where the notice is a newer one, both stay.
  const hasNewerNotice = conflicts.some(({ step }) => 'entity' in step);
  const steps = candidates.filter((step) => standingOf(step) === 'pending' && !(hasNewerNotice && 'entity' in step));
  const notes = isOthers || (steps.length === 0 && item.steps.length > 0) ? [] : item.notes;
  const createsTopic = steps.some(({ action }) => action === 'create-topic');
  const objections = createsTopic ? objectionsTo(past, backup).map((lost) => `${lost} ${OR_EMPTY}`) : [];
  return {
    item: unlessObjected({ name: past.name, steps, notes }, objections, force),
    leftAlone: conflicts.map(({ step, reason }) => refused(`${past.name} (${describeChange(step)})`, reason)),
    isWhole: candidates.every((step) => standingOf(step) !== undefined),
  };
}

export function removesAcls({ item }: Reversal): boolean {
  return item.steps.some(({ action }) => action === 'delete-acl');
}

/** A DENY that was put beside other ACLs may be the last one by now. */
export function unlessOpening(reversal: Reversal, acls: Pick<TopicAcls, 'wouldOpen'>, force: boolean): Reversal {
  const { item } = reversal;
  const removed = item.steps.flatMap((step) => (step.action === 'delete-acl' ? step.acl : []));
  // Grants of our own show that the topic was open to everyone before.
  const wasOpen = removed.some((acl) => acl.permission === 'ALLOW');
  const restoresAcls = item.steps.some(({ action }) => action === 'create-acl');
  if (wasOpen || restoresAcls || !acls.wouldOpen(item.name, removed)) return reversal;
  const objection = `${OPENS_TO_ALL} Undo the run that revoked its other ACLs first.`;
  return { ...reversal, item: unlessObjected(item, [objection], force) };
}

/** An item of which nothing can be taken back is shown once, as refused. */
export function itemsOf({ item, leftAlone }: Reversal): PlanItem[] {
  if (item.steps.length > 0 || leftAlone.length === 0) return [item, ...leftAlone];
  return [refused(item.name, leftAlone.map(({ refusal }) => refusal).join(' '))];
}

/** Where the name is taken, the records go into that topic if it is empty, and else under the spare name. */
function redirected(item: PlanItem, past: Past, state: BackupState | undefined): PlanItem {
  const deletion = deletionToReplay(past);
  if (!deletion || state === undefined || state === 'lost') return item;
  if (!state.measured) return refused(item.name, `${state.detail} ${state.nextStep}`);
  const { own, spare } = state.value;
  // Where the brokers tell no topic ids, a topic that may never have gone is taken for the original.
  if (!own || own.holds === 'the original' || (deletion.mark.id === undefined && !wasDeleted(past))) return item;

  const [name, spareName] = [deletion.topic.name, spareNameOf(deletion.topic.name)];
  const obstacle = obstacleIn(own, deletion.topic, name);
  const spareObstacle =
    obstacle && (spare.measured ? obstacleIn(spare.value, deletion.topic, spareName) : spare.detail);
  if (spareObstacle) {
    const way = `Run \`topicwise topics restore --from ${shellWord(deletion.backup?.folder ?? '')} --as NAME\`.`;
    return refused(item.name, `${obstacle} ${spareObstacle} ${way}`);
  }
  const { steps, notes } = obstacle
    ? restorationOf(deletion, spareName, valueIfMeasured(spare))
    : restorationOf(deletion, name, own);
  const usual = restorationOf(deletion).notes;
  return {
    name: item.name,
    steps: [...item.steps.filter((step) => !isOfTopic(step)), ...steps],
    notes: [
      ...item.notes.filter((note) => !usual.includes(note)),
      ...(obstacle ? [`${obstacle} It is left alone, and the old records come back as ${spareName}.`] : []),
      ...notes,
    ],
  };
}

function objectionsTo(past: Past, backup: BackupState | undefined): string[] {
  if (backup !== 'lost') return [];
  const folder = deletionToReplay(past)?.backup?.folder;
  return [
    `Its backup is no longer in ${folder}. If it was moved, \`topicwise topics restore --from DIR\` restores it.`,
  ];
}

function wasDeleted({ forward }: Past): boolean {
  return forward.some(({ step, outcome }) => step.action === 'delete-topic' && outcome === 'done');
}

function replayIn(backward: JournalStep[]): ChangeOf<'replay-records'> | undefined {
  return backward.flatMap(({ step, outcome }) =>
    step.action === 'replay-records' && outcome === 'done' ? step : [],
  )[0];
}

/** A listing can trail a change to access, and then seems to show that there is nothing to take back. */
function tooFreshToList({ steps }: PlanItem, { forward }: Past, now: number): Step[] {
  const latest = new Map(forward.map((entry) => [resourceOf(entry.step), entry]));
  return steps.filter((step) => {
    const last = 'acl' in step || 'binding' in step ? latest.get(resourceOf(step)) : undefined;
    return last?.outcome === 'done' && last.step.action !== step.action && now < last.at + ACCESS_DELAY_MS;
  });
}

/** What was taken back once is not taken back again, even if somebody has repeated it since. */
function withoutFinished(item: PlanItem, { backward }: Past): PlanItem {
  const finished = new Set(
    backward.filter(({ outcome }) => outcome === 'done').map(({ step }) => changeKey(item.name, step)),
  );
  const replay = replayIn(backward);
  // After a replay only commits can be left to do, and under another name there are none.
  const isOutrun = (step: Step): boolean =>
    replay !== undefined && isOfTopic(step) && (replay.into !== undefined || step.action !== 'commit-offsets');
  return { ...item, steps: item.steps.filter((step) => !finished.has(changeKey(item.name, step)) && !isOutrun(step)) };
}

function isOfTopic(step: Step): boolean {
  return (
    step.action === 'create-topic' ||
    step.action === 'replay-records' ||
    (step.action === 'commit-offsets' && step.renumbered !== undefined)
  );
}
