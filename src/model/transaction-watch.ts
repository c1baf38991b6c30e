import type { TieSource } from './transactions.ts';

/** What `migrate transactions` keeps between runs: how far it read, and what it learned on the way. */

/** The ways to see where a producer wrote without the transaction log. */
export type SightingSource = Extract<TieSource, 'describe-producers' | 'topic-scan'>;

/** A transactional producer that wrote to these topics, and whose id is not known. */
export interface UnnamedProducer {
  source: SightingSource;
  topics: string[];
  groups: string[];
}

export interface SavedHistory {
  id: string;
  producerIds: number[];
  topics: string[];
  sightings: [SightingSource, topics: string[]][];
  members: { size: number; words: [subtask: number, [index: number, bits: number][]][] } | undefined;
  tallies: Record<string, number | boolean>;
}

export interface SavedLedger {
  histories: SavedHistory[];
  commits: { group: string; topics: string[]; producerIds: number[] }[];
  namedGroups: { group: string; topics: string[] }[];
  unnamedProducers: UnnamedProducer[];
  stateLog: Record<string, number>;
  offsetsLog: Record<string, number>;
}

export interface LogPosition {
  topic: string;
  /** Changes when the topic is created anew, and the offsets then mean nothing. */
  topicId: string | undefined;
  /** The next offset to read, by partition. -1 where nothing was read yet. */
  offsets: number[];
}

export interface TransactionWatch {
  observedSince: number;
  positions: LogPosition[];
  /** Where records were passed over for good, as sentences. Later runs cannot make up for them. */
  damage: string[];
  ledger: SavedLedger;
}
