import { type Load, LoadBuilder, type Rate } from '../../model/load.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../model/time.ts';
import type { HttpReader } from '../http/reader.ts';
import type { MetricResult } from './metrics.ts';
import { type KafkaMetricScope, PRINCIPAL, queryKafkaMetric, unlessUnknown } from './metrics-usage.ts';

const SECONDS_PER_HOUR = 3600;
/** The most points that the peaks of one metric may take, where a coarser granularity exists. */
const PEAK_POINT_BUDGET = 250_000;

/** The service's fine granularities, with the longest interval that each allows. */
const FINE = [
  { granularity: 'PT1M', minutes: 1, longestMs: 6 * HOUR_MS },
  { granularity: 'PT5M', minutes: 5, longestMs: DAY_MS },
  { granularity: 'PT15M', minutes: 15, longestMs: 4 * DAY_MS },
] as const;

type Fine = (typeof FINE)[number];

/** The whole hours of the scope. Undefined where the service covers none of them. */
export async function readLoad(api: HttpReader, scope: KafkaMetricScope): Promise<Load | undefined> {
  const hourly = (name: string): Promise<MetricResult> => queryKafkaMetric(api, scope, name, 'PT1H', PRINCIPAL);
  const [partitions, ingress, egress, requests, connections, names] = await Promise.all([
    queryKafkaMetric(api, scope, 'partition_count', 'PT1H'),
    hourly('request_bytes'),
    hourly('response_bytes'),
    hourly('request_count'),
    hourly('active_connection_count'),
    unlessUnknown(queryKafkaMetric(api, scope, 'request_bytes', 'P1D', PRINCIPAL, 'metric.principal_name')),
  ]);
  const from = Math.max(...[partitions, ingress, egress, requests, connections].map((result) => result.from));
  const hours = [partitions, ingress].flatMap(({ series }) =>
    series.flatMap(({ points }) => points.map(({ at }) => at)),
  );
  const builder = new LoadBuilder(hours.filter((hour) => hour >= from && hour < ingress.until));
  const add = (rate: Rate, { series }: MetricResult, seconds: number): void => {
    for (const { labels, points } of series) {
      for (const { at, value } of points) builder.add(labels[0] ?? '', rate, at, value / seconds);
    }
  };
  add('ingress', ingress, SECONDS_PER_HOUR);
  add('egress', egress, SECONDS_PER_HOUR);
  add('requests', requests, SECONDS_PER_HOUR);
  add('connections', connections, 1);
  for (const [id, name] of latestNames(names)) builder.principal(id).name = name;

  const span = {
    ...scope,
    from: hours.reduce((first, hour) => Math.min(first, hour), ingress.until),
    until: ingress.until,
  };
  const minutes = ((span.until - span.from) / MINUTE_MS) * Math.max(ingress.series.length, egress.series.length);
  const fine = FINE.find((candidate) => minutes / candidate.minutes <= PEAK_POINT_BUDGET) ?? FINE[2];
  await Promise.all([
    readPeaks(api, span, 'request_bytes', fine, (id, peak) => builder.notePeak(id, 'peakIngress', peak)),
    readPeaks(api, span, 'response_bytes', fine, (id, peak) => builder.notePeak(id, 'peakEgress', peak)),
  ]);
  return builder.build({ source: 'metrics_api', peakMinutes: fine.minutes, unmeasured: [] });
}

/** The latest count. Only a Dedicated cluster has one. */
export async function readCkuCount(api: HttpReader, scope: KafkaMetricScope): Promise<number | undefined> {
  const result = await unlessUnknown(queryKafkaMetric(api, scope, 'dedicated_cku_count', 'PT1H'));
  const [latest] = (result?.series[0]?.points ?? []).toSorted((a, b) => b.at - a.at);
  return latest && latest.value > 0 ? Math.round(latest.value) : undefined;
}

/** `MAX` combines series and not times, so a peak takes every fine bucket. */
async function readPeaks(
  api: HttpReader,
  scope: KafkaMetricScope & { until: number },
  metric: string,
  { granularity, minutes, longestMs }: Fine,
  note: (principal: string, bytesPerSecond: number) => void,
): Promise<void> {
  const pieces = Array.from({ length: Math.ceil((scope.until - scope.from) / longestMs) }, async (_, index) => {
    const from = scope.from + index * longestMs;
    const piece = { ...scope, from, until: Math.min(from + longestMs, scope.until) };
    for (const { labels, points } of (await queryKafkaMetric(api, piece, metric, granularity, PRINCIPAL)).series) {
      note(labels[0] ?? '', points.reduce((most, { value }) => Math.max(most, value), 0) / (minutes * 60));
    }
  });
  await Promise.all(pieces);
}

/** An account that was renamed has a series under each name. */
function latestNames(result: MetricResult | undefined): Map<string, string> {
  const named = (result?.series ?? []).map(({ labels: [id = '', name = ''], points }) => ({
    id,
    name,
    lastAt: Math.max(...points.map(({ at }) => at)),
  }));
  const oldestFirst = named.filter(({ name }) => name !== '').sort((a, b) => a.lastAt - b.lastAt);
  return new Map(oldestFirst.map(({ id, name }) => [id, name]));
}
