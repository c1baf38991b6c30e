import { contains } from '../model/blocks.ts';
import { sumOf } from '../model/collections.ts';
import type { Period } from '../model/cost.ts';
import { type Money, roundMoney } from '../model/money.ts';
import type { Forecast } from '../model/outlook.ts';
import { mean, median, sameDayMonthsBefore, spread, type Timeline, WEEK, weekdayOffsets } from './daily-series.ts';

/** The days that a forecast learns from: enough to see a monthly job twice. */
export const FITTED_DAYS = 63;
/** With no whole day this close to today or to the period's end, the old days say too little about the new. */
const MOST_STALE_DAYS = 14;
/** Half the width of the range, in standard deviations. Above the normal curve's 1.64, since bills have steps. */
const RANGE_DEVIATIONS = 1.9;
/** However calm its past, the level of a bill is taken to wander by this share of itself in a day. */
const LEAST_DRIFT = 0.006;
/** A job later in the month than this is taken to count its days from the month's end. */
const LAST_FIXED_DATE = 25;

/** The timeline covers the whole period that is asked about, with the days still to come as unknown. */
export interface DailyCost extends Timeline {
  amounts: readonly Money[];
  /** Corrections to other months. They are spent, and say nothing of what a day costs. */
  adjustments?: readonly Money[];
}

export interface Projection extends Forecast {
  /** Each day of the period: as billed where it is whole, and else as expected. */
  daily: Money[];
}

interface Model {
  expectedAt(position: number): number;
  /** Of the sum of these days. */
  varianceOf(positions: number[]): number;
}

export function billedOn({ amounts, adjustments }: DailyCost, position: number): Money {
  return (amounts[position] ?? 0) + (adjustments?.[position] ?? 0);
}

/** What the period will have cost when all of it is billed. `today` is a position, which may lie past the timeline. */
export function project(cost: DailyCost, period: Period, today: number): Projection | undefined {
  const { days, states, amounts } = cost;
  const asked = [...days.keys()].filter((at) => contains(period, days[at] ?? ''));
  const open = asked.filter((at) => states[at] !== 'whole');
  const model = modelOf(cost, Math.min(today, asked.at(-1) ?? 0));
  if (!model && open.length > 0) return undefined;

  const billedAt = (at: number): Money => billedOn(cost, at);
  const toCome = (at: number): Money =>
    model && states[at] !== 'whole' ? Math.max(0, roundMoney(model.expectedAt(at)) - Math.max(0, amounts[at] ?? 0)) : 0;
  const daily = asked.map((at) => billedAt(at) + toCome(at));
  const expected = sumOf(daily, Number);
  const margin = roundMoney(RANGE_DEVIATIONS * Math.sqrt(model?.varianceOf(open) ?? 0));
  return { low: Math.max(sumOf(asked, billedAt), expected - margin), expected, high: expected + margin, daily };
}

/** A level, its growth, a weekday rhythm and the jobs that come every month. */
function modelOf({ days, states, amounts }: DailyCost, today: number): Model | undefined {
  const last = states.lastIndexOf('whole');
  const known = [...days.keys()].filter((at) => states[at] === 'whole' && at > last - FITTED_DAYS);
  if (known.length < WEEK - 3 || today - last > MOST_STALE_DAYS) return undefined;

  // One week cannot tell a rhythm from noise.
  const offsets = known.length < 2 * WEEK ? [] : weekdayOffsets(known, (at) => amounts[at] ?? 0);
  const offsetAt = (at: number): number => offsets[at % WEEK] ?? 0;
  const plain = known.map((at) => (amounts[at] ?? 0) - offsetAt(at));
  const weekOf = (index: number): number[] => {
    const start = Math.max(0, Math.min(index - 3, known.length - WEEK));
    return plain.slice(start, start + WEEK);
  };
  const levels = plain.map((_, index) => median(weekOf(index)));
  const excess = new Map(known.map((at, index) => [days[at], (plain[index] ?? 0) - (levels[index] ?? 0)]));
  const noise = spread([...excess.values()]);
  const monthlyAt = (at: number): number => monthlyExcess(days[at] ?? '', excess, 3 * noise);
  const surprises = known.map((at) => (excess.get(days[at]) ?? 0) - monthlyAt(at));
  const dailyVariance = mean(surprises.map((value) => value ** 2));

  const weekly = levels.slice(WEEK).map((level, index) => level - (levels[index] ?? 0));
  const weeks = weekly.length / WEEK;
  // Growth that was seen over few weeks is mostly noise.
  const growth = (median(weekly) / WEEK) * (weeks / (weeks + 2));
  const level = offsets.length === 0 ? mean(plain.slice(-WEEK)) : (levels.at(-1) ?? 0);
  const centre = mean(known.slice(-WEEK));
  const wander = mean(weekly.map((change) => (change - growth * WEEK) ** 2)) - (3 * noise ** 2) / WEEK;
  const drift = Math.max(wander / WEEK, (LEAST_DRIFT * level) ** 2 * (1 + (2 * WEEK) / known.length) ** 2);

  return {
    expectedAt(at) {
      // A past day that is missing lies among known ones, whose level is the better guide.
      const next = known.findIndex((one) => one > at);
      const base = next === -1 ? level + growth * (at - centre) : (levels[next] ?? level);
      return Math.max(0, base + offsetAt(at) + monthlyAt(at));
    },
    varianceOf(positions) {
      const distances = positions.map((at) => (at > last ? at - centre : Math.max(0, (known[0] ?? 0) - at)));
      const ofNoise = positions.length * dailyVariance + (positions.length ** 2 * 1.5 * noise ** 2) / WEEK;
      // A random walk: two days share the steps that were taken before the nearer of them.
      const shared = sumOf(distances.sort((a, b) => b - a).entries(), ([rank, away]) => (2 * rank + 1) * away);
      return ofNoise + drift * shared + (drift / known.length) * sumOf(distances, Number) ** 2;
    },
  };
}

/** What stood out on this date in both of the other months that are known, or half of it where only one is. */
function monthlyExcess(day: string, excess: Map<string | undefined, number>, least: number): number {
  const counted = Number(day.slice(8)) > LAST_FIXED_DATE ? 1 : 0;
  const seen = [1, 2].flatMap((months) => excess.get(sameDayMonthsBefore(day, months)[counted]) ?? []);
  const amount = seen.length === 0 ? 0 : Math.min(...seen);
  return amount > least ? amount * (seen.length / 2) : 0;
}
