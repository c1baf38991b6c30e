import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { HOUR_MS, MINUTE_MS } from '../../model/time.ts';
import { type Prometheus, quoted, type Sample, type Span } from './client.ts';
import { inPieces, selectorOf, window } from './spans.ts';
import { type Stretch, stretchesOf } from './stretches.ts';

export const PRINCIPAL = 'principal_id';

/** Series that differ in these labels are different traffic. Any other label only tells scrapers apart. */
export const IDENTITY = ['topic', 'partition', PRINCIPAL, 'type', 'link_name'];
const NEARLY_ALL = 0.99;

interface Scraper {
  /** Tells its series from the other scrapers'. Undefined where it is the only one. */
  matchers: string | undefined;
  /** How many a series has that was there throughout. */
  samples: number;
}

export interface Scraping {
  span: Span;
  /** The start of each minute that was sampled. */
  minutes: number[];
  stretches: Stretch[];
  scrapers: Scraper[];
  /** The labels in which the scrapers differ. */
  scraperLabels: string[];
}

/**
 * Judges the scraping by one of these series: by any that was there nearly throughout, or else by the one with the most
 * samples, which takes a look at them all. Undefined where none has any.
 */
export async function readScraping(
  prometheus: Prometheus,
  matchers: string,
  span: Span,
  unitMs: number,
): Promise<Scraping | undefined> {
  const [series, length] = [selectorOf('', matchers), span.until - span.from];
  const judgeBy = async (candidates: string): Promise<Scraping | undefined> => {
    const [witness] = await prometheus.instant(`topk(1, ${candidates})`, span.until);
    return witness && scrapingOf(prometheus, matchers, witness, span, unitMs);
  };
  const edge = (backMs: number): string => `count_over_time(${window(series, MINUTE_MS, backMs)})`;
  const quick = await judgeBy(`${edge(0)} and ${edge(length - MINUTE_MS)}`);
  if (quick && quick.minutes.length * MINUTE_MS >= length * NEARLY_ALL) return quick;
  return judgeBy(`count_over_time(${window(series, length)})`);
}

async function scrapingOf(
  prometheus: Prometheus,
  matchers: string,
  witness: Sample,
  span: Span,
  unitMs: number,
): Promise<Scraping | undefined> {
  const sameTraffic = matchersOf(witness, IDENTITY);
  const eachMinute = `count_over_time(${window(selectorOf('', matchers, sameTraffic), MINUTE_MS)})`;
  const found = await inPieces(span, (piece) => prometheus.range(eachMinute, piece, MINUTE_MS));
  const copies = [...groupBy(found, ({ labels }) => JSON.stringify(labels)).values()].map((pieces) => ({
    labels: pieces[0]?.labels ?? {},
    points: pieces.flatMap(({ points }) => points),
  }));
  const minutes = unique(copies.flatMap(({ points }) => points.map(({ at }) => at - MINUTE_MS)));
  if (minutes.length === 0) return undefined;
  const scraperLabels = unique(copies.flatMap(({ labels }) => Object.keys(labels))).filter(
    (label) => unique(copies.map(({ labels }) => labels[label])).length > 1,
  );
  const scrapers = copies.map((copy) => ({
    matchers: matchersOf(copy, scraperLabels) || undefined,
    samples: sumOf(copy.points, ({ value }) => value),
  }));
  const stretches = stretchesOf(
    copies.map(({ points }) => points),
    span,
    unitMs,
  );
  return { span, minutes, stretches, scrapers, scraperLabels };
}

/** One stray sample hardly moves a mean. So under one scraper, an hour's count is enough to confirm the pace. */
export function withOneHourCounted(scraping: Scraping): Scraping {
  const { from, perMinute } = scraping.stretches.find((stretch) => stretch.perMinute !== undefined) ?? {};
  if (scraping.scrapers.length > 1 || from === undefined || perMinute === undefined) return scraping;
  const minutes = scraping.minutes.filter((minute) => minute >= from && minute < from + HOUR_MS);
  const scrapers = [{ matchers: undefined, samples: minutes.length * perMinute }];
  return { ...scraping, span: { from, until: from + HOUR_MS }, minutes, scrapers };
}

export function matchersOf({ labels }: Pick<Sample, 'labels'>, names: string[]): string {
  return names.map((name) => `${name}=${quoted(labels[name] ?? '')}`).join(',');
}
