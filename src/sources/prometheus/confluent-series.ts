import { sumOf } from '../../model/collections.ts';
import { MINUTE_MS } from '../../model/time.ts';
import type { Amounts } from '../../model/usage.ts';
import type { MetricNameOverrides, SeriesName } from '../../settings/usage.ts';
import { type Prometheus, quoted, type Span } from './client.ts';
import {
  anyOfNames,
  type ClusterSeries,
  dividedBy,
  type SpanUsage,
  selectorOf,
  sumOfSteps,
  totalsBy,
  window,
} from './spans.ts';

/** Series that differ in these labels are different traffic. Any other label only tells scrapers apart. */
const IDENTITY = 'topic, partition, principal_id, type, link_name';

interface Scraping {
  /** Selects a series that has a sample whenever the cluster was scraped. */
  witness: string;
  minutes: number;
  /** No minute has more than one sample, so samples can simply be added up. */
  once: boolean;
}

export function confluentMetricNames(overrides: MetricNameOverrides = {}): Record<ConfluentMetric, SeriesName> {
  const usual = (name: string): SeriesName => ({ metric: `confluent_kafka_server_${name}` });
  return {
    produced: overrides.topic_bytes_in ?? usual('received_bytes'),
    sent: overrides.topic_bytes_out ?? usual('sent_bytes'),
    retained: overrides.topic_retained_bytes ?? usual('retained_bytes'),
    request: overrides.principal_bytes_in ?? usual('request_bytes'),
    response: overrides.principal_bytes_out ?? usual('response_bytes'),
    mirrored: usual('cluster_link_mirror_topic_bytes'),
    records: usual('received_records'),
    partitions: usual('partition_count'),
    requests: usual('request_count'),
    connections: usual('active_connection_count'),
  };
}

export type ConfluentMetric =
  | 'produced'
  | 'sent'
  | 'retained'
  | 'request'
  | 'response'
  | 'mirrored'
  | 'records'
  | 'partitions'
  | 'requests'
  | 'connections';

/**
 * What the Metrics API's export endpoint leaves in Prometheus. Each sample is the amount of one minute, not a running
 * counter, so every minute is added up exactly once: `increase` and a sampled range query would both be wrong.
 */
export class ConfluentSeries implements ClusterSeries {
  readonly anySeries: string[];
  readonly #prometheus: Prometheus;
  readonly #names: Record<ConfluentMetric, SeriesName>;
  readonly #scraped: Set<string>;
  readonly #matchers: string;

  /** `scraped` holds the metric names that this Prometheus has. */
  constructor(
    prometheus: Prometheus,
    names: Record<ConfluentMetric, SeriesName>,
    scraped: Set<string>,
    matchers: string,
  ) {
    this.#prometheus = prometheus;
    this.#names = names;
    this.#scraped = scraped;
    this.#matchers = matchers;
    this.anySeries = [
      selectorOf('', anyOfNames([names.retained, names.produced, names.sent].map(({ metric }) => metric)), matchers),
    ];
  }

  async usage(span: Span): Promise<SpanUsage | undefined> {
    const scraping = await this.scraping(span);
    if (!scraping) return undefined;
    const total = (metric: ConfluentMetric, label: string): Promise<Amounts> =>
      this.#total(metric, label, span, scraping);
    const [produced, sent, byteMinutes, mirrored, request, response] = await Promise.all([
      total('produced', 'topic'),
      total('sent', 'topic'),
      total('retained', 'topic'),
      total('mirrored', 'topic'),
      total('request', 'principal_id'),
      total('response', 'principal_id'),
    ]);
    return {
      sampledMs: scraping.minutes * MINUTE_MS,
      amounts: { produced, sent, retained: dividedBy(byteMinutes, scraping.minutes), mirrored, request, response },
      // A scrape that drops one of the two looks like a cluster that nobody writes to, or reads.
      unverified: produced.size === 0 || sent.size === 0,
    };
  }

  async activity(span: Span): ReturnType<ClusterSeries['activity']> {
    const scraping = await this.scraping(span);
    if (!scraping) return { sampledMs: 0, sent: new Map(), records: undefined };
    const [sent, records] = await Promise.all([
      this.#total('sent', 'topic', span, scraping),
      this.has('records') ? this.#total('records', 'topic', span, scraping) : undefined,
    ]);
    return { sampledMs: scraping.minutes * MINUTE_MS, sent, records };
  }

  /** Judges the scraping by the series that has the most samples. Sizes come first, since quiet minutes have one too. */
  async scraping(span: Span): Promise<Scraping | undefined> {
    const length = span.until - span.from;
    for (const metric of ['retained', 'partitions', 'produced', 'sent'] as const) {
      if (!this.has(metric)) continue;
      const counts = `count_over_time(${window(this.#selectorWith(metric), length)})`;
      const [densest] = await this.#prometheus.instant(`topk(1, sum by (${IDENTITY}) (${counts}))`, span.until);
      if (!densest) continue;
      const witness = this.#selectorWith(metric, `topic=${quoted(densest.labels.topic ?? '')}`);
      const seen = await totalsBy(this.#prometheus, '', span, (piece) =>
        sumOfSteps(`group(last_over_time(${window(witness, MINUTE_MS)}))`, piece, MINUTE_MS),
      );
      const minutes = sumOf(seen.values(), (count) => count);
      if (minutes > 0) return { witness, minutes, once: minutes === densest.value };
    }
    return undefined;
  }

  /** Whether this Prometheus has the metric at all. */
  has(metric: ConfluentMetric): boolean {
    return this.#scraped.has(this.#names[metric].metric);
  }

  /** The last minute's amount by a label, from whichever scraper has it. The comparison drops NaN. */
  eachMinute(metric: ConfluentMetric, label: string): string {
    return combined(label, `last_over_time(${window(this.#selector(metric, label), MINUTE_MS)}) >= 0 < Inf`);
  }

  async #total(metric: ConfluentMetric, label: string, span: Span, { once }: Scraping): Promise<Amounts> {
    if (!this.has(metric)) return new Map();
    if (once) {
      const totals = await totalsBy(this.#prometheus, label, span, ({ from, until }) =>
        combined(label, `sum_over_time(${window(this.#selector(metric, label), until - from)})`),
      );
      if ([...totals.values()].every(Number.isFinite)) return totals;
    }
    const eachMinute = this.eachMinute(metric, label);
    return totalsBy(this.#prometheus, label, span, (piece) => sumOfSteps(eachMinute, piece, MINUTE_MS));
  }

  #selector(metric: ConfluentMetric, label: string): string {
    return this.#selectorWith(metric, `${label}!=""`);
  }

  #selectorWith(measure: ConfluentMetric, more?: string): string {
    const { metric, matchers } = this.#names[measure];
    return selectorOf(metric, matchers, this.#matchers, more);
  }
}

function combined(label: string, values: string): string {
  return `sum by (${label}) (max by (${label}, ${IDENTITY}) (${values}))`;
}
