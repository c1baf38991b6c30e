import { groupBy, sumOf } from '../../model/collections.ts';
import { MINUTE_MS } from '../../model/time.ts';
import { type Amounts, addAmount } from '../../model/usage.ts';
import { formatBytes } from '../../text/format.ts';
import type { Prometheus, Span } from './client.ts';
import { cutAtRestarts, readGains } from './counter-gains.ts';
import { refuseMixedClusters } from './jmx-identity.ts';
import type { BrokerSeries, JmxNames } from './jmx-names.ts';
import {
  amountsBy,
  type ClusterSeries,
  dividedBy,
  inPieces,
  type SpanActivity,
  type SpanUsage,
  STEP_MS,
  selectorOf,
  sumOfSteps,
  totalsBy,
  window,
  withGrowth,
} from './spans.ts';
import type { TopicLabels } from './topic-labels.ts';

/** A mean size needs no finer look, where the scraping had no holes. */
const SIZE_STEP_MS = 30 * MINUTE_MS;
/** A scrape reads the counters one after the other, and one that is removed takes its last seconds along. */
const SLACK = { share: 0.01, ms: 2 * MINUTE_MS };

export type FoundNames = JmxNames & Record<'produced' | 'sent', BrokerSeries>;

interface Scraping {
  /** The steps in which any broker was scraped. */
  steps: number;
  /** Less where only some of the brokers were. */
  sampledMs: number;
  brokerCount: number;
  hasTotals: boolean;
  watchedSince: Map<string, number>;
}

interface Flow {
  byTopic: Amounts;
  /** False where there are no totals to compare with. */
  compared: boolean;
  unexplained: string | undefined;
}

/** What the JMX exporter leaves in Prometheus: running counters by broker and topic, and the size of each replica. */
export class JmxSeries implements ClusterSeries {
  readonly anySeries: string[];
  readonly names: FoundNames;
  readonly labels: TopicLabels;
  readonly #prometheus: Prometheus;
  readonly #brokerCount: number | undefined;

  constructor(prometheus: Prometheus, names: FoundNames, labels: TopicLabels, brokerCount?: number) {
    this.#prometheus = prometheus;
    this.names = names;
    this.labels = labels;
    this.#brokerCount = brokerCount;
    this.anySeries = [names.produced.ofBrokers, names.produced.ofTopics, names.retained?.ofTopics ?? []]
      .flat()
      .map((matchers) => selectorOf('', matchers));
  }

  async usage(span: Span): Promise<SpanUsage | undefined> {
    const scraping = await this.#scraping(span);
    if (!scraping) return undefined;
    const { retained: logs, remote: tiered } = this.names;
    const [produced, sent, local, disk, remote, growth] = await Promise.all([
      this.#flow(this.names.produced, 'written', span, scraping),
      this.#flow(this.names.sent, 'read', span, scraping),
      this.#meanSize(logs, 'topic, partition', span, scraping),
      this.#meanSize(logs, 'topic, partition, instance', span, scraping),
      this.#meanSize(tiered, 'topic, instance', span, scraping),
      this.#growth(span),
    ]);
    const named = (amounts: Amounts): Amounts => this.labels.byTopic(amounts, local);
    const retained = named(local);
    for (const [topic, bytes] of named(remote)) addAmount(retained, topic, bytes);
    return {
      sampledMs: scraping.sampledMs,
      amounts: {
        produced: withGrowth(named(produced.byTopic), named(growth)),
        sent: named(sent.byTopic),
        retained,
        disk: named(disk),
        remote: named(remote),
      },
      unexplained: produced.unexplained ?? sent.unexplained,
      unverified: !produced.compared || !sent.compared || scraping.brokerCount < (this.#brokerCount ?? 0),
    };
  }

  async activity(span: Span): Promise<SpanActivity> {
    const scraping = await this.#scraping(span);
    if (!scraping) return { sampledMs: 0, sent: new Map(), records: undefined };
    const { byTopic, unexplained } = await this.#flow(this.names.sent, 'read', span, scraping);
    return { sampledMs: scraping.sampledMs, sent: this.labels.byTopic(byTopic), records: undefined, unexplained };
  }

  async remoteSizes(now: number): Promise<Amounts> {
    if (!this.names.remote) return new Map();
    const query = `sum by (topic) (max by (topic, instance) (${selectorOf('', this.names.remote.ofTopics)} >= 0))`;
    return this.labels.byTopic(amountsBy('topic', await this.#prometheus.instant(query, now)));
  }

  async #scraping(span: Span): Promise<Scraping | undefined> {
    const { produced, retained } = this.names;
    for (const matchers of [produced.ofBrokers, retained?.ofTopics, produced.ofTopics]) {
      if (matchers === undefined) continue;
      const witness = selectorOf('', matchers);
      const scraped = `group by (instance) (last_over_time(${window(witness, STEP_MS)}))`;
      // The step before shows which brokers were already being watched.
      const found = await inPieces({ ...span, from: span.from - STEP_MS }, (piece) =>
        this.#prometheus.range(scraped, piece, STEP_MS),
      );
      const steps = found.flatMap(({ points }) => points.filter(({ at }) => at > span.from));
      const counts = [...groupBy(steps, ({ at }) => at).values()].map((brokers) => brokers.length);
      if (counts.length === 0) continue;
      await refuseMixedClusters(this.#prometheus, witness, span, this.#brokerCount);
      // Not the very highest count, since a restarted pod is two instances for a step.
      const usual = counts.toSorted((a, b) => b - a)[Math.floor(counts.length / 10)] ?? 1;
      return {
        steps: counts.length,
        sampledMs: sumOf(counts, (count) => Math.min(1, count / usual)) * STEP_MS,
        brokerCount: usual,
        hasTotals: matchers === produced.ofBrokers,
        watchedSince: new Map(
          found.toReversed().map(({ labels, points }) => [labels.instance ?? '', (points[0]?.at ?? span.until) - 1]),
        ),
      };
    }
    return undefined;
  }

  /** The topics' bytes, and whether they add up to what the brokers counted in all. */
  async #flow(series: BrokerSeries, verb: string, span: Span, scraping: Scraping): Promise<Flow> {
    const { hasTotals, watchedSince, sampledMs } = scraping;
    const spans = hasTotals ? await cutAtRestarts(this.#prometheus, series.ofBrokers, span) : [span];
    const gainsOf = (matchers: string, totals: string | undefined): Promise<Amounts> =>
      readGains(this.#prometheus, { matchers, totals, watchedSince }, spans);
    const total = hasTotals ? (await gainsOf(series.ofBrokers, series.ofBrokers)).get('') : undefined;
    const byTopic = await gainsOf(series.ofTopics, total === undefined ? undefined : series.ofBrokers);
    const explained = sumOf(byTopic.values(), (bytes) => bytes);
    const slack = Math.max(SLACK.share, SLACK.ms / sampledMs);
    const unexplained =
      total !== undefined && explained < total * (1 - slack)
        ? `the brokers counted ${formatBytes(total)} ${verb}, and the series by topic explain ${formatBytes(explained)} of it`
        : undefined;
    return { byTopic, compared: total !== undefined, unexplained };
  }

  /** The largest series of each set that shares these labels counts. */
  async #meanSize(series: BrokerSeries | undefined, labels: string, span: Span, { steps }: Scraping): Promise<Amounts> {
    if (!series) return new Map();
    const length = span.until - span.from;
    const coarse = steps * STEP_MS === length && span.from % SIZE_STEP_MS === 0 && length % SIZE_STEP_MS === 0;
    const stepMs = coarse ? SIZE_STEP_MS : STEP_MS;
    const sizes = `last_over_time(${window(selectorOf('', series.ofTopics), STEP_MS)}) >= 0`;
    const sums = await totalsBy(
      this.#prometheus,
      'topic',
      span,
      (piece) => `sum by (topic) (${sumOfSteps(`max by (${labels}) (${sizes})`, piece, stepMs)})`,
      stepMs,
    );
    return dividedBy(sums, (steps * STEP_MS) / stepMs);
  }

  /** How much larger the logs ended than they began. Every replica must have grown, since one alone may be catching up. */
  async #growth({ from, until }: Span): Promise<Amounts> {
    if (!this.names.retained) return new Map();
    const logs = selectorOf('', this.names.retained.ofTopics);
    const sizes = (backMs: number): string => `last_over_time(${window(logs, STEP_MS, backMs)})`;
    const query = `sum by (topic) (min by (topic, partition) (${sizes(0)} - ${sizes(until - from)}) > 0)`;
    return amountsBy('topic', await this.#prometheus.instant(query, until));
  }
}
