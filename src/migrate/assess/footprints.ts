import { apportion, wholeWeight } from '../../cost/apportion.ts';
import type { Footprint } from '../../model/assessment.ts';
import { sumOf } from '../../model/collections.ts';
import { isCompacted, type Topic } from '../../model/inventory.ts';
import { GIB } from '../../text/format.ts';
import type { AssessmentSnapshot } from './snapshot.ts';

const PARTITION_DECIMALS = 2;
const STORAGE_DECIMALS = 6;

/** How many rows own each topic. */
export function ownerCounts(topicsByRow: Topic[][]): Map<Topic, number> {
  const counts = new Map<Topic, number>();
  for (const topics of topicsByRow) for (const topic of topics) counts.set(topic, (counts.get(topic) ?? 0) + 1);
  return counts;
}

/** Each row's share of its topics. Owners share a topic evenly, and the rounded shares add up to the whole. */
export function footprintsOf(
  topicsByRow: Topic[][],
  { topics: listed, policies, retainedBytes }: Pick<AssessmentSnapshot, 'topics' | 'policies' | 'retainedBytes'>,
): Footprint[] {
  const owners = ownerCounts(topicsByRow);
  const shares = (known: unknown, decimals: number, amountOf: (topic: Topic) => number): (number | undefined)[] => {
    if (!listed || !known) return [];
    const exact = topicsByRow.map((topics) => sumOf(topics, (topic) => amountOf(topic) / (owners.get(topic) ?? 1)));
    return roundedToAddUp(exact, 10 ** decimals);
  };
  const partitions = shares(listed, PARTITION_DECIMALS, ({ partitionCount }) => partitionCount);
  const compacted = shares(policies, PARTITION_DECIMALS, ({ name, partitionCount }) => {
    const policy = policies?.get(name);
    return policy && isCompacted(policy) ? partitionCount : 0;
  });
  const storage = shares(retainedBytes, STORAGE_DECIMALS, ({ name }) => (retainedBytes?.get(name) ?? 0) / GIB);
  return topicsByRow.map((_, row) => ({
    partitions: partitions[row],
    compactedPartitions: compacted[row],
    storageGb: storage[row],
  }));
}

/** Whole units stay where they are, so a row that shares nothing is exact. Only the fractions are dealt out. */
function roundedToAddUp(amounts: number[], scale: number): number[] {
  const scaled = amounts.map((amount) => Math.round(amount * scale * 1000) / 1000);
  const fractions = new Float64Array(scaled.map((amount) => wholeWeight((amount % 1) * 1000)));
  const left = Math.round(sumOf(scaled, (amount) => amount % 1));
  const extra = left > 0 ? apportion(left, fractions) : [];
  return scaled.map((amount, row) => (Math.floor(amount) + (extra[row] ?? 0)) / scale);
}
