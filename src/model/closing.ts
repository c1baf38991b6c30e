import type { BillLine } from './bill.ts';
import type { Money } from './money.ts';
import type { Day } from './time.ts';

/** The line type of a change to the bill of a closed month, which is booked in an open one. */
export const ADJUSTMENT = 'ADJUSTMENT';

/** What keeps a period's figures from being final. */
export interface CostGaps {
  notBilledDays: Day[];
  provisionalDays: Day[];
  /** Money that no metrics explain, with its part of the shared cost. No team bears it. */
  unmeasured: Money;
  /** Money that waits for its metrics. No team bears it either. */
  pending: Money;
}

/** One close or reopening of a month, as the record keeps it. */
export interface Closing {
  action: 'close' | 'reopen';
  month: string;
  /** `user@host`. */
  actor: string;
  at: number;
  /** The month's total while it was closed. */
  total: Money;
  /** Those that it was closed with, if any. */
  acceptedGaps?: CostGaps;
}

/** By how much a sync found a settled day of the bill to have changed. */
export interface BillChange extends Pick<BillLine, 'day' | 'lineType' | 'amount'> {
  seenOn: Day;
}

export function hasGaps({ notBilledDays, provisionalDays, unmeasured, pending }: CostGaps): boolean {
  return notBilledDays.length + provisionalDays.length > 0 || unmeasured !== 0 || pending !== 0;
}
