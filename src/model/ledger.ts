import type { RateCard } from './bill.ts';
import type { CostView, Period } from './cost.ts';
import type { CostPolicy } from './cost-policy.ts';
import type { OwnershipRule, SharedCostPolicy } from './ownership.ts';
import type { Day } from './time.ts';

/** When a day's bill was last read: within 72 hours of it, before its month was closed, or after that. */
export type BillState = 'provisional' | 'open' | 'final';

export interface LedgerCluster {
  id: string;
  name: string;
  /** The days that the metrics source has answered for, with or without data. */
  answered?: Period;
  /** The days that wait for the metrics source, each with the number of syncs that found it down. */
  failedSyncs: Record<Day, number>;
  /** For a self-managed cluster: the days that its rate cards stand in for a bill. */
  priced?: Period;
  /** Those last given, for runs whose settings have none. */
  rateCards?: RateCard[];
}

/** What syncs have learnt besides the bill's lines and the usage. */
export interface Ledger {
  organisationId?: string;
  billDays: Record<Day, BillState>;
  clusters: LedgerCluster[];
  principalNames: [id: string, name: string][];
}

export const EMPTY_LEDGER: Ledger = { billDays: {}, clusters: [], principalNames: [] };

/** What one stored block of the split holds. */
export interface BlockFacts {
  /** The first and last day that has a line. */
  span: Period;
  /** The days on which the Billing API has a charge. Credits can come days before those. */
  chargedDays: Day[];
  rateCardDays: Day[];
  clusters: string[];
  principals: string[];
  teams: Record<CostView, string[]>;
  lineTypes: string[];
  resourceNames: [id: string, name: string][];
}

export interface TeamTerms {
  rules: OwnershipRule[];
  sharedCost: SharedCostPolicy;
}

/** The settings of the last split that had a settings file. */
export interface FileTerms {
  teams: TeamTerms;
  /** By cluster id. The empty id has the policy of any other. */
  policies: [id: string, policy: CostPolicy][];
}

/** Everything in the split can be made again from the ledger, the bill, the usage and the settings. */
export interface SplitIndex {
  /** Oldest first. A block's stamp is a digest of all that went into it. */
  blocks: (BlockFacts & { stamp: string })[];
  sharedCost: SharedCostPolicy;
  fileTerms?: FileTerms;
}
