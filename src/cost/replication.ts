import type { UsageDay } from '../model/usage.ts';
import { totalOf } from './cluster-day.ts';

/**
 * The bytes that followers fetched of each topic, parallel to the day's topics. Brokers report that only for all topics
 * together, so it is what was written, once for each copy on disk but the leader's. A topic with no size on disk is
 * taken to have as many copies as the others. Undefined where no topic has one.
 */
export function replicatedBytes(usage: UsageDay | undefined): Float64Array | undefined {
  if (!usage?.diskBytes) return undefined;
  const { topics, receivedBytes, retainedBytes, diskBytes, remoteBytes } = usage;
  const local = retainedBytes.map((bytes, at) => bytes - (remoteBytes?.get(topics[at] ?? '') ?? 0));
  const usualCopies = totalOf(diskBytes) / totalOf(local);
  if (!(usualCopies > 0 && Number.isFinite(usualCopies))) return undefined;
  return receivedBytes.map((written, at) => {
    const copies = (diskBytes[at] ?? 0) / (local[at] ?? 0);
    return written * Math.max(0, Math.round(copies > 0 && Number.isFinite(copies) ? copies : usualCopies) - 1);
  });
}
