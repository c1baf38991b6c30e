import { median } from 'd3-array';
import type { UsageDay } from '../model/usage.ts';

/**
 * The bytes that followers fetched of each topic, parallel to the day's topics. Brokers report that only for all topics
 * together, so it is what was written, once for each copy on disk but the leader's. A topic whose sizes do not show
 * its copies is taken to have as many as the others. Undefined where those of no topic do.
 */
export function replicatedBytes(usage: UsageDay | undefined): Float64Array | undefined {
  if (!usage?.diskBytes) return undefined;
  const { topics, receivedBytes, retainedBytes, diskBytes, remoteBytes } = usage;
  const copies = retainedBytes.map((bytes, at) =>
    Math.round((diskBytes[at] ?? 0) / (bytes - (remoteBytes?.get(topics[at] ?? '') ?? 0))),
  );
  const isKnown = (count: number): boolean => count >= 1 && Number.isFinite(count);
  const usual = median(copies.filter(isKnown));
  if (usual === undefined) return undefined;
  return copies.map((count, at) => (receivedBytes[at] ?? 0) * ((isKnown(count) ? count : usual) - 1));
}
