import { daysOf, periodBefore } from '../model/blocks.ts';
import { compareText } from '../model/collections.ts';
import type { Mover, Movers, Period } from '../model/cost.ts';
import { type Money, roundMoney } from '../model/money.ts';
import { addDays } from '../model/time.ts';
import type { BillCalendar } from './calendar.ts';

export type Comparison = Omit<Movers, 'movers'>;

/** Where the user gave no dates, a short history is cut in half, so that there is a period before. */
export function comparisonOf(usual: Period, calendar: BillCalendar, datesGiven: boolean): Comparison {
  const half = Math.floor(daysOf(usual).length / 2);
  const isShort = !datesGiven && calendar.billedDaysIn(periodBefore(usual)) < half;
  const period = isShort ? { from: addDays(usual.to, 1 - half), to: usual.to } : usual;
  const previousBilledDays = calendar.billedDaysIn(periodBefore(period));
  const previousPeriod = previousBilledDays === 0 ? undefined : periodBefore(period);
  return { period, previousPeriod, billedDays: calendar.billedDaysIn(period), previousBilledDays };
}

/** Largest change first. Earlier amounts are brought to as many billed days as the later ones cover. */
export function moversOf<Of extends { amount: Money }>(
  [now, before]: [Of[], Of[]],
  { billedDays, previousBilledDays }: Comparison,
  keyOf: (one: Of) => string,
  limit: number,
): Mover<Of>[] {
  const pairs = new Map<string, { of: Of; amount: Money; previousAmount: Money }>();
  for (const of of before) {
    pairs.set(keyOf(of), { of, amount: 0, previousAmount: roundMoney((of.amount * billedDays) / previousBilledDays) });
  }
  for (const of of now) {
    const key = keyOf(of);
    pairs.set(key, { of, amount: of.amount, previousAmount: pairs.get(key)?.previousAmount ?? 0 });
  }
  return [...pairs]
    .map(([key, pair]) => ({ key, pair, size: Math.abs(pair.amount - pair.previousAmount) }))
    .filter(({ size }) => size > 0)
    .sort((a, b) => b.size - a.size || compareText(a.key, b.key))
    .slice(0, limit)
    .map(({ pair: { of, amount, previousAmount } }) => ({
      ...of,
      amount,
      previousAmount,
      change: amount - previousAmount,
    }));
}
