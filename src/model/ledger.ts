import type { BillAccount, LineMeaning, RateCard } from './bill.ts';
import type { Period, SplitView } from './cost.ts';
import type { CostPolicy } from './cost-policy.ts';
import type { OwnershipRule, SharedCostPolicy } from './ownership.ts';
import type { Day } from './time.ts';

/** When a day's bill was last read: within 72 hours of it, before its month was closed, or after that. */
export type BillState = 'provisional' | 'open' | 'final';

export interface LedgerCluster {
  id: string;
  name: string;
  provider: string;
  /** The days that the metrics source has answered for, with or without data. */
  answered?: Period;
  /** The days that wait for the metrics source, each with the number of syncs that found it down. */
  failedSyncs: Record<Day, number>;
  /** The days that its rate cards stand in for a bill. */
  priced?: Period;
  /** Those last given, for runs whose settings have none. */
  rateCards?: RateCard[];
}

export interface LedgerAccount extends BillAccount {
  /** The days that its bill was asked for. */
  days: Record<Day, BillState>;
}

/** What syncs have learnt besides the bill's lines and the usage. */
export interface CostLedger {
  accounts: LedgerAccount[];
  clusters: LedgerCluster[];
  principalNames: [id: string, name: string][];
}

export const EMPTY_LEDGER: CostLedger = { accounts: [], clusters: [], principalNames: [] };

/** What one stored block of the split holds. */
export interface BlockFacts {
  /** The first and last day that has a line. */
  span: Period;
  /** The days on which a bill has a charge. Credits can come days before those. */
  chargedDays: Day[];
  /** The same for each account, with the clusters that it has lines of. */
  accounts: (BillAccount & Pick<BlockFacts, 'chargedDays' | 'clusters'>)[];
  rateCardDays: Day[];
  clusters: string[];
  principals: string[];
  teams: Record<SplitView, string[]>;
  lineTypes: [lineType: string, meaning: LineMeaning][];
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
