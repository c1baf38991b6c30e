import type { Day } from './time.ts';

export type UsageSource = 'metrics_api' | 'prometheus' | 'jmx';

/**
 * What the topics of one cluster moved and stored on one UTC day. The arrays run parallel to `topics`.
 * Such a day exists only where the source is shown to cover the cluster, so an absent topic moved nothing.
 */
export interface UsageDay {
  clusterId: string;
  day: Day;
  source: UsageSource;
  /** False for today, which is still running. */
  complete: boolean;
  /** The share of the day so far that the source really sampled, from 0 to 1. */
  coverage: number;
  topics: string[];
  /** Bytes written, those that a cluster link mirrored in included. */
  receivedBytes: Float64Array;
  sentBytes: Float64Array;
  /** The day's mean, before replication. NaN where the source has no size for the topic. */
  retainedBytes: Float64Array;
}
