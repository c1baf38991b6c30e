/** What transaction discovery found on one cluster. Plain data: it is stored, served and printed as it is. */

/** The first three are txn-discovery's names. */
export type TieSource =
  | 'transaction-state-log'
  | 'consumer-groups'
  | 'consumer-offsets-log'
  | 'describe-producers'
  | 'topic-scan'
  | 'streams-topic-name';

/** One edge of the evidence: an application and a topic that it cannot leave behind. */
export interface TopicTie {
  topic: string;
  /** `state` is a Streams changelog or repartition topic that no transaction was seen to touch. */
  role: 'writes' | 'reads' | 'state';
  sources: TieSource[];
}

/** The transactional ids that are one program: the threads of a Streams application, the tasks of a connector. */
export interface TransactionalApplication {
  /** Unique within a result. */
  name: string;
  /** `unnamed` is a producer whose transactional id is no longer known. */
  kind: 'producer' | 'streams' | 'connect' | 'flink' | 'unnamed';
  /** A folded family stands here as one pattern, `prefix-*-*`. */
  transactionalIds: string[];
  /** Counts every member of a family. */
  idCount: number;
  consumerGroups: string[];
  readProcessWrite: boolean;
  ties: TopicTie[];
  /** What could not be seen of it, as sentences. A topic of such an application is never called individual. */
  warnings: string[];
  /** When its latest record was logged, in epoch milliseconds. */
  lastActiveAt: number | undefined;
}

/** Topics that must move in one cutover. It has a single topic where an application's other topics are unknown. */
export interface TransactionGroup {
  /** `group-1` is the largest. The numbers change as more is found. */
  name: string;
  topics: string[];
  readProcessWrite: boolean;
  applications: TransactionalApplication[];
  warnings: string[];
}

/** An application that ran transactions, or may have, whose output topics no source knows. */
export interface UnresolvedApplication {
  name: string;
  transactionalIds: string[];
  reason: string;
  lastActiveAt: number | undefined;
}

/** Kafka Connect's offsets topic. Every exactly-once connector writes to it, so it joins no group. */
export interface ConnectOffsetsTopic {
  topic: string;
  connectors: string[];
}

export interface TransactionGroups {
  clusterId: string;
  /** Epoch milliseconds: the start of the first run that contributed, and the time of this result. */
  observedSince: number;
  generatedAt: number;
  /** Why the result is incomplete, as sentences. Empty for a complete one. */
  incomplete: string[];
  groups: TransactionGroup[];
  /** Written in transactions, never with another topic. Empty in an incomplete result. */
  individualTopics: string[];
  /** In an incomplete result, the topics that would otherwise be individual. */
  unconfirmedTopics: string[];
  /** The applications that are in no group: those of individual and unconfirmed topics. */
  ungroupedApplications: TransactionalApplication[];
  unresolved: UnresolvedApplication[];
  connectOffsetsTopics: ConnectOffsetsTopic[];
  /** Topics named anywhere above that no longer exist. */
  deletedTopics: string[];
}
