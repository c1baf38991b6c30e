import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { collectRoleBindings } from '../../collect/access.ts';
import { collectGroups } from '../../collect/groups.ts';
import { registryOf } from '../../collect/schemas/registries.ts';
import { collectSchemas } from '../../collect/schemas/versions.ts';
import { collectTopicVisibility } from '../../collect/topics.ts';
import { approvalByName } from '../../model/approval.ts';
import type { Change, GroupOffsets } from '../../model/change.ts';
import { addTo } from '../../model/collections.ts';
import { demand, valueIfMeasured } from '../../model/evidence.ts';
import { type Acl, type Group, hasMembers } from '../../model/inventory.ts';
import type { JournalStep } from '../../model/journal.ts';
import { inPhase, type PlanItem, refused, type Step, unlessObjected } from '../../model/plan.ts';
import type { Retirement } from '../../model/retirement.ts';
import { topicOfSubject, versionName } from '../../model/schema.ts';
import { stepsToWithdraw } from '../../retire/notice.ts';
import { parseVersionName } from '../../retire/schema-deletion.ts';
import { aclDeletions, bindingDeletions, type TopicAcls, TopicBindings } from '../../retire/topic-access.ts';
import { detailsOf } from '../../retire/topic-recheck.ts';
import { backupSettings, forceSettings } from '../../settings/changes.ts';
import { planSchemas } from '../changes/delete-schemas.ts';
import { collectBelongings, deletionOf, NO_BACKUP } from '../changes/delete-topics.ts';
import type { PresentTopic } from '../changes/review-topics.ts';
import { aclsIfAny } from './lock.ts';
import { readPostings } from './signs.ts';
import { stepsSentFor, stepsToBegin, stepsToReach } from './stages.ts';

/** The tag goes while the catalog still knows the topic. Schemas take one phase for each level of references. */
const PHASE = { backup: 0, notice: 1, topic: 3, companions: 4, grants: 5, lock: 6, ownGrants: 7, schemas: 8 };

const TOO_LATE_TO_BACK_UP =
  'It was locked without a backup, which has to be made before reads are denied. Cancel its retirement and start again, or run without --backup-data.';

export interface Removal {
  retirement: Retirement;
  /** Undefined where an earlier attempt has deleted the topic, and only what belongs to it is left. */
  review: PresentTopic | undefined;
}

type Part = Pick<PlanItem, 'steps' | 'notes'>;

/** Deletes each topic with its groups, subjects, role bindings and ACLs. Our own grants go last. */
export async function planRemovals(context: PlanContext, removals: Removal[]): Promise<PlanItem[]> {
  const [run, cluster] = [context.run, clusterOf(context)];
  const { force } = run.settings.read(forceSettings);
  const present = removals.flatMap(({ review }) => review?.name ?? []);
  const sent = stepsSentFor(
    context,
    removals.map(({ retirement }) => retirement),
  );
  const [belongings, postings, acls, bindings, groups, seesAllTopics, schemas] = await Promise.all([
    collectBelongings(context, present),
    readPostings(context, present),
    aclsIfAny(context),
    bindingsIfListed(context),
    collectGroups(run, cluster),
    collectTopicVisibility(run, cluster),
    subjectsOf(
      context,
      removals.filter(({ review }) => force || !review?.objections.length).map(({ retirement }) => retirement.topic),
    ),
  ]);
  // Kafka hides a group's offsets on the topics that we may not see, and then it seems to read nothing else.
  const known = seesAllTopics.measured ? (valueIfMeasured(groups) ?? []) : [];
  const groupsById = new Map(known.map((group) => [group.id, group]));
  const wantsBackup = cluster.settings.read(backupSettings).folder !== undefined;

  return removals.map(({ retirement, review }): PlanItem => {
    const { topic: name } = retirement;
    const past = sent.get(name) ?? [];
    const {
      deletion,
      objections = [],
      notes = [],
      refusal,
    } = review ? deletionOf(review, belongings, retirement.backupFolder) : {};
    if (refusal) return refused(name, refusal);
    const posting = valueIfMeasured(postings.get(name));
    const commits =
      deletion?.commits ?? past.flatMap(({ step }) => (step.action === 'delete-topic' ? step.commits : []));
    const parts = [bindings(name), ...(schemas.get(name) ?? [])];
    const steps = [
      ...(retirement.stage === 'deleting' ? [] : stepsToBegin({ ...retirement, stage: 'deleting' })),
      ...inPhase(PHASE.backup, deletion?.backup ? [{ action: 'back-up-records', backup: deletion.backup }] : []),
      ...(posting ? stepsToWithdraw(posting.entity, posting.carried, PHASE.notice) : []),
      ...inPhase(PHASE.topic, deletion ? [deletion] : []),
      ...inPhase(PHASE.companions, groupDeletions(name, commits, groupsById)),
      ...(acls ? aclSteps(name, acls, past) : []),
      ...parts.flatMap((part) => part.steps),
      ...stepsToReach(context, { ...retirement, stage: 'deleted', endedAt: run.now() }),
    ];
    const item = {
      name,
      steps,
      notes: [...(deletion && !deletion.backup ? [NO_BACKUP] : []), ...notes, ...parts.flatMap((part) => part.notes)],
    };
    const unsaved = wantsBackup && deletion && !deletion.backup ? [TOO_LATE_TO_BACK_UP] : [];
    return unlessObjected(item, [...detailsOf(review?.objections ?? []), ...objections, ...unsaved], force);
  });
}

/** Only groups that read nothing else. Their offsets go with the topic, and come back with it. */
function groupDeletions(topic: string, commits: GroupOffsets[], live: Map<string, Group>): Change[] {
  const isCompanion = (group: Group | undefined): boolean =>
    group !== undefined && !hasMembers(group) && group.offsets.every((commit) => commit.topic === topic);
  const ids = new Set(commits.map(({ group }) => group));
  return [...ids]
    .filter((id) => isCompanion(live.get(id)))
    .map((group) => ({ action: 'delete-group', commits: { group, offsets: [] } }));
}

function aclSteps(topic: string, acls: TopicAcls, past: JournalStep[]): Step[] {
  const granted = acls.revocable(topic);
  const isOurLock = (acl: Acl): boolean => acl.permission === 'DENY' && acls.has(acl);
  const lock = new Map(
    past.flatMap(({ step }) =>
      step.action === 'create-acl' && isOurLock(step.acl) ? [[step.acl.operation, step.acl]] : [],
    ),
  );
  return [
    ...inPhase(PHASE.grants, aclDeletions(granted.filter((acl) => !acls.isOwn(acl)))),
    ...inPhase(PHASE.lock, aclDeletions([...lock.values()])),
    ...inPhase(PHASE.ownGrants, aclDeletions(granted.filter((acl) => acls.isOwn(acl)))),
  ];
}

/** Listing bindings takes a wide role, and a topic is not kept for the lack of it. */
async function bindingsIfListed(context: PlanContext): Promise<(topic: string) => Part> {
  const cluster = clusterOf(context);
  if (cluster.platform !== 'confluent') return () => ({ steps: [], notes: [] });
  const listed = await collectRoleBindings(context.run, cluster);
  if (!listed.measured && (listed.cause === 'denied' || listed.cause === 'not_configured')) {
    return () => ({ steps: [], notes: [`Any role bindings on it stay. ${listed.detail}`] });
  }
  const bindings = new TopicBindings(demand(listed), []);
  return (topic) => ({
    steps: inPhase(PHASE.grants, bindingDeletions(bindings.revocable(topic))),
    notes: [],
  });
}

/** By topic. A subject is soft-deleted only if no other cluster and no other schema needs it. */
async function subjectsOf(context: PlanContext, topics: string[]): Promise<Map<string, Part[]>> {
  const parts = new Map<string, Part[]>();
  const [run, cluster] = [context.run, clusterOf(context)];
  const registry = valueIfMeasured(await registryOf(run, cluster));
  if (!registry) return parts;
  const going = new Set(topics);
  const versions = demand(await collectSchemas(run, registry)).filter(
    // A subject of another context can be unrelated, although its name is the same.
    ({ subject, softDeleted }) =>
      !softDeleted && !subject.startsWith(':') && going.has(topicOfSubject(subject)?.topic ?? ''),
  );
  if (versions.length === 0) return parts;
  const approvals = versions.map((version) => approvalByName(versionName(version)));
  const { items } = await planSchemas(context, approvals, new Map([[cluster.id, going]]), {
    permanent: false,
    force: false,
  });
  for (const { name, steps, refusal } of items) {
    addTo(parts, topicOfSubject(parseVersionName(name)?.subject ?? '')?.topic ?? '', {
      steps: steps.map((step) => ({ ...step, phase: PHASE.schemas + step.phase })),
      notes: refusal === undefined ? [] : [`Schema ${name} stays. ${refusal}`],
    });
  }
  return parts;
}
