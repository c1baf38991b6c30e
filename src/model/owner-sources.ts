import type { Money } from './money.ts';
import type { Dated, Owner, OwnershipRule } from './ownership.ts';
import type { Day } from './time.ts';

/** Where owners can come from, by the names that users give in `owners.order`. */
export const OWNER_SOURCES = [
  'rules',
  'spreadsheet',
  'topic_name',
  'catalog_tags',
  'catalog_owner',
  'labels',
  'codeowners',
  'writers',
] as const;
export type OwnerSource = (typeof OWNER_SOURCES)[number];

/** Those that a sync reads from a service or from Git, and stores by day. */
export const READ_SOURCES = [
  'catalog_tags',
  'catalog_owner',
  'labels',
  'codeowners',
  'writers',
] as const satisfies OwnerSource[];
export type ReadSource = (typeof READ_SOURCES)[number];

/** A row of the user's spreadsheet. */
export interface OwnerRow extends Dated {
  line: number;
  /** A name or a glob. */
  topic: string;
  team: string;
  share?: number;
  clusters?: string[];
  environments?: string[];
}

/** What the settings say about the sources of owners. It is absent where rules are the only one. */
export interface SourceTerms {
  order: OwnerSource[];
  spreadsheet?: { name: string; rows: OwnerRow[] };
  topicPatterns?: string[];
  tagPatterns?: string[];
  aliases?: [alias: string, team: string][];
}

export interface OwnerTerms {
  rules: OwnershipRule[];
  sources?: SourceTerms;
}

/** What a service said of each topic: its tags, its owner, or the principals that may write it. */
export type TopicValues = [topic: string, values: string[]][];

/** All that one source has said about one cluster. It grows only when something changes. */
export interface SourceHistory {
  source: ReadSource;
  clusterId: string;
  /** Oldest first. The first has no day, and stands for the days before it too. */
  changes: { from?: Day; topics: TopicValues }[];
  /** The last day on which it was read. */
  readOn?: Day;
  /** The lists that the last reading was made from, where a source has several. */
  parts?: string[];
  /** Why the latest sync could not read it. */
  failure?: string;
}

export interface ClusterPlace {
  id: string;
  name: string;
  environmentId?: string;
  environmentName?: string;
}

/** What syncs have stored about owners. */
export interface OwnerRecords {
  places: ClusterPlace[];
  histories: SourceHistory[];
}

/** What one source says of one thing, for some days. */
export interface Claim extends Dated {
  /** Undefined where the source contradicts itself. The thing is then unowned, and no later source is asked. */
  owner: Owner | undefined;
  source: OwnerSource;
  /** Where the owner comes from, or what is ambiguous, as a sentence. */
  basis: string;
}

/** Who owned a topic on some days, and why. */
export interface OwnerPeriod {
  from: Day;
  to: Day;
  /** As in `Payments`, `Payments 60%, Checkout 40%` or `unowned`. */
  owner: string;
  source: OwnerSource | undefined;
  basis: string;
}

/** The owners of one cluster on one day. Of several teams, each gives the one with the largest share. */
export interface TeamLookup {
  ofTopic(topic: string): string | undefined;
  ofPrincipal(id: string): string | undefined;
  /** By the rules that name it, and not by one that claims all of its cluster. */
  ofNamedPrincipal(id: string): string | undefined;
}

export interface ProposedRule {
  /** Taken from the names, for the user to correct. */
  team: string;
  key: 'topics' | 'resources' | 'principals';
  globs: string[];
  /** Only where the same names have an owner on another cluster. */
  clusterId?: string;
  count: number;
  amount: Money;
}

export interface RuleProposal {
  rules: ProposedRule[];
  /** What the rules would claim together. */
  amount: Money;
  /** To be pasted at the end of `teams:`. */
  yaml: string;
}
