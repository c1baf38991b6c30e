import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { locateTopics, type Presence } from '../../collect/named-topics.ts';
import { collectTopics } from '../../collect/topics.ts';
import { collectRecentUsage } from '../../collect/usage.ts';
import { unique } from '../../model/collections.ts';
import { demand, type Gap, measured } from '../../model/evidence.ts';
import { type Check, checkOf } from '../../model/finding.ts';
import type { Topic } from '../../model/inventory.ts';
import type { Day } from '../../model/time.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { barOnName, objectionsTo, type TopicApproval } from '../../retire/topic-recheck.ts';
import { judgeClusterTopics } from '../topics/audit.ts';

const RECREATED =
  'It has been re-created since it was listed, so there is no saving, and the old approval does not cover it.';

const REWRITTEN =
  'No topic has that name. A spreadsheet may have taken it for a number or a date: import topic_name as text.';

/** A topic as it stands just before a change. `--force` overrides objections, and never a bar. */
export type TopicReview = { name: string } & (
  | { state: 'barred'; reason: string }
  | { state: 'absent' }
  | { state: 'unseen'; objections: Check[] }
  | { state: 'present'; objections: Check[]; topic: Topic; finding: TopicFinding }
);

export type PresentTopic = Extract<TopicReview, { state: 'present' }>;

export interface Reviews {
  reviews: TopicReview[];
  /** How to get the evidence that was missing. */
  notes: string[];
}

/** The recheck that every change to a topic or its access goes through. */
export async function reviewTopics(context: PlanContext, approvals: TopicApproval[]): Promise<Reviews> {
  const { run } = context;
  const cluster = clusterOf(context);
  const names = approvals.map(({ name }) => name).filter((name) => barOnName(name) === undefined);
  const [listing, judged] = await Promise.all([collectTopics(run, cluster), judgeClusterTopics(run, cluster)]);
  // Role bindings can be revoked with no key for the cluster, and then no topic can be seen.
  const presences =
    !listing.measured && listing.cause === 'not_configured'
      ? new Map<string, Presence>(names.map((name) => [name, listing]))
      : await locateTopics(run, cluster, names);
  const { findings, gaps } = listing.measured ? demand(judged) : { findings: [], gaps: [] };
  const findingsByName = new Map(findings.map((finding) => [finding.name, finding]));
  const [lastWrites, deletions] = [await lastWriteDays(context), deletionsIn(context)];

  const reviews = approvals.map((approval): TopicReview => {
    const { name } = approval;
    const [presence = measured(undefined), finding] = [presences.get(name), findingsByName.get(name)];
    const reason = barOnName(name);
    if (reason !== undefined) return { name, state: 'barred', reason };
    if (!presence.measured) return unseen(name, `${presence.detail} ${presence.nextStep}`);
    const topic = presence.value;
    if (!topic && approval.mayBeRewritten && !deletions.has(name)) return { name, state: 'barred', reason: REWRITTEN };
    if (!topic) return { name, state: 'absent' };
    if (topic.internal) return { name, state: 'barred', reason: 'It is an internal topic.' };
    if (isRecreated(topic, approval, deletions.get(name))) return { name, state: 'barred', reason: RECREATED };
    if (!finding) return unseen(name, 'It appeared while it was being checked.');
    return {
      name,
      state: 'present',
      topic,
      finding,
      objections: objectionsTo(finding, approval, lastWrites.get(name)),
    };
  });
  const lacksEvidence = reviews.some((review) => review.state === 'present' && review.objections.some(isMissing));
  return { reviews, notes: lacksEvidence ? adviceOn(gaps) : [] };
}

export function isMissing({ outcome }: Check): boolean {
  return outcome === 'missing';
}

export function adviceOn(gaps: Gap[]): string[] {
  return unique(gaps.filter(({ required }) => required).map(({ detail, nextStep }) => `${detail} ${nextStep}`));
}

function unseen(name: string, why: string): TopicReview {
  const detail = `It is not visible to this key, which does not show that it is gone. ${why}`;
  return { name, state: 'unseen', objections: [checkOf('visibility')('missing', detail)] };
}

interface Deletion {
  at: number;
  isOfThisRun: boolean;
}

function deletionsIn({ journal, resumed }: PlanContext): Map<string, Deletion> {
  const deletions = new Map<string, Deletion>();
  for (const run of journal) {
    for (const { item, step, at, outcome } of run.steps) {
      if (step.action === 'delete-topic' && outcome === 'done')
        deletions.set(item, { at, isOfThisRun: run === resumed });
    }
  }
  return deletions;
}

/** REST tells no topic id, so there the journal has to show that the listed topic has gone once already. */
function isRecreated({ id }: Topic, { topicId, listedAt }: TopicApproval, deletion: Deletion | undefined): boolean {
  if (id !== undefined && topicId !== undefined) return id !== topicId;
  return deletion !== undefined && (deletion.isOfThisRun || deletion.at >= (listedAt ?? Infinity));
}

async function lastWriteDays(context: PlanContext): Promise<Map<string, Day>> {
  const days = new Map<string, Day>();
  for (const { day, topics, receivedBytes } of (await collectRecentUsage(context.run, clusterOf(context))).days) {
    for (const [index, topic] of topics.entries()) if (receivedBytes[index]) days.set(topic, day);
  }
  return days;
}
