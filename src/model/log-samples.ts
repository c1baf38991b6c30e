/** What the brokers tell of how a topic's bytes are spread, for advice. None of it holds a record. */

import type { PartitionOffsets } from './inventory.ts';

/** One partition against a shorter retention. Each offset is the first that is stamped after a time, or the end. */
export interface PartitionCut extends PartitionOffsets {
  /** After the cutoff. One record with a future timestamp holds it back, as it does the broker. */
  cutoff: number;
  /** After one `segment.ms` before the cutoff. No segment before it reaches the cutoff. */
  segmentBefore: number;
  /** After halfway between the cutoff and now. */
  halfway: number;
  /** Undefined where the brokers do not tell. */
  bytes: number | undefined;
  /** The size of an offset before the cutoff over that of one after it, where both were sampled. It errs on the low side. */
  olderToNewer?: number;
}

export interface CompressionSample {
  /** The size with zstd and a longer linger, over the size today. It errs on the high side. */
  ratio: number;
  sampledBytes: number;
  records: number;
  /** The codec of most of the sampled bytes. */
  codec: string;
  recordsPerBatch: number;
}

/** A sample as it is kept for the runs that read none. */
export interface DatedSample extends CompressionSample {
  topic: string;
  topicId: string | undefined;
  sampledAt: number;
}

/** The linger that `CompressionSample.ratio` assumes. */
export const PROPOSED_LINGER_MS = 50;
