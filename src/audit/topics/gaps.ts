import { type Evidence, type Gap, gapsOf, notMeasured } from '../../model/evidence.ts';
import { plural, someOf } from '../../model/format.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import type { ClusterFacts } from './facts.ts';

/** What the audit of one cluster could not see. A gap is required where it can leave a topic `unknown`. */
export function topicGaps({ snapshot, criteria, traffic, judgedBy }: ClusterFacts, findings: TopicFinding[]): Gap[] {
  const gap = (subject: string, required: boolean, evidence: Evidence<unknown>): Gap[] =>
    gapsOf(evidence, { subject, required, clusterId: snapshot.clusterId });
  const { usageSource, groups, offsets, policies, lastWrites } = snapshot;
  const byOffsets = judgedBy === 'offsets';

  const tooShort = notMeasured(
    'cut_off',
    `The metrics span ${traffic.coveredDays} of the last ${criteria.observationDays} days without a gap.`,
    'Lower OBSERVATION_DAYS, or keep scanning: the workspace adds each day to the window. Prometheus must scrape once a minute.',
  );
  const usage = usageSource.measured && !traffic.sufficient ? tooShort : usageSource;
  const gaps = [
    // Where offsets measure the traffic, only the metrics are missing.
    ...(byOffsets && offsets.measured ? gap('metrics', false, usage) : gap('traffic', true, usage)),
    ...(criteria.checkLag ? gap('lag', true, groups.measured ? groups.value.whole : groups) : []),
    ...gap('offsets', byOffsets || criteria.checkLastMessage, offsets.measured ? lastWrites : offsets),
    ...gap('configs', false, policies),
    ...snapshot.dependencies.gaps,
  ];
  if (gaps.some(({ required }) => required)) return gaps;

  // A source can answer for the cluster and still fail for single topics.
  const unread = findings.filter(
    (finding) =>
      finding.verdict === 'unknown' &&
      ((criteria.checkLag && finding.consumerLag === undefined) ||
        (byOffsets && !(finding.endOffsets && finding.policy))),
  );
  if (unread.length === 0) return gaps;
  const detail = `The offsets or configs of ${plural(unread.length, 'topic')} could not be read: ${someOf(unread.map(({ name }) => name))}.`;
  const nextStep =
    'Check that their partitions are online, and that this user has Describe and DescribeConfigs on them.';
  return [...gaps, ...gap('topics', true, notMeasured('failed', detail, nextStep))];
}
