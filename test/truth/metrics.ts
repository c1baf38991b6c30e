/** What a metrics service shows of an estate, and the days that a workspace keeps of it. */

import { type Evidence, measured } from '../../src/model/evidence.ts';
import type { FetchRates } from '../../src/model/fetch-rates.ts';
import type { GroupSnapshot, TopicSnapshot } from '../../src/model/snapshot.ts';
import { DAY_MS, dayOf, HOUR_MS, MINUTE_MS } from '../../src/model/time.ts';
import { joinParts, type UsageDay, type UsageSource, usageDayOf } from '../../src/model/usage.ts';
import { ABSENT, DOWN } from './brokers.ts';
import { bytesOf, CYCLE_DAYS, type Estate, FIRST_DAY, keptAt, type RealTopic } from './estate.ts';
import type { Scan, Span } from './faults.ts';

const LATENCY_MS = 3 * MINUTE_MS;

/** How long each keeps its samples, and when it took its first. */
const SERVICES = {
  'Metrics API': { keptMs: 7 * DAY_MS, since: 0 },
  'new Prometheus': { keptMs: 15 * DAY_MS, since: FIRST_DAY - 2.5 * DAY_MS },
  'long Prometheus': { keptMs: 400 * DAY_MS, since: FIRST_DAY - 120 * DAY_MS },
};

export type MetricsService = keyof typeof SERVICES;

export type MetricsView = Pick<TopicSnapshot, 'usageSource' | 'usageDays' | 'fetchRates' | 'clockLagMs'> &
  Pick<GroupSnapshot, 'recentTraffic'>;

export const NO_METRICS: MetricsView = { usageSource: ABSENT, usageDays: [], recentTraffic: ABSENT };

export class Metrics {
  readonly #estate: Estate;
  readonly #service: MetricsService;
  readonly #source: UsageSource;
  readonly #hole: Span;
  readonly #stored = new Map<number, UsageDay>();

  constructor(estate: Estate, service: MetricsService, hole: Span = { from: 0, to: 0 }) {
    this.#estate = estate;
    this.#service = service;
    this.#source = service === 'Metrics API' ? 'metrics_api' : estate.isCloud ? 'prometheus' : 'jmx';
    this.#hole = hole;
  }

  /** Fetches and stores the days that are not yet whole. */
  sync(scan: Scan): void {
    if (scan.troubles.has('metrics down')) return;
    for (const start of recentDays(scan)) {
      const earlier = this.#stored.get(start);
      if (earlier?.complete) continue;
      const fresh = this.#day(start, this.#sampled({ from: start, to: start + DAY_MS }, scan));
      if (!fresh) continue;
      if (earlier?.part === 'start' && fresh.part === 'end') this.#stored.set(start, joinParts(earlier, fresh));
      else if (fresh.coverage >= (earlier?.coverage ?? 0)) this.#stored.set(start, fresh);
    }
  }

  view(scan: Scan): MetricsView {
    const usageDays = recentDays(scan).flatMap((start) => this.#stored.get(start) ?? []);
    const isCurrent = usageDays.some(({ day }) => day >= dayOf(scan.at - HOUR_MS));
    if (scan.troubles.has('metrics down') || !isCurrent) return { usageSource: DOWN, usageDays, recentTraffic: DOWN };
    const lastHour = this.#sampled({ from: scan.at - HOUR_MS, to: scan.at }, scan);
    const activity = this.#estate.topics.map(({ name, reads, writes }) => {
      const receivedRecords = this.#booked(writes, lastHour).reduce((sum, { records }) => sum + records, 0);
      return [name, { sentBytes: bytesOf(this.#booked(reads, lastHour)), receivedRecords }] as const;
    });
    return {
      usageSource: measured(this.#source),
      usageDays,
      // Each reply has a Date header.
      clockLagMs: scan.realTime - scan.at,
      recentTraffic: this.#sampledMs(lastHour) >= 0.9 * HOUR_MS ? measured(new Map(activity)) : DOWN,
      fetchRates: this.#source === 'jmx' ? this.#fetchRates(scan) : undefined,
    };
  }

  /** A query ends where our clock says that now is, and the service answers by its own. */
  #sampled({ from, to }: Span, { at, realTime }: Scan): Span {
    const { keptMs, since } = SERVICES[this.#service];
    return { from: Math.max(from, since, realTime - keptMs), to: Math.min(to, at, realTime - LATENCY_MS) };
  }

  #sampledMs({ from, to }: Span): number {
    return to - from - Math.max(0, Math.min(to, this.#hole.to) - Math.max(from, this.#hole.from));
  }

  /** A broker's counter goes on counting in a hole, and shows the sum after it. The cloud's figures for a hole are lost. */
  #booked<T extends { at: number }>(events: T[], { from, to }: Span): T[] {
    const hole = this.#hole;
    return events.filter(({ at }) => {
      const bookedAt = at < hole.from || at >= hole.to ? at : this.#source === 'jmx' ? hole.to : Number.NaN;
      return bookedAt >= from && bookedAt < to;
    });
  }

  #day(start: number, span: Span): UsageDay | undefined {
    const coverage = this.#sampledMs(span) / DAY_MS;
    if (coverage <= 0) return undefined;
    const topics = this.#estate.topics.filter(({ createdAt }) => createdAt < span.to);
    const sparse = (some: RealTopic[], bytes: (topic: RealTopic) => number): Map<string, number> =>
      new Map(some.map((topic) => [topic.name, bytes(topic)] as const).filter(([, amount]) => amount > 0));
    const written = ({ writes }: RealTopic): number => bytesOf(this.#booked(writes, span));
    const isMirror = ({ link }: RealTopic): boolean => link === 'mirror';
    const part = span.to < start + DAY_MS ? 'start' : span.from > start ? 'end' : undefined;
    return usageDayOf(
      { clusterId: 'cluster', day: dayOf(start), source: this.#source, complete: !part, part, coverage },
      {
        produced: sparse(
          topics.filter((topic) => !isMirror(topic)),
          written,
        ),
        mirrored: sparse(topics.filter(isMirror), written),
        sent: sparse(topics, ({ reads }) => bytesOf(this.#booked(reads, span))),
        retained: new Map(topics.map((topic) => [topic.name, bytesOf(keptAt(topic, (span.from + span.to) / 2))])),
      },
    );
  }

  /** Each of two followers fetches twice a second, and so does a reader that waits. */
  #fetchRates(scan: Scan): Evidence<FetchRates> {
    if (scan.troubles.has('protocol down')) return DOWN;
    const { topics, groups } = this.#estate;
    const rates = topics.map((topic) => {
      const isJoined = groups.some((group) => group.topic === topic && group.joinedUntil > scan.realTime);
      const isAwaited = isJoined || topic.waits === true;
      const hadClient = isAwaited || topic.reads.some(({ at }) => at <= scan.realTime);
      return [topic.name, { perSecond: isAwaited ? 6 : 4, hadClient, sentBytes: false }] as const;
    });
    return measured({ windows: [new Map(rates)], links: new Map(topics.map(({ name }) => [name, ['1 2', '1 3']])) });
  }
}

function recentDays({ at }: Scan): number[] {
  const today = Math.floor(at / DAY_MS);
  return Array.from({ length: CYCLE_DAYS + 3 }, (_, index) => (today - CYCLE_DAYS - 2 + index) * DAY_MS);
}
