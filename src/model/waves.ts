/** A limit that is undefined does not apply. */
export interface WaveLimits {
  topics: number | undefined;
  partitions: number | undefined;
  bytes: number | undefined;
}

/** Topics that are cut over together, with everything that has to follow them. Every list is sorted. */
export interface Wave {
  /** From 1, in the order of the cutovers: the quietest first. */
  number: number;
  topics: string[];
  /** Each figure is undefined unless it is known for all of the wave's topics. */
  partitions: number | undefined;
  bytes: number | undefined;
  /** Written and read, as a mean over the last complete days. */
  bytesPerSecond: number | undefined;
  transactionGroups: string[];
  /** Transactional and Streams applications, ksqlDB queries and Flink statements. */
  applications: string[];
  consumerGroups: string[];
  connectors: string[];
  subjects: string[];
  teams: string[];
  /** The limits that it exceeds, as sentences. */
  warnings: string[];
  /** What a person has to settle before the cutover, as sentences. */
  unresolved: string[];
}

export interface LeftTopic {
  topic: string;
  kind: 'unused' | 'internal';
  reason: string;
}

/** The result of `migrate waves`. Every topic is in exactly one wave, or is left behind. */
export interface WavePlan {
  /** Undefined for a plan that was made from a file alone, and that names no cluster. */
  clusterId: string | undefined;
  limits: WaveLimits;
  /** When the transaction groups were discovered, where that is known. */
  transactionsFoundAt?: number;
  waves: Wave[];
  leftBehind: LeftTopic[];
  /** What concerns the whole plan, as sentences. */
  unresolved: string[];
}

export interface StoredWavePlan extends WavePlan {
  plannedAt: number;
}
