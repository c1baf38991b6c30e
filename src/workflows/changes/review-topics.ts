import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { locateTopics, type Presence } from '../../collect/named-topics.ts';
import { collectTopics } from '../../collect/topics.ts';
import { collectRecentUsage } from '../../collect/usage.ts';
import { demand, measured } from '../../model/evidence.ts';
import type { Day } from '../../model/time.ts';
import { adviceOn, isMissing, type Stakes } from '../../retire/objections.ts';
import { barOnName, type TopicApproval } from '../../retire/topic-recheck.ts';
import { deletionsIn, isPresent, reviewOf, type TopicReview } from '../../retire/topic-review.ts';
import { judgeClusterTopics } from '../topics/audit.ts';

export interface Reviews {
  reviews: TopicReview[];
  /** How to get the evidence that was missing. */
  notes: string[];
}

/** The recheck that every change to a topic or its access goes through. */
export async function reviewTopics(
  context: PlanContext,
  approvals: TopicApproval[],
  stakes: Stakes = 'reversible',
): Promise<Reviews> {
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
  const [lastWrites, deletions] = [await lastWriteDays(context), deletionsIn(context.journal, context.resumed)];

  const reviews = approvals.map((approval) => {
    const { name } = approval;
    const [presence = measured(undefined), finding] = [presences.get(name), findingsByName.get(name)];
    return reviewOf(
      { approval, presence, finding, lastWrittenOn: lastWrites.get(name), deletion: deletions.get(name) },
      stakes,
    );
  });
  const objections = reviews.filter(isPresent).flatMap((review) => review.objections);
  return { reviews, notes: objections.some(isMissing) ? adviceOn(gaps) : [] };
}

async function lastWriteDays(context: PlanContext): Promise<Map<string, Day>> {
  const days = new Map<string, Day>();
  for (const { day, topics, receivedBytes } of (await collectRecentUsage(context.run, clusterOf(context))).days) {
    for (const [index, topic] of topics.entries()) if (receivedBytes[index]) days.set(topic, day);
  }
  return days;
}
