import { type Load, LoadBuilder, RATES, type Rate } from '../../model/load.ts';
import { DAY_MS, dayOf, daysBetween, HOUR_MS, startOfDay } from '../../model/time.ts';
import type { Prometheus, RangeSeries, Span } from './client.ts';
import { readPeaks } from './confluent-peaks.ts';
import { PRINCIPAL } from './confluent-scraping.ts';
import type { ConfluentMetric, ConfluentSeries } from './confluent-series.ts';
import { sinceFirstSeries } from './spans.ts';

const METRICS: Record<Rate, ConfluentMetric> = {
  ingress: 'request',
  egress: 'response',
  requests: 'requests',
  connections: 'connections',
};

interface DayOfLoad {
  span: Span;
  /** By the start of each hour. */
  sampledMinutes: Map<number, number>;
  /** The sum of each hour's minutes, by principal. */
  sums: [Rate, RangeSeries[]][];
}

/** Each principal's load in the whole hours of a span, reduced on the server one day at a time. */
export async function readLoad(prometheus: Prometheus, series: ConfluentSeries, span: Span): Promise<Load | undefined> {
  if (!series.has('request') || !series.has('response')) return undefined;
  const wanted = await sinceFirstSeries(
    prometheus,
    series.anySeries,
    daysBetween(dayOf(span.from), dayOf(span.until - 1)),
  );
  const read = await Promise.all(
    wanted.map(startOfDay).map((start) => {
      const day = { from: Math.max(start, span.from), until: Math.min(start + DAY_MS, span.until) };
      return readDay(series, day);
    }),
  );
  // Series by principal may have been added to the scrape later than those by topic.
  const days = read.filter((day): day is DayOfLoad => day?.sums.some(([, found]) => found.length > 0) === true);
  const builder = new LoadBuilder(days.flatMap(({ sampledMinutes }) => [...sampledMinutes.keys()]));
  for (const day of days) addDay(builder, day);
  const notePeaks = async (peak: 'peakIngress' | 'peakEgress', metric: ConfluentMetric): Promise<void> => {
    const peaks = await readPeaks(
      prometheus,
      series,
      metric,
      days.map((day) => day.span),
    );
    for (const [principal, bytes] of peaks) builder.notePeak(principal, peak, bytes / 60);
  };
  await Promise.all([notePeaks('peakIngress', 'request'), notePeaks('peakEgress', 'response')]);
  const unmeasured = RATES.filter((rate) => !series.has(METRICS[rate]));
  return builder.build({ source: 'prometheus', peakMinutes: 1, unmeasured });
}

function addDay(builder: LoadBuilder, { sampledMinutes, sums }: DayOfLoad): void {
  for (const [rate, found] of sums) {
    for (const { labels, points } of found) {
      for (const { at, value } of points) {
        const mean = value / (sampledMinutes.get(at - HOUR_MS) ?? 60) / (rate === 'connections' ? 1 : 60);
        builder.add(labels[PRINCIPAL] ?? '', rate, at - HOUR_MS, mean);
      }
    }
  }
}

async function readDay(series: ConfluentSeries, span: Span): Promise<DayOfLoad | undefined> {
  const scraping = await series.hourlyScraping(span);
  if (!scraping) return undefined;
  const sums = await Promise.all(
    RATES.filter((rate) => series.has(METRICS[rate])).map(
      async (rate): Promise<[Rate, RangeSeries[]]> => [rate, await series.hourlySums(METRICS[rate], scraping)],
    ),
  );
  const sampledMinutes = new Map<number, number>();
  for (const minute of scraping.minutes) {
    const hour = minute - (minute % HOUR_MS);
    sampledMinutes.set(hour, (sampledMinutes.get(hour) ?? 0) + 1);
  }
  return { span, sampledMinutes, sums };
}
