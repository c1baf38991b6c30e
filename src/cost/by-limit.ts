import type { BillLine } from '../model/bill.ts';
import { bindingLimit, needsOf } from '../model/binding-limit.ts';
import type { Method, Reason } from '../model/cost.ts';
import type { Money } from '../model/money.ts';
import { DAY_MS } from '../model/time.ts';
import { apportion, wholeWeight } from './apportion.ts';
import { type DayEvidence, type TopicWeights, totalOf } from './cluster-day.ts';

const MIB = 2 ** 20;
const SECONDS_PER_DAY = DAY_MS / 1000;

/** Some of a capacity line, and what to split it by. */
export interface CapacityPart {
  method: Method;
  reason: Reason;
  amount: Money;
  unitSeconds: number;
  weights: Float64Array;
}

/**
 * The limit that binds pays for the units that it needs. A cluster has its first unit anyway, so of that one a limit
 * pays for the part that it fills. The other units are there for peaks, which a day's totals do not show, for limits
 * that no topic has a share of, or for nothing. They go by bytes, as all capacity does by default.
 */
export function partsByLimit(
  line: BillLine,
  { usage, inventory }: DayEvidence,
  topics: TopicWeights,
): CapacityPart[] | Reason {
  if (!inventory) return 'partitions_unknown';
  if (!inventory.unitLimits || !usage) return 'limits_unknown';
  const ingress = topics.bytes.map((bytes, at) => Math.max(0, bytes - (topics.bytesOut[at] ?? 0)));
  const partitions = topics.partitions.map((count) => Math.max(1, count));
  const mbps = (bytes: Float64Array): number => totalOf(bytes) / MIB / (SECONDS_PER_DAY * (usage.coverage || 1));
  const loads = { ingress_mbps: mbps(ingress), egress_mbps: mbps(topics.bytesOut), partitions: totalOf(partitions) };
  const binding = bindingLimit(needsOf(loads, inventory.unitLimits));
  if (!binding) return 'limits_unknown';

  const bound: Pick<CapacityPart, 'method' | 'weights'> =
    binding.dimension === 'partitions'
      ? { method: 'partition_limit', weights: partitions }
      : binding.dimension === 'ingress_mbps'
        ? { method: 'ingress_limit', weights: ingress }
        : { method: 'egress_limit', weights: topics.bytesOut };
  const reason = 'limit_binds';
  const needed = wholeWeight((binding.need > 1 ? Math.ceil(binding.need) : binding.need) * SECONDS_PER_DAY);
  const billed = wholeWeight((line.quantity ?? 0) * 3600) || needed;
  if (needed >= billed || totalOf(topics.bytes) === 0)
    return [{ ...bound, reason, amount: line.amount, unitSeconds: billed }];
  const [amount = 0, spare = 0] = apportion(line.amount, Float64Array.of(needed, billed - needed));
  return [
    { ...bound, reason, amount, unitSeconds: needed },
    {
      method: 'spare_capacity',
      reason: 'spare_units',
      weights: topics.bytes,
      amount: spare,
      unitSeconds: billed - needed,
    },
  ];
}
