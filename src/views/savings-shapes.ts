import type { AdviceKind, SavingTotals } from '../model/advice.ts';
import type { FindingKind } from '../model/finding.ts';
import type { Money } from '../model/money.ts';
import type { RealisedTotals } from '../model/saving.ts';

/** An unused or quiet thing, or a piece of advice. Each amount is counted once, so the rows add up. */
export interface OpportunityRow {
  kind: FindingKind | AdviceKind;
  /** Both advice and waste have the kind `connector`. */
  standing: 'unused' | 'quiet' | 'advice';
  clusterId: string;
  clusterName: string;
  name: string;
  owner: string | undefined;
  /** What to do. */
  action: string;
  reason: string;
  risk: string | undefined;
  /** Which data is missing, where the saving is an estimate. */
  estimated: string | undefined;
  monthly: Money | undefined;
  oneOff: Money | undefined;
}

type Part = 'unusedMonthly' | 'quietMonthly' | 'adviceMonthly' | 'monthly' | 'oneOff' | 'estimatedMonthly' | 'unpriced';

/** Of the whole estate, whatever the lists below it are narrowed to. */
export interface SavingsView {
  possible: Pick<SavingTotals, Part>;
  /** How many rows there are to rank, and how many of them have a price. */
  count: number;
  pricedCount: number;
  realised: RealisedTotals;
  owners: string[];
  kinds: string[];
}
