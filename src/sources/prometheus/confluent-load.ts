import { type Load, LoadBuilder, RATES, type Rate } from '../../model/load.ts';
import { DAY_MS, dayOf, daysBetween, HOUR_MS, MINUTE_MS, startOfDay } from '../../model/time.ts';
import type { Prometheus, RangeSeries, Sample, Span } from './client.ts';
import type { ConfluentMetric, ConfluentSeries } from './confluent-series.ts';
import { inPieces, overSteps, sinceFirstSeries, window } from './spans.ts';

const PRINCIPAL = 'principal_id';
const METRICS: Record<Rate, ConfluentMetric> = {
  ingress: 'request',
  egress: 'response',
  requests: 'requests',
  connections: 'connections',
};

interface DayOfLoad {
  /** By the start of each hour. */
  sampledMinutes: Map<number, number>;
  /** The sum of each hour's samples, by principal. */
  sums: [Rate, RangeSeries[]][];
  /** The largest minute, by principal. */
  peaks: ['peakIngress' | 'peakEgress', Sample[]][];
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
      return readDay(prometheus, series, day);
    }),
  );
  // Series by principal may have been added to the scrape later than those by topic.
  const days = read.filter((day): day is DayOfLoad => day?.sums.some(([, found]) => found.length > 0) === true);
  const builder = new LoadBuilder(days.flatMap(({ sampledMinutes }) => [...sampledMinutes.keys()]));
  for (const day of days) addDay(builder, day);
  const unmeasured = RATES.filter((rate) => !series.has(METRICS[rate]));
  return builder.build({ source: 'prometheus', peakMinutes: 1, unmeasured });
}

function addDay(builder: LoadBuilder, { sampledMinutes, sums, peaks }: DayOfLoad): void {
  for (const [rate, found] of sums) {
    for (const { labels, points } of found) {
      for (const { at, value } of points) {
        const mean = value / (sampledMinutes.get(at - HOUR_MS) ?? 60) / (rate === 'connections' ? 1 : 60);
        builder.add(labels[PRINCIPAL] ?? '', rate, at - HOUR_MS, mean);
      }
    }
  }
  for (const [peak, samples] of peaks) {
    for (const { labels, value } of samples) builder.notePeak(labels[PRINCIPAL] ?? '', peak, value / 60);
  }
}

async function readDay(prometheus: Prometheus, series: ConfluentSeries, span: Span): Promise<DayOfLoad | undefined> {
  const scraping = await series.scraping(span);
  if (!scraping) return undefined;
  const hourly = (eachMinute: string): Promise<RangeSeries[]> =>
    inPieces(
      span,
      (piece) => prometheus.range(overSteps('sum', eachMinute, HOUR_MS, MINUTE_MS), piece, HOUR_MS),
      HOUR_MS,
    );
  const peakOf = (metric: ConfluentMetric): Promise<Sample[]> =>
    inPieces(span, ({ from, until }) =>
      prometheus.instant(overSteps('max', series.eachMinute(metric, PRINCIPAL), until - from, MINUTE_MS), until),
    );
  const [minutes, sums, ingress, egress] = await Promise.all([
    hourly(`group(last_over_time(${window(scraping.witness, MINUTE_MS)}))`),
    Promise.all(
      RATES.filter((rate) => series.has(METRICS[rate])).map(
        async (rate): Promise<[Rate, RangeSeries[]]> => [
          rate,
          await hourly(series.eachMinute(METRICS[rate], PRINCIPAL)),
        ],
      ),
    ),
    peakOf('request'),
    peakOf('response'),
  ]);
  return {
    sampledMinutes: new Map(minutes.flatMap(({ points }) => points.map(({ at, value }) => [at - HOUR_MS, value]))),
    sums,
    peaks: [
      ['peakIngress', ingress],
      ['peakEgress', egress],
    ],
  };
}
