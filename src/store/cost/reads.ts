import type { DayReads, ReadPositions } from '../../model/reads.ts';
import { Documents } from '../documents.ts';

export const READS_KIND = 'cost/reads';

/** By day. Brokers keep only the latest commits, so it cannot be made again. */
export const storedReads = new Documents<DayReads[]>(READS_KIND);
/** The latest sample, by cluster. */
export const storedReadPositions = new Documents<ReadPositions>('cost/read-positions', {
  remedy: "What was read since the last scan stays with the topics' owners.",
});
