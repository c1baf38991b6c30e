import { inspectChanges } from '../../apply/actions/index.ts';
import { findBackup } from '../../apply/backup/find.ts';
import type { PlanContext } from '../../apply/engine.ts';
import { ACCESS_DELAY_MS } from '../../model/access.ts';
import type { Change } from '../../model/change.ts';
import { changeKey, describeChange } from '../../model/change-text.ts';
import { groupBy } from '../../model/collections.ts';
import { effectiveSteps, type JournalRun, type JournalStep } from '../../model/journal.ts';
import { type PlanItem, refused, type Standing, type Step, unchanged, unlessObjected } from '../../model/plan.ts';
import { inversesOf, resourceOf } from '../../retire/inverse.ts';
import { OPENS_TO_ALL } from '../../retire/topic-access.ts';
import { forceSettings } from '../../settings/changes.ts';
import { topicAclsOf } from './topic-access.ts';

/** One item's past. */
export interface Past {
  name: string;
  /** The steps to take back. */
  forward: JournalStep[];
  /** What earlier attempts to take them back have sent. */
  backward: JournalStep[];
}

export interface Reversal {
  item: PlanItem;
  /** The parts of the item that are left alone, because something newer stands there. */
  leftAlone: PlanItem[];
  /** False while a part is left because its state could not be read. */
  isWhole: boolean;
}

/** The way back from one run, for all of its items or only some. */
export async function planUndo(context: PlanContext, runId: number, only?: ReadonlySet<string>): Promise<PlanItem[]> {
  const stepsOf = (runs: JournalRun[]): Map<string, JournalStep[]> => groupBy(effectiveSteps(runs), ({ item }) => item);
  const forward = stepsOf(context.journal.filter(({ id }) => id === runId));
  const backward = stepsOf(context.journal.filter(({ undoes }) => undoes === runId));
  const wanted = [...forward].filter(([name]) => only?.has(name) ?? true);
  const pasts = wanted.map(([name, steps]) => ({ name, forward: steps, backward: backward.get(name) ?? [] }));
  return (await planReversals(context, pasts, inspectChanges)).flatMap(itemsOf);
}

/**
 * Plans the way back for each item, from the journal and the live state. It never overwrites something newer.
 * A step for which `inspect` gives no standing is left for a later run.
 */
export async function planReversals(
  context: PlanContext,
  pasts: Past[],
  inspect: (context: PlanContext, steps: Step[]) => Promise<Map<Step, Standing>>,
): Promise<Reversal[]> {
  const lostBackups = await lostBackupsIn(pasts);
  const changesOf = ({ name, forward }: Past): Change[] =>
    forward.map(({ step }) =>
      step.action === 'delete-topic' && lostBackups.has(name) ? { ...step, backup: undefined } : step,
    );
  const inverses = inversesOf(new Map(pasts.map((past) => [past.name, changesOf(past)])));
  const items = inverses.map((item, index) => withoutFinished(item, pasts[index]?.backward ?? []));
  const standings = await inspect(
    context,
    items.flatMap(({ steps }) => steps),
  );
  const { force } = context.run.settings.read(forceSettings);

  const reversals = pasts.map((past, index) => {
    const item = items[index] ?? unchanged(past.name);
    for (const step of tooFreshToList(item, past, context.run.now())) standings.set(step, 'pending');
    const reversal = reversalOf(item, past, standings);
    const lost = lostBackups.get(past.name);
    if (lost === undefined || !reversal.item.steps.some(({ action }) => action === 'create-topic')) return reversal;
    const objection = `Its backup is no longer in ${lost}. Put it back, or add --force for an empty topic.`;
    return { ...reversal, item: unlessObjected(reversal.item, [objection], force) };
  });
  return reversals.some(({ item }) => item.steps.some(isAclDeletion)) ? unlessOpening(context, reversals) : reversals;
}

/** A listing can trail a change to access, and then seems to show that there is nothing to take back. */
function tooFreshToList({ steps }: PlanItem, { forward }: Past, now: number): Step[] {
  const latest = new Map(forward.map((entry) => [resourceOf(entry.step), entry]));
  return steps.filter((step) => {
    const last = 'acl' in step || 'binding' in step ? latest.get(resourceOf(step)) : undefined;
    return last?.outcome === 'done' && last.step.action !== step.action && now < last.at + ACCESS_DELAY_MS;
  });
}

function isAclDeletion(step: Step): step is Step & { action: 'delete-acl' } {
  return step.action === 'delete-acl';
}

/** A DENY that was put beside other ACLs may be the last one by now. */
async function unlessOpening(context: PlanContext, reversals: Reversal[]): Promise<Reversal[]> {
  const acls = await topicAclsOf(context);
  const { force } = context.run.settings.read(forceSettings);
  const objection = `${OPENS_TO_ALL} Undo the run that revoked its other ACLs first.`;
  return reversals.map((reversal) => {
    const { item } = reversal;
    const removed = item.steps.filter(isAclDeletion).map(({ acl }) => acl);
    // Grants of our own show that the topic was open to everyone before.
    const wasOpen = removed.some((acl) => acl.permission === 'ALLOW');
    const restoresAcls = item.steps.some(({ action }) => action === 'create-acl');
    const opens = !wasOpen && !restoresAcls && acls.wouldOpen(item.name, removed);
    return opens ? { ...reversal, item: unlessObjected(item, [objection], force) } : reversal;
  });
}

async function lostBackupsIn(pasts: Past[]): Promise<Map<string, string>> {
  const lost = new Map<string, string>();
  for (const { item, step } of pasts.flatMap(({ forward }) => forward)) {
    if (step.action === 'delete-topic' && step.backup && !(await findBackup(step.backup)))
      lost.set(item, step.backup.folder);
  }
  return lost;
}

/** What was taken back once is not taken back again, even if somebody has repeated it since. */
function withoutFinished(item: PlanItem, backward: JournalStep[]): PlanItem {
  const finished = new Set(
    backward.filter(({ outcome }) => outcome === 'done').map(({ step }) => changeKey(item.name, step)),
  );
  return { ...item, steps: item.steps.filter((step) => !finished.has(changeKey(item.name, step))) };
}

function isOfTopic(step: Step): boolean {
  return (
    step.action === 'create-topic' ||
    step.action === 'replay-records' ||
    (step.action === 'commit-offsets' && step.renumbered !== undefined)
  );
}

function reversalOf(item: PlanItem, { name, forward, backward }: Past, standings: Map<Step, Standing>): Reversal {
  const exists = item.steps.some((step) => step.action === 'create-topic' && standings.get(step) === 'done');
  const isOthers = exists && !backward.some(({ step }) => step.action === 'create-topic');
  if (isOthers && forward.some(({ step, outcome }) => step.action === 'delete-topic' && outcome === 'done')) {
    return {
      item: refused(name, 'A topic of that name has been created since, and is left alone.'),
      leftAlone: [],
      isWhole: true,
    };
  }
  // Otherwise a topic that exists and is not ours is one whose deletion was never sent.
  const candidates = item.steps.filter((step) => !(isOthers && isOfTopic(step)));
  const conflicts = candidates.flatMap((step) => {
    const standing = standings.get(step);
    return typeof standing === 'object' ? { step, reason: standing.conflict } : [];
  });
  // A tag belongs with its metadata, so where the notice is a newer one, both stay.
  const hasNewerNotice = conflicts.some(({ step }) => 'entity' in step);
  const steps = candidates.filter((step) => standings.get(step) === 'pending' && !(hasNewerNotice && 'entity' in step));
  const notes = isOthers || (steps.length === 0 && item.steps.length > 0) ? [] : item.notes;
  return {
    item: { name, steps, notes },
    leftAlone: conflicts.map(({ step, reason }) => refused(`${name} (${describeChange(step)})`, reason)),
    isWhole: candidates.every((step) => standings.has(step)),
  };
}

/** An item of which nothing can be taken back is shown once, as refused. */
function itemsOf({ item, leftAlone }: Reversal): PlanItem[] {
  if (item.steps.length > 0 || leftAlone.length === 0) return [item, ...leftAlone];
  return [refused(item.name, leftAlone.map(({ refusal }) => refusal).join(' '))];
}
