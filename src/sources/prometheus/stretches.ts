import { MINUTE_MS } from '../../model/time.ts';
import type { RangeSeries, Span } from './client.ts';

/** Each stretch costs a few queries, which a shorter one does not repay. */
const SHORTEST_MS = 30 * MINUTE_MS;

/** A part of a span in which the scraping was of one kind. */
export interface Stretch extends Span {
  /** The minutes that any scraper sampled. */
  minutes: number;
  /** Set where one scraper has this many samples in each of those minutes, and none has more. */
  perMinute: number | undefined;
  /** The places of those scrapers. */
  whole: number[];
}

/**
 * Cuts a span, at multiples of a unit, into stretches whose samples can simply be added up and those that must be read
 * minute by minute. Each scraper's series counts its samples, at the end of each minute. Stretches with none are left out.
 */
export function stretchesOf(scrapers: RangeSeries['points'][], span: Span, unitMs: number): Stretch[] {
  const counts = scrapers.map((points) => new Map(points.map(({ at, value }) => [at - MINUTE_MS, value])));
  const runs: Stretch[] = [];
  for (let from = span.from; from < span.until; from += unitMs) {
    const unit = unitOf(counts, { from, until: from + unitMs });
    const run = runs.at(-1);
    const whole = run?.whole.filter((scraper) => unit.whole.includes(scraper)) ?? [];
    if (run && unit.minutes === 0) run.until = unit.until;
    else if (run && run.perMinute === unit.perMinute && whole.length > 0)
      Object.assign(run, joined(run, unit), { whole });
    else if (unit.minutes > 0) runs.push({ ...unit, from: run ? from : span.from });
  }
  const stretches: Stretch[] = [];
  for (const run of runs) {
    const isWorthIt = runs.length === 1 || run.until - run.from >= SHORTEST_MS;
    const stretch = run.whole.length > 0 && isWorthIt ? run : { ...run, perMinute: undefined };
    const last = stretches.at(-1);
    if (last && last.perMinute === undefined && stretch.perMinute === undefined)
      Object.assign(last, joined(last, stretch));
    else stretches.push(stretch);
  }
  return stretches;
}

function unitOf(counts: Map<number, number>[], unit: Span): Stretch {
  const sampled: number[][] = [];
  for (let minute = unit.from; minute < unit.until; minute += MINUTE_MS) {
    const byScraper = counts.map((count) => count.get(minute) ?? 0);
    if (byScraper.some((count) => count > 0)) sampled.push(byScraper);
  }
  const perMinute = sampled.reduce((most, byScraper) => Math.max(most, ...byScraper), 0);
  const whole = [...counts.keys()].filter((scraper) => sampled.every((byScraper) => byScraper[scraper] === perMinute));
  return { ...unit, minutes: sampled.length, perMinute, whole };
}

function joined(first: Stretch, second: Stretch): Pick<Stretch, 'until' | 'minutes'> {
  return { until: second.until, minutes: first.minutes + second.minutes };
}
