import { sumOf } from '../model/collections.ts';
import type { BillingStatus } from '../model/cost.ts';
import { addDays, type Day } from '../model/time.ts';

/** `partial`: what is there is real, and more may come. `unknown`: the amount says nothing, and is not a zero. */
export type DayState = 'whole' | 'partial' | 'unknown';

export const DAY_STATES: Record<BillingStatus, DayState> = {
  billed: 'whole',
  provisional: 'partial',
  not_billed: 'unknown',
};

/** Days in a row. Amounts that go with them are arrays of the same length. */
export interface Timeline {
  days: readonly Day[];
  states: readonly DayState[];
}

export const WEEK = 7;

/** Zero for no values. */
export function median(values: readonly number[]): number {
  const sorted = Float64Array.from(values).sort();
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}

export function mean(values: readonly number[]): number {
  return values.length === 0 ? 0 : sumOf(values, Number) / values.length;
}

/** The standard deviation of values around zero. One that is far out counts as if it were three deviations away. */
export function spread(values: readonly number[]): number {
  const limit = 3 * 1.4826 * median(values.map(Math.abs));
  return Math.sqrt(mean(values.map((value) => Math.min(Math.abs(value), limit) ** 2)));
}

/**
 * How far each weekday lies above the week around it, by position modulo seven.
 * Medians keep a step or a spike out of the rhythm.
 */
export function weekdayOffsets(positions: readonly number[], valueAt: (position: number) => number): number[] {
  const offsets: number[] = Array(WEEK).fill(0);
  // The first pass compares with a week that still has its rhythm, and the second corrects for that.
  for (let pass = 0; pass < 2; pass++) {
    const plain = positions.map((at) => valueAt(at) - (offsets[at % WEEK] ?? 0));
    const byWeekday = offsets.map((): number[] => []);
    for (const [index, at] of positions.entries()) {
      const start = Math.max(0, Math.min(index - 3, positions.length - WEEK));
      byWeekday[at % WEEK]?.push(valueAt(at) - median(plain.slice(start, start + WEEK)));
    }
    for (const [weekday, values] of byWeekday.entries()) offsets[weekday] = median(values);
  }
  return offsets;
}

/** The days on which a monthly job that ran on `day` would have run some months earlier: by date, and by days to the month's end. */
export function sameDayMonthsBefore(day: Day, months: number): [byDate: Day, byMonthEnd: Day] {
  const [year = 0, month = 0, date = 0] = day.split('-').map(Number);
  const lengthOf = (back: number): number => new Date(Date.UTC(year, month - back, 0)).getUTCDate();
  const first = new Date(Date.UTC(year, month - 1 - months, 1)).toISOString().slice(0, 10);
  const on = (wanted: number): Day => addDays(first, Math.max(1, Math.min(wanted, lengthOf(months))) - 1);
  return [on(date), on(lengthOf(months) - lengthOf(0) + date)];
}
