import type { BillLine } from '../model/bill.ts';
import type { Method, Reason } from '../model/cost.ts';
import type { CostPolicy } from '../model/cost-policy.ts';
import type { Shares } from '../model/split.ts';
import { apportion, evenWeights } from './apportion.ts';
import { type DayEvidence, type TopicWeights, totalOf } from './cluster-day.ts';
import { type Driver, driverOf } from './drivers.ts';
import { duringOutage, onResource, unattributed } from './whole-line.ts';

export interface ClusterDay {
  evidence: DayEvidence;
  topics: TopicWeights;
  policy: CostPolicy;
}

interface Basis {
  method: Method;
  reason: Reason;
  weights: Float64Array;
}

/** The rows of one billing line in the view by topic. They add up to the line, whatever is known or missing. */
export function splitToTopics(line: BillLine, day: ClusterDay): Shares[] {
  const driver = driverOf(line, day.policy);
  if (driver === 'disabled') return [unattributed(line.amount, 'disabled')];
  if (driver === 'none' || line.clusterId === '') return onResource(line);
  const outage = duringOutage(line.amount, day.evidence, day.policy);
  if (outage) return [outage];
  const basis = basisOf(driver, day);
  return typeof basis === 'string' ? [unattributed(line.amount, basis)] : sharesOf(line, basis, day.topics);
}

/** The weights to split by, or the reason why there are none. */
function basisOf(driver: Driver, { evidence: { usage, inventory }, topics, policy }: ClusterDay): Basis | Reason {
  if (topics.names.length === 0) return usage ? 'no_receivers' : 'not_covered';
  const evenly = (reason: Reason): Basis => ({
    method: 'even_split',
    reason,
    weights: evenWeights(topics.names.length),
  });
  const byPartitions = (reason: Reason): Basis =>
    totalOf(topics.partitions) > 0
      ? { method: 'partition_ratio', reason, weights: topics.partitions.map((count) => Math.max(1, count)) }
      : evenly('partitions_unknown');
  const byUsage = (method: Method, reason: Reason, weights: Float64Array): Basis | Reason => {
    if (totalOf(weights) > 0) return { method, reason, weights };
    return policy.missingMetrics === 'skip' ? 'skipped' : evenly('no_usage');
  };

  if (driver === 'even') return evenly('policy');
  if (driver === 'partitions') return byPartitions('measured');
  if (driver === 'storage') {
    if (!usage && !inventory?.diskBytes) return 'not_covered';
    return byUsage('retained_bytes_ratio', usage ? 'measured' : 'size_snapshot', topics.byteHours);
  }
  if (!usage)
    return driver === 'bytes' && inventory?.withoutMetrics ? byPartitions('no_traffic_source') : 'not_covered';
  const directed = driver === 'bytes_in' ? topics.bytesIn : topics.bytesOut;
  return byUsage('bytes_ratio', 'measured', driver === 'bytes' ? topics.bytes : directed);
}

/** Excluded topics take part in the split and then lose their names, so that the others pay no more for it. */
function sharesOf(line: BillLine, { method, reason, weights }: Basis, topics: TopicWeights): Shares[] {
  const { names, activity, excluded, partitions } = topics;
  const amounts = apportion(line.amount, weights);
  const all: Shares = { kind: 'topic', method, reason, names, amounts, usage: weights, activity };
  const someUncounted = method === 'partition_ratio' && partitions.includes(0);
  if (excluded.size === 0 && !someUncounted) return [all];

  const isUncounted = (at: number): boolean => someUncounted && partitions[at] === 0;
  const left = only(all, (at) => excluded.has(at));
  const leftAmount = left.amounts.reduce((sum, amount) => sum + amount, 0);
  return [
    only(all, (at) => !excluded.has(at) && !isUncounted(at)),
    { ...only(all, (at) => !excluded.has(at) && isUncounted(at)), reason: 'one_partition_assumed' as const },
    ...(excluded.size > 0 ? [unattributed(leftAmount, 'excluded', totalOf(left.usage))] : []),
  ].filter((shares) => shares.names.length > 0);
}

export function only<S extends Shares>(shares: S, keeps: (position: number) => boolean): S {
  const kept = (_: unknown, at: number): boolean => keeps(at);
  const { names, amounts, usage, activity } = shares;
  return {
    ...shares,
    names: names.filter(kept),
    amounts: amounts.filter(kept),
    usage: usage.filter(kept),
    activity: activity?.filter(kept),
  };
}
