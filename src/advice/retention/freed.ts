import { mean } from 'd3-array';
import { sumOf } from '../../model/collections.ts';
import type { TopicPolicy } from '../../model/inventory.ts';
import type { PartitionCut } from '../../model/log-samples.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import type { TopicDay } from '../history.ts';

/** Kafka's own default, for configs that do not say. */
const SEGMENT_BYTES = 2 ** 30;

export interface Stored {
  bytes: number;
  partitions: number;
  policy: TopicPolicy;
}

export interface Freed {
  /** What the cut frees at least. */
  bytes: number;
  /** What the time that is kept holds, over its length. */
  writtenPerDay: number;
}

/** Only whole segments go, so the one that holds the cutoff is taken to stay. */
export function freedByOffsets(cuts: PartitionCut[], stored: Stored, toMs: number): Freed {
  const { segmentBytes = SEGMENT_BYTES, tiered } = stored.policy;
  const records = sumOf(cuts, ({ start, end }) => end - start);
  const usualRatio = mean(cuts, ({ olderToNewer }) => olderToNewer) ?? 1;
  const parts = cuts
    .filter(({ start, end }) => end > start)
    .map(({ start, end, cutoff, segmentBefore, bytes: local, olderToNewer = usualRatio }) => {
      const bytes = local === undefined || tiered ? (stored.bytes * (end - start)) / records : local;
      const perOldOffset = (bytes * olderToNewer) / ((cutoff - start) * olderToNewer + (end - cutoff));
      const old = (cutoff - start) * perOldOffset;
      const freed = cutoff >= end ? old : Math.max((segmentBefore - start) * perOldOffset, old - segmentBytes);
      return { freed, kept: bytes - old };
    });
  return {
    bytes: sumOf(parts, ({ freed }) => freed),
    writtenPerDay: sumOf(parts, ({ kept }) => kept) / (toMs / DAY_MS),
  };
}

/** What is stored, less what the kept days wrote and a segment for each partition. A day that is missing counts as a mean one. */
export function freedByUsage(history: TopicDay[], stored: Stored, toMs: number, now: number): Freed | undefined {
  const from = dayOf(now - toMs);
  const writtenPerDay = mean(history, ({ day, whole, written }) => (whole && day >= from ? written : undefined));
  if (writtenPerDay === undefined) return undefined;
  const { segmentBytes = SEGMENT_BYTES, segmentMs } = stored.policy;
  const segments = Math.min(stored.partitions * segmentBytes, (writtenPerDay * segmentMs) / DAY_MS);
  return { bytes: Math.max(0, stored.bytes - (writtenPerDay * toMs) / DAY_MS - segments), writtenPerDay };
}
