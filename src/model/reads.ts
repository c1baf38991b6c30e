import type { PartitionOffsets } from './inventory.ts';

/** An offset for each partition, by its number. Null where there is none. */
export type Offsets = (number | null)[];

export interface TopicPositions {
  topic: string;
  /** It changes when the topic is re-created. Only the Kafka protocol tells it. */
  id?: string;
  /** Over REST, `start` is not known. */
  partitions: (Omit<PartitionOffsets, 'start'> & { start?: number })[];
  commits: [group: string, offsets: Offsets][];
}

/** Where the groups of one cluster stood at one moment. A topic on which none has offsets is absent. */
export interface ReadPositions {
  at: number;
  topics: TopicPositions[];
}

/** In offsets, which need not be whole: what happened between two samples is shared among their days. */
export interface TopicReads {
  topic: string;
  /** How far the topic's end moved. */
  written: number;
  /** How many offsets the topic held at the later sample. */
  held?: number;
  moved: [group: string, offsets: number][];
}

/** What the groups of one cluster read on one UTC day. A topic that no group moved on is absent. */
export interface DayReads {
  clusterId: string;
  /** How much of the day lies between two samples. */
  sampledMs: number;
  topics: TopicReads[];
}
