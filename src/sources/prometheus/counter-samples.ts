import { groupBy, sumOf } from '../../model/collections.ts';
import { type Amounts, addAmount } from '../../model/usage.ts';
import type { RangeSeries, Span } from './client.ts';

type Point = RangeSeries['points'][number];

export interface CounterSamples {
  /** With their last sample before the span, if they have one. */
  counters: RangeSeries[];
  /** Each broker's own counter, which has a sample at every scrape. Likewise, and with the first sample after the span. */
  totals: RangeSeries[];
  /** By instance, for brokers without a total: a time by which it had been scraped. */
  watchedSince: Map<string, number>;
}

/**
 * What each topic's counters gained in a span. `increase` will not do: it extrapolates, it never sees the bytes that
 * Kafka creates a counter with, and it misses a restart after which the counter is as high as before.
 */
export function gainsOfSamples({ counters, totals, watchedSince }: CounterSamples, span: Span): Amounts {
  const scrapesOf = new Map(totals.map((total) => [targetOf(total), total.points]));
  const gains: Amounts = new Map();
  for (const copies of groupBy(counters, ({ labels }) => `${labels.topic} ${labels.instance}`).values()) {
    const readings = copies.map((counter) => {
      const scrapes = scrapesOf.get(targetOf(counter));
      const since = scrapes ? watchedFrom(scrapes, totals) : watchedSince.get(counter.labels.instance ?? '');
      const gain = gainOf(counter.points, scrapes ?? [], since ?? Number.POSITIVE_INFINITY, span);
      return { gain, ...lifeOf(scrapes ?? counter.points) };
    });
    addAmount(gains, copies[0]?.labels.topic ?? '', countedOnce(readings));
  }
  return gains;
}

function gainOf(points: Point[], scrapes: Point[], watchedSince: number, { from, until }: Span): number {
  let [gain, scrape] = [0, 0];
  for (const [index, { at, value }] of points.entries()) {
    const previousScrape = scrape;
    while ((scrapes[scrape]?.at ?? at) < at) scrape++;
    if (at < from || at >= until) continue;
    const previous = points[index - 1];
    const [before, now, after] = [scrapes[scrape - 1], scrapes[scrape], scrapes[scrape + 1]];
    const restarted = before !== undefined && now !== undefined && now.value < before.value;
    // A counter cannot be new with more than its broker moved meanwhile. Then it was only left out of the scrape.
    const room = before && after && !restarted && after.value >= before.value ? after.value - before.value : value;
    if (!previous) gain += at > watchedSince ? Math.min(value, room) : 0;
    else if (restarted || value < previous.value) gain += value;
    else gain += scrape - previousScrape > 1 && value <= room ? value : value - previous.value;
  }
  return gain;
}

/**
 * What a counter holds at a broker's first scrape may be months old. It is new where the broker takes the place of
 * others, as a restarted pod does under a new address, and its total is below any of theirs.
 */
function watchedFrom(scrapes: Point[], totals: RangeSeries[]): number | undefined {
  const [first] = scrapes;
  if (!first) return undefined;
  const ended = totals.flatMap(({ points }) => points.slice(-1).filter(({ at }) => at < first.at));
  return ended.length > 0 && ended.every(({ value }) => first.value < value) ? first.at - 1 : first.at;
}

/** Series that ran at the same time are two scrapers' views of one counter. Those that follow each other add up. */
function countedOnce(readings: (Span & { gain: number })[]): number {
  const counted: typeof readings = [];
  for (const reading of readings.toSorted((a, b) => b.gain - a.gain)) {
    if (counted.every(({ from, until }) => reading.from > until || reading.until < from)) counted.push(reading);
  }
  return sumOf(counted, ({ gain }) => gain);
}

function lifeOf(points: Point[]): Span {
  return { from: points[0]?.at ?? 0, until: points.at(-1)?.at ?? 0 };
}

/** One broker, as one scraper labels it. */
export function targetOf({ labels: { __name__, topic, ...target } }: Pick<RangeSeries, 'labels'>): string {
  return JSON.stringify(Object.entries(target).sort());
}
