import { type Evidence, type Gap, gapsOf, notMeasured } from '../../model/evidence.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { plural, someOf } from '../../text/format.ts';
import { showsWrites } from './coverage.ts';
import type { ClusterFacts } from './facts.ts';
import { requiresLag, wholeGroups } from './holder-checks.ts';
import { brokersHaveFailed } from './offset-checks.ts';

/** What the audit of one cluster could not see. A gap is required where it can leave a topic `unknown`. */
export function topicGaps(cluster: ClusterFacts, findings: TopicFinding[]): Gap[] {
  const { snapshot, criteria, coverage } = cluster;
  const gap = (subject: string, required: boolean, evidence: Evidence<unknown>): Gap[] =>
    gapsOf(evidence, { subject, required, clusterId: snapshot.clusterId });
  const leftUnknown = (...names: string[]): TopicFinding[] =>
    findings.filter(
      ({ verdict, checks }) =>
        verdict === 'unknown' && checks.some(({ name, outcome }) => outcome === 'missing' && names.includes(name)),
    );
  const { usageSource, offsets, policies, lastWrites } = snapshot;

  const tooShort = notMeasured(
    'cut_off',
    `The metrics span ${coverage.days} of the last ${criteria.observationDays} days without a gap.`,
    'Lower OBSERVATION_DAYS, or keep scanning: the workspace adds each day to the window. Prometheus must scrape once a minute.',
  );
  const usage = usageSource.measured && !coverage.spansWindow ? tooShort : usageSource;
  const hasFailed = usageSource.measured ? coverage.hasHole : usageSource.cause !== 'not_configured';
  const needsOffsets = !hasFailed && !showsWrites(coverage);
  const gaps = [
    ...(hasFailed || (needsOffsets && !offsets.measured) ? gap('traffic', true, usage) : gap('metrics', false, usage)),
    ...(criteria.checkLag ? gap('lag', requiresLag(cluster), wholeGroups(snapshot)) : []),
    ...gap(
      'offsets',
      needsOffsets || criteria.checkLastMessage || brokersHaveFailed(snapshot),
      offsets.measured ? lastWrites : offsets,
    ),
    ...gap('configs', leftUnknown('configs').length > 0, policies),
    ...(snapshot.fetchRates ? gap('fetches', true, snapshot.fetchRates) : []),
    ...snapshot.dependencies.gaps,
  ];
  if (gaps.some(({ required }) => required)) return gaps;

  // A source can answer for the cluster and still fail for single topics.
  const unread = leftUnknown('offsets', 'writes', 'lag').filter(
    ({ consumerLag, checks }) =>
      consumerLag === undefined || checks.some(({ name, outcome }) => name !== 'lag' && outcome === 'missing'),
  );
  if (unread.length === 0) return gaps;
  const detail = `The offsets of ${plural(unread.length, 'topic')} could not be read: ${someOf(unread.map(({ name }) => name))}.`;
  const nextStep = 'Check that their partitions are online, and that this user has Describe on them.';
  return [...gaps, ...gap('topics', true, notMeasured('failed', detail, nextStep))];
}
