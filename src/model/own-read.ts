import type { OwnRead as Read } from './snapshot.ts';

export interface OwnRead extends Read {
  /** What the metrics showed as read from the topic on that day, before this read. */
  sentBefore?: number;
}
