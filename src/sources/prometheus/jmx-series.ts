import { sumOf } from '../../model/collections.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../model/time.ts';
import type { Amounts } from '../../model/usage.ts';
import type { MetricNameOverrides } from '../../settings/usage.ts';
import type { Prometheus, Span } from './client.ts';
import { refuseMixedClusters } from './jmx-identity.ts';
import {
  anyOfNames,
  type ClusterSeries,
  dividedBy,
  inPieces,
  type SpanUsage,
  STEP_MS,
  selectorOf,
  sumOfSteps,
  totalsBy,
  window,
} from './spans.ts';

/** Controllers report the metadata log as if it were a topic. */
const REAL_TOPICS = 'topic!="",topic!="__cluster_metadata"';

export interface JmxMetricNames {
  produced: string;
  sent: string;
  retained: string;
}

interface Scraping {
  /** The steps in which any broker was scraped. */
  steps: number;
  /** Less where only some of the brokers were. */
  sampledMs: number;
}

/** As the exporter's example rules for Kafka, and Strimzi's, name them. */
export function jmxMetricNames(overrides: MetricNameOverrides = {}): JmxMetricNames {
  return {
    produced: overrides.topic_bytes_in ?? 'kafka_server_brokertopicmetrics_bytesin_total',
    sent: overrides.topic_bytes_out ?? 'kafka_server_brokertopicmetrics_bytesout_total',
    retained: overrides.topic_retained_bytes ?? 'kafka_log_log_size',
  };
}

export function logSizesOf(names: JmxMetricNames, matchers: string | undefined): string {
  return selectorOf(names.retained, matchers, REAL_TOPICS);
}

/** What the JMX exporter leaves in Prometheus: running counters by broker and topic, and the size of each replica. */
export class JmxSeries implements ClusterSeries {
  readonly required: string[];
  readonly anySeries: string;
  readonly #prometheus: Prometheus;
  readonly #names: JmxMetricNames;
  readonly #matchers: string | undefined;
  readonly #brokerCount: number | undefined;

  constructor(prometheus: Prometheus, names: JmxMetricNames, matchers: string | undefined, brokerCount?: number) {
    this.#prometheus = prometheus;
    this.#names = names;
    this.#matchers = matchers;
    this.#brokerCount = brokerCount;
    this.required = [names.produced, names.sent];
    this.anySeries = selectorOf('', anyOfNames([names.retained, ...this.required]), matchers);
  }

  async usage(span: Span): Promise<SpanUsage | undefined> {
    const scraping = await this.#scraping(span);
    if (!scraping) return undefined;
    const sizes = `last_over_time(${window(logSizesOf(this.#names, this.#matchers), STEP_MS)}) >= 0`;
    const meanOf = async (bytes: string): Promise<Amounts> => {
      const byteSteps = await totalsBy(this.#prometheus, 'topic', span, (piece) =>
        sumOfSteps(`sum by (topic) (${bytes})`, piece, STEP_MS),
      );
      return dividedBy(byteSteps, scraping.steps);
    };
    const [produced, sent, retained, disk] = await Promise.all([
      this.#increase(this.#names.produced, span, scraping),
      this.#increase(this.#names.sent, span, scraping),
      meanOf(`max by (topic, partition) (${sizes})`),
      meanOf(`max by (topic, partition, instance) (${sizes})`),
    ]);
    return { sampledMs: scraping.sampledMs, amounts: { produced, sent, retained, disk } };
  }

  async activity(span: Span): ReturnType<ClusterSeries['activity']> {
    const scraping = await this.#scraping(span);
    const sent = scraping ? await this.#increase(this.#names.sent, span, scraping) : new Map();
    return { sampledMs: scraping?.sampledMs ?? 0, sent, records: undefined };
  }

  async #scraping(span: Span): Promise<Scraping | undefined> {
    for (const witness of [logSizesOf(this.#names, this.#matchers), selectorOf(this.#names.produced, this.#matchers)]) {
      const brokers = `count(group by (instance) (last_over_time(${window(witness, STEP_MS)})))`;
      const found = await inPieces(span, (piece) => this.#prometheus.range(brokers, piece, STEP_MS));
      const counts = found.flatMap(({ points }) => points.map(({ value }) => value));
      if (counts.length === 0) continue;
      await refuseMixedClusters(this.#prometheus, witness, span, this.#brokerCount);
      // Not the very highest count, since a restarted pod is two instances for a step.
      const usual = counts.toSorted((a, b) => b - a)[Math.floor(counts.length / 10)] ?? 1;
      return { steps: counts.length, sampledMs: sumOf(counts, (count) => Math.min(1, count / usual)) * STEP_MS };
    }
    return undefined;
  }

  /**
   * The span as one step is exact and cheap while no counter is reset. Minute by minute, resets are seen, but what
   * moved during a long gap in the scraping is not. Both can only fall short, so the larger is taken.
   */
  async #increase(metric: string, span: Span, { sampledMs }: Scraping): Promise<Amounts> {
    const length = span.until - span.from;
    const everySeries = selectorOf(metric, this.#matchers);
    const sizes = logSizesOf(this.#names, this.#matchers);
    const [whole, resets] = await Promise.all([
      totalsBy(this.#prometheus, 'topic', span, ({ from, until }) => this.#gain(metric, until - from, DAY_MS, sizes)),
      this.#prometheus.instant(`sum(resets(${window(everySeries, length + STEP_MS)})) > 0`, span.until),
    ]);
    if (resets.length === 0 && sampledMs >= length - STEP_MS && length > HOUR_MS) return whole;
    const eachMinute = this.#gain(metric, MINUTE_MS, HOUR_MS, selectorOf('up', this.#matchers));
    const stepwise = await totalsBy(this.#prometheus, 'topic', span, (piece) =>
      sumOfSteps(eachMinute, piece, MINUTE_MS),
    );
    for (const [topic, bytes] of stepwise) whole.set(topic, Math.max(bytes, whole.get(topic) ?? 0));
    return whole;
  }

  /**
   * What each topic's counters gained in one step. `increase` will not do: it extrapolates, and Kafka creates a topic's
   * counter with its first bytes already in it, which `increase` never sees.
   */
  #gain(metric: string, stepMs: number, lookBackMs: number, signOfLife: string): string {
    const counter = selectorOf(metric, this.#matchers, REAL_TOPICS);
    const atStart = (selector: string): string => `${selector} offset ${stepMs + 1}ms`;
    const last = `last_over_time(${window(counter, stepMs)})`;
    const lowest = `min_over_time(${window(counter, stepMs)})`;
    const earlier = `last_over_time(${window(counter, lookBackMs, stepMs)})`;
    const everySeries = selectorOf(metric, this.#matchers);
    const samplesOf = (selector: string): string => `count_over_time(${window(selector, stepMs)})`;
    const watched = `group without (topic, partition) (${atStart(everySeries)} or ${atStart(signOfLife)} > 0)`;
    const mostSamples = `max without (topic) (${samplesOf(everySeries)})`;
    const cases = {
      appeared: `(${last} unless ${atStart(counter)}) and ignoring (topic, partition) ${watched}`,
      wasReset: `${last} and ${lowest} < ${earlier}`,
      wentOn: `${last} - ${earlier}`,
      appearedSinceTheFirstScrape: `${last} and ${counter} offset 1ms and ${samplesOf(counter)} < ignoring (topic) group_left ${mostSamples}`,
      // What it held when the scraping began may be months old.
      firstScraped: `${last} - ${lowest}`,
    };
    const gain = Object.values(cases).map((expression) => `(${expression})`);
    return `sum by (topic) (max by (topic, instance) ((${gain.join(' or ')}) >= 0))`;
  }
}
