import { sumOf } from '../model/collections.ts';
import type { CostDay } from '../model/cost.ts';
import { type Money, roundMoney } from '../model/money.ts';
import { addDays, DAYS_PER_MONTH, type Day } from '../model/time.ts';

/** The bill is compared over this many days on each side of the deletion. */
export const COMPARED_DAYS = 7;

/** The lines that a deletion takes off the bill. A topic's share of a CKU only moves to the other topics. */
const AVOIDABLE_LINES = /KAFKA_(STORAGE|PARTITION|NETWORK)/;

/** Undefined until days before and after the deletion have been billed in full. */
export function confirmedMonthlySaving(days: CostDay[], deletedOn: Day): Money | undefined {
  const dailyMean = (from: Day, to: Day): number | undefined => {
    const billed = days.filter(
      ({ day, status, amount }) => day >= from && day <= to && status === 'billed' && amount !== undefined,
    );
    const lines = billed.flatMap(({ byLineType }) => byLineType).filter(({ key }) => AVOIDABLE_LINES.test(key));
    return billed.length === 0 ? undefined : sumOf(lines, ({ amount }) => amount) / billed.length;
  };
  const before = dailyMean(addDays(deletedOn, -COMPARED_DAYS), addDays(deletedOn, -1));
  const after = dailyMean(addDays(deletedOn, 1), addDays(deletedOn, COMPARED_DAYS));
  return before === undefined || after === undefined
    ? undefined
    : roundMoney(Math.max(0, before - after) * DAYS_PER_MONTH);
}
