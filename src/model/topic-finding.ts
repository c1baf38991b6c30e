import type { Finding } from './finding.ts';
import type { Dependant } from './graph.ts';
import type { TopicPolicy } from './inventory.ts';

/** Every figure is undefined where it was not measured. */
export interface TopicFinding extends Finding {
  kind: 'topic';
  /** Shown to have had no use, whether or not something holds it. */
  silent: boolean;
  scannedAt: number;
  topicId: string | undefined;
  partitionCount: number | undefined;
  receivedBytes: number | undefined;
  sentBytes: number | undefined;
  consumerLag: number | undefined;
  /** Before replication. */
  retainedBytes: number | undefined;
  policy: TopicPolicy | undefined;
  lastWriteAt: number | undefined;
  /** How many days the evidence of silence really spans. */
  windowDays: number | undefined;
  /** By partition number. A later recheck compares them. */
  endOffsets: number[] | undefined;
  dependants: Dependant[];
}

export type GroupClass = 'ZOMBIE' | 'IDLE_NO_DATA' | 'IDLE_CAUGHT_UP' | 'DEAD' | 'HEALTHY' | 'UNKNOWN';

export interface GroupTopicLag {
  topic: string;
  partitionCount: number;
  /** The sum of the committed offsets, which a later recheck compares. */
  committed: number;
  lag: number | undefined;
}

export interface GroupFinding extends Finding {
  kind: 'group';
  scannedAt: number;
  classification: GroupClass;
  state: string;
  type: string;
  memberCount: number | undefined;
  totalLag: number | undefined;
  /** What the group's topics sent to all of their readers in the look-back window. */
  topicSentBytes: number | undefined;
  topics: GroupTopicLag[];
}
