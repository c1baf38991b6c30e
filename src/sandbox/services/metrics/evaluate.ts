import type { Call } from '../../http/service.ts';
import { DAY, floorTo, MINUTE, overlap, type Span, timestamp } from '../../state/clock.ts';
import { parseInterval, type Query, stepOf } from './query.ts';
import type { Series } from './series.ts';

/** Data shows this long after the minute that it describes. */
const LATENCY = 3 * MINUTE;

/** The part of a bucket for which there is data. */
export interface Bucket extends Span {
  timestamp: string;
}

export interface SeriesGroup {
  labels: Record<string, string | undefined>;
  series: Series[];
}

export function bucketsOf(call: Call, query: Query, retentionDays: number): Bucket[] {
  const step = stepOf(query.granularity);
  const kept = { from: floorTo(call.now - retentionDays * DAY, MINUTE), until: floorTo(call.now - LATENCY, MINUTE) };
  return query.intervals.flatMap((text) => {
    const asked = parseInterval(call, text, query.granularity);
    if (asked.from < kept.from && call.quirks.expiredMetrics === 'refused') {
      throw call.refuse(400, `The interval '${text}' starts before the ${retentionDays}-day retention period`);
    }
    const available = overlap(asked, kept);
    if (!available) return [];
    if (step === undefined) return [{ ...available, timestamp: timestamp(asked.from) }];
    const buckets: Bucket[] = [];
    for (let from = floorTo(available.from, step); from < available.until; from += step) {
      const part = overlap({ from, until: from + step }, call.quirks.partialBuckets === 'whole' ? kept : available);
      if (part) buckets.push({ ...part, timestamp: timestamp(from) });
    }
    return buckets;
  });
}

export function groupSeries(series: Series[], groupBy: string[]): SeriesGroup[] {
  const groups = new Map<string, SeriesGroup>();
  for (const one of series) {
    const key = groupBy.map((label) => one.labels[label]).join('\n');
    const group = groups.get(key);
    if (group) group.series.push(one);
    else
      groups.set(key, {
        labels: Object.fromEntries(groupBy.map((label) => [label, one.labels[label]])),
        series: [one],
      });
  }
  return [...groups.values()];
}

const COMBINE = { SUM: (first: number, second: number) => first + second, MIN: Math.min, MAX: Math.max };

/**
 * The group's value in each bucket, or NaN where it has no point. `agg` combines the series of the group. Over time,
 * each series has already been summed or averaged.
 */
export function valuesOf(
  group: SeriesGroup,
  buckets: Bucket[],
  agg: keyof typeof COMBINE,
  keepZeros: boolean,
): number[] {
  const combine = COMBINE[agg];
  return buckets.map((bucket) => {
    let value = Number.NaN;
    for (const { alive, valueIn } of group.series) {
      const from = Math.max(alive.from, bucket.from);
      const until = Math.min(alive.until, bucket.until);
      const own = from < until ? valueIn(from, until) : undefined;
      if (own === undefined || (own === 0 && !keepZeros)) continue;
      value = Number.isNaN(value) ? own : combine(value, own);
    }
    return value;
  });
}
