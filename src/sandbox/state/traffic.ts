import { DAY, HOUR, MINUTE, overlap, type Span } from './clock.ts';
import { noise } from './random.ts';

export const KiB = 2 ** 10;
export const MiB = 2 ** 20;
export const GiB = 2 ** 30;
export const TiB = 2 ** 40;

/** What moves: a steady amount a day, or a function giving the amount between two times. */
export type Flow = number | ((from: number, until: number) => number);

/** What is held: a constant, or a function giving the value at a time. */
export type Level = number | ((at: number) => number);

export function amountIn(flow: Flow, from: number, until: number): number {
  if (flow === 0 || until <= from) return 0;
  return typeof flow === 'number' ? steadyAmount(flow, from, until) : flow(from, until);
}

/** The amount since `origin`, which is negative for a time before it. */
export function amountSince(flow: Flow, origin: number, time: number): number {
  return amountIn(flow, origin, time) - amountIn(flow, time, origin);
}

export function meanIn(level: Level, from: number, until: number): number {
  if (typeof level === 'number') return level;
  const samples = Math.ceil((until - from) / HOUR);
  let total = 0;
  for (let index = 0; index < samples; index++) total += level(from + ((index + 0.5) * (until - from)) / samples);
  return total / samples;
}

// Running totals are rounded, not the parts, so that minutes add up to their hour and hours to their day.
function steadyAmount(perDay: number, from: number, until: number): number {
  const wholeDays = Math.floor(until / DAY) - Math.floor(from / DAY);
  return wholeDays * perDay + Math.round((perDay * (until % DAY)) / DAY) - Math.round((perDay * (from % DAY)) / DAY);
}

/** A flow from each day's total, and the share of it that has moved by a given fraction of the day. */
function byDay(totalOn: (day: number) => number, shareBy: (fraction: number) => number): Flow {
  // Buckets follow one another, so the end of one is asked for again as the start of the next.
  const last = { time: Number.NaN, moved: 0 };
  const sinceMidnight = (time: number): number => {
    if (time === last.time) return last.moved;
    const day = Math.floor(time / DAY);
    last.time = time;
    last.moved = time === day * DAY ? 0 : Math.round(totalOn(day) * shareBy((time - day * DAY) / DAY));
    return last.moved;
  };
  return (from, until) => {
    let amount = 0 - sinceMidnight(from);
    for (let day = Math.floor(from / DAY); (day + 1) * DAY <= until; day++) amount += Math.round(totalOn(day));
    return amount + sinceMidnight(until);
  };
}

export interface Rhythm {
  seed?: number;
  /** Saturday's and Sunday's traffic as a share of a weekday's. */
  weekend?: number;
  /** How far the busiest hour stands above the mean, from 0 to 1. */
  swing?: number;
  peakHourUtc?: number;
  /** A further factor for the day that starts at the given time: growth, a launch, a sale. */
  trend?: (dayStart: number) => number;
}

/** Traffic that rises and falls with the day and the week, and differs a little from one day to the next. */
export function rhythm(perDay: number, shape: Rhythm = {}): Flow {
  const { seed = 0, weekend = 0.7, swing = 0.5, peakHourUtc = 16, trend } = shape;
  const turn = 2 * Math.PI;
  const peak = peakHourUtc / 24;
  const atMidnight = Math.sin(turn * peak);
  const isWeekend = (day: number): boolean => day % 7 === 2 || day % 7 === 3; // day 0 was a Thursday
  return byDay(
    (day) => perDay * (isWeekend(day) ? weekend : 1) * (0.92 + 0.16 * noise(seed, day)) * (trend?.(day * DAY) ?? 1),
    (fraction) => fraction + (swing * (Math.sin(turn * (fraction - peak)) + atMidnight)) / turn,
  );
}

function batchShare(startHourUtc: number, minutes: number): (fraction: number) => number {
  return (fraction) => Math.min(1, Math.max(0, (fraction * DAY - startHourUtc * HOUR) / (minutes * MINUTE)));
}

/** A batch job that moves the whole day's amount in one run. */
export function nightly(perDay: number, { startHourUtc = 2, minutes = 30 } = {}): Flow {
  return byDay(() => perDay, batchShare(startHourUtc, minutes));
}

export function monthly(perRun: number, dayOfMonth = 1): Flow {
  return byDay((day) => (new Date(day * DAY).getUTCDate() === dayOfMonth ? perRun : 0), batchShare(2, 60));
}

export function burst(amount: number, at: number): Flow {
  return (from, until) => (from <= at && at < until ? amount : 0);
}

export function during(flow: Flow, { from = -Infinity, until = Infinity }: Partial<Span>): Flow {
  return (start, end) => {
    const shared = overlap({ from, until }, { from: start, until: end });
    return shared ? amountIn(flow, shared.from, shared.until) : 0;
  };
}

export function combined(...flows: Flow[]): Flow {
  return (from, until) => flows.reduce<number>((total, flow) => total + amountIn(flow, from, until), 0);
}

/** Rounds up, so that anything that moved at all still shows. */
export function scaled(flow: Flow, factor: number): Flow {
  return flow === 0 ? 0 : (from, until) => Math.ceil(amountIn(flow, from, until) * factor);
}
