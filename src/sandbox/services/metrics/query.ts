import { z } from 'zod';
import type { Call } from '../../http/service.ts';
import { DAY, floorTo, HOUR, MINUTE, type Span } from '../../state/clock.ts';

export type Filter =
  | { op: 'EQ' | 'GT' | 'GTE'; field: string; value: string | number }
  | { op: 'AND' | 'OR'; filters: Filter[] }
  | { op: 'NOT'; filter: Filter };

export type Condition = Extract<Filter, { field: string }>;

const Filter: z.ZodType<Filter> = z.lazy(() =>
  z.discriminatedUnion('op', [
    z.object({ op: z.enum(['EQ', 'GT', 'GTE']), field: z.string(), value: z.union([z.string(), z.int()]) }),
    z.object({ op: z.enum(['AND', 'OR']), filters: z.array(Filter).min(1) }),
    z.object({ op: z.literal('NOT'), filter: Filter }),
  ]),
);

export const Query = z.object({
  aggregations: z.tuple([z.object({ metric: z.string(), agg: z.enum(['SUM', 'MIN', 'MAX']).default('SUM') })]),
  filter: Filter,
  group_by: z.array(z.string()).default([]),
  granularity: z.enum(['PT1M', 'PT5M', 'PT15M', 'PT30M', 'PT1H', 'PT4H', 'PT6H', 'PT12H', 'P1D', 'ALL']),
  intervals: z.array(z.string()).min(1),
  order_by: z.array(z.object({ order: z.enum(['ASCENDING', 'DESCENDING']).optional() })).optional(),
  limit: z.int().min(1).max(1000).optional(),
  format: z.enum(['FLAT', 'GROUPED']).default('FLAT'),
});

export type Query = z.infer<typeof Query>;

export function conditionsOf(filter: Filter): Condition[] {
  if ('field' in filter) return [filter];
  return filter.op === 'NOT' ? conditionsOf(filter.filter) : filter.filters.flatMap(conditionsOf);
}

export function passes(filter: Filter, labels: Record<string, string>): boolean {
  if (filter.op === 'NOT') return !passes(filter.filter, labels);
  if (!('field' in filter)) {
    const holds = (part: Filter): boolean => passes(part, labels);
    return filter.op === 'AND' ? filter.filters.every(holds) : filter.filters.some(holds);
  }
  const actual = labels[filter.field];
  const value = String(filter.value);
  if (actual === undefined) return false;
  return actual === value ? filter.op !== 'GT' : filter.op !== 'EQ' && actual > value;
}

const LONGEST_INTERVAL: Partial<Record<Query['granularity'], number>> = {
  PT1M: 6 * HOUR,
  PT5M: DAY,
  PT15M: 4 * DAY,
  PT30M: 7 * DAY,
};

/** NaN unless it is an ISO 8601 duration in days, hours and minutes. */
function durationMs(text: string): number {
  const match = /^P(?=.)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?)?$/.exec(text);
  if (!match) return Number.NaN;
  const [, days = 0, hours = 0, minutes = 0] = match;
  return Number(days) * DAY + Number(hours) * HOUR + Number(minutes) * MINUTE;
}

const UNITS: Record<string, number> = { m: MINUTE, h: HOUR, d: DAY };

/** NaN unless it is a timestamp with a zone, or of the form `now-2h|h`. */
function instant(text: string, now: number): number {
  const relative = /^now(?:([+-]\d+)([mhd]))?(?:\|([mhd]))?$/.exec(text);
  if (!relative) return /T.*(Z|[+-]\d\d:\d\d)$/.test(text) ? Date.parse(text) : Number.NaN;
  const [, count = 0, unit = '', rounding = ''] = relative;
  return floorTo(now + Number(count) * (UNITS[unit] ?? 0), UNITS[rounding] ?? 1);
}

export function parseInterval(call: Call, text: string, granularity: Query['granularity']): Span {
  const [start = '', end = ''] = text.split('/');
  const from = start.startsWith('P') ? instant(end, call.now) - durationMs(start) : instant(start, call.now);
  const until = end.startsWith('P') ? from + durationMs(end) : instant(end, call.now);
  if (!(from < until)) throw call.refuse(400, `Invalid interval '${text}'`);
  if (until - from > (LONGEST_INTERVAL[granularity] ?? Infinity)) {
    throw call.refuse(400, `The interval '${text}' is too long for granularity ${granularity}`);
  }
  return { from, until };
}

/** The length of one bucket. `ALL` has none. */
export function stepOf(granularity: Query['granularity']): number | undefined {
  return granularity === 'ALL' ? undefined : durationMs(granularity);
}
