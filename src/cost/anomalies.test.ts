import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scoreAnomalies, seedsFrom } from '../../test/support/seeded-bills.ts';
import { sumOf } from '../model/collections.ts';
import { daysBetween } from '../model/time.ts';
import { type ClusterSum, findAnomalies } from './anomalies.ts';
import { type DayState, sameDayMonthsBefore } from './daily-series.ts';

const DOLLAR = 10_000;
const days = daysBetween('2026-03-30', '2026-06-30');
const period = { from: '2026-06-01', to: '2026-06-30' };
type Daily = (day: string) => number;

const isWeekend = (day: string) => new Date(day).getUTCDay() % 6 === 0;
const on =
  (raised: number, usual: number, ...when: string[]): Daily =>
  (day) =>
    when.includes(day) ? raised : usual;
const from =
  (first: string, after: number, before: number): Daily =>
  (day) =>
    day >= first ? after : before;

interface Bill {
  /** Each topic's traffic, at a dollar a unit. */
  topics: Record<string, Daily>;
  /** Split by traffic. */
  capacity?: Daily;
  state?: (day: string) => DayState;
  pending?: string[];
  holed?: string[];
}

function judge({ topics, capacity = () => 0, state = () => 'whole', pending = [], holed = [] }: Bill) {
  const traffic: Daily = (day) => sumOf(Object.values(topics), (of) => of(day));
  const totals = { WRITE: traffic, CAPACITY: capacity };
  const isSplit = (day: string) => state(day) !== 'unknown' && !pending.includes(day);
  const sums = Object.entries(totals).flatMap(([lineType, total]) =>
    days
      .filter((day) => state(day) !== 'unknown')
      .map(
        (day): ClusterSum => ({
          day,
          clusterId: 'c',
          lineType,
          amount: total(day) * DOLLAR,
          ...(isSplit(day) ? { kind: 'topic', method: 'bytes_ratio' } : { kind: 'pending', method: 'PENDING' }),
        }),
      ),
  );
  const lines = Object.entries(topics).flatMap(([name, of]) =>
    Object.entries(totals).map(([lineType, total]) => ({
      kind: 'topic' as const,
      clusterId: 'c',
      name,
      lineType,
      usage: days.map((day) => (isSplit(day) ? of(day) : 0)),
      amounts: days.map((day) =>
        isSplit(day) && of(day) ? Math.round((total(day) * of(day) * DOLLAR) / traffic(day)) : 0,
      ),
    })),
  );
  const holes = holed.map((day) => ({ clusterId: 'c', day }));
  return findAnomalies({ days, billStateOf: (_, day) => state(day), sums, holed: holes, lines }, period);
}

const named = (bill: Bill) =>
  judge(bill).found.map(({ name, lineType, from, to }) => `${name} ${lineType} ${from} ${to}`);
const missing =
  (...when: string[]) =>
  (day: string): DayState =>
    when.includes(day) ? 'unknown' : 'whole';

describe('an anomaly', () => {
  it('gives the days, the line and the dollars of a step', () => {
    expect(judge({ topics: { a: from('2026-06-21', 90, 30) } }).found).toEqual([
      {
        kind: 'topic',
        clusterId: 'c',
        name: 'a',
        lineType: 'WRITE',
        from: '2026-06-21',
        to: '2026-06-30',
        ongoing: true,
        days: 10,
        dailyAmount: 90 * DOLLAR,
        usualDailyAmount: 30 * DOLLAR,
        extra: 600 * DOLLAR,
        provisional: false,
      },
    ]);
  });

  it.each<[string, Bill, string[]]>([
    ['a day that doubles', { topics: { a: on(22, 11, '2026-06-10') } }, ['a WRITE 2026-06-10 2026-06-10']],
    [
      'a Saturday that costs as much as a weekday',
      { topics: { a: (day) => (isWeekend(day) && day !== '2026-06-13' ? 30 : 100) } },
      ['a WRITE 2026-06-13 2026-06-13'],
    ],
    ['an idle topic that wakes', { topics: { a: from('2026-06-29', 50, 0.01) } }, ['a WRITE 2026-06-29 2026-06-30']],
    [
      'a step with a missing day in it, once',
      { topics: { a: from('2026-06-10', 90, 30) }, state: missing('2026-06-12') },
      ['a WRITE 2026-06-10 2026-06-30'],
    ],
    [
      'a spike on top of a step',
      { topics: { a: (day) => from('2026-06-02', 90, 30)(day) * on(3, 1, '2026-06-25')(day), b: () => 900 } },
      ['a WRITE 2026-06-02 2026-06-30', 'a WRITE 2026-06-25 2026-06-25'],
    ],
    [
      'a topic that takes more of the fixed capacity by its own traffic',
      { topics: { a: from('2026-06-20', 3, 1), b: () => 50 }, capacity: () => 1000 },
      ['a CAPACITY 2026-06-20 2026-06-30'],
    ],
    [
      'added capacity, once for the cluster',
      { topics: { a: () => 5, b: () => 5 }, capacity: from('2026-06-20', 400, 200) },
      ['c CAPACITY 2026-06-20 2026-06-30'],
    ],
    [
      'a line that rose while the metrics were down',
      { topics: { a: on(300, 30, '2026-06-10') }, pending: ['2026-06-10'] },
      ['c WRITE 2026-06-10 2026-06-10'],
    ],
  ])('is %s', (_, bill, expected) => {
    expect(named(bill)).toEqual(expected);
  });

  it.each<[string, Bill]>([
    ['a rise to $20 or less', { topics: { a: from('2026-06-10', 20, 2) } }],
    ['a rise by half', { topics: { a: from('2026-06-10', 150, 100) } }],
    ['a fall', { topics: { a: from('2026-06-10', 10, 100) } }],
    ['Monday', { topics: { a: (day) => (isWeekend(day) ? 10 : 100) } }],
    ['steady growth', { topics: { a: (day) => 30 * 1.01 ** days.indexOf(day) } }],
    ['the end of a lull', { topics: { a: (day) => (day >= '2026-06-08' && day < '2026-06-15' ? 5 : 100) } }],
    ['a job at the end of each month', { topics: { a: on(300, 10, '2026-04-30', '2026-05-31', '2026-06-30') } }],
    [
      'a monthly job whose last run is not known',
      { topics: { a: on(300, 10, '2026-04-15', '2026-05-15', '2026-06-15') }, state: missing('2026-05-15') },
    ],
    ['a burst like many before', { topics: { a: on(99, 10, '2026-05-12', '2026-05-21', '2026-05-29', '2026-06-17') } }],
    ['a new topic', { topics: { a: from('2026-06-10', 100, 0), b: () => 900 } }],
    [
      'capacity that moves when a neighbour stops',
      { topics: { a: () => 2, b: from('2026-06-10', 0, 50) }, capacity: () => 1000 },
    ],
    [
      'the return of the bill or the metrics',
      {
        topics: { a: () => 99 },
        state: missing(...daysBetween('2026-05-20', '2026-06-05')),
        pending: daysBetween('2026-06-06', '2026-06-15'),
      },
    ],
    [
      'a share of holed metrics',
      { topics: { a: on(90, 10, '2026-06-10'), b: on(10, 90, '2026-06-10') }, holed: ['2026-06-10'] },
    ],
  ])('is not %s', (_, bill) => {
    expect(named(bill)).toEqual([]);
  });

  it('counts the days that could not be judged, and marks a bill that can still grow', () => {
    const state = (day: string) => (day === '2026-06-30' ? 'partial' : missing('2026-06-03')(day));
    const { found, unjudgedDays } = judge({
      topics: { a: from('2026-06-30', 90, 30) },
      state,
      pending: ['2026-06-08'],
    });
    expect([unjudgedDays, found[0].provisional]).toEqual([2, true]);
    expect(judge({ topics: { a: () => 30 }, state: missing(...daysBetween(days[0], '2026-06-09')) }).unjudgedDays).toBe(
      9 + 14,
    );
  });

  it('never comes from hiding days of a steady bill', () => {
    const some = fc.subarray(days, { maxLength: 60 });
    const topics = { a: (day: string) => (isWeekend(day) ? 25 : 100), b: () => 40 };
    fc.assert(
      fc.property(some, some, (unbilled, pending) => {
        expect(named({ topics, capacity: () => 300, state: missing(...unbilled), pending })).toEqual([]);
      }),
    );
  });

  it('is found 95 times in 100 on untidy bills, with at most one false alarm a month for 1,000 topics', () => {
    const { doubled, shareFound, falseAlarmsAMonth } = scoreAnomalies(seedsFrom(500, 4), {
      topics: 1000,
      planted: 0.15,
    });
    expect(doubled.length).toBeGreaterThan(200);
    expect(shareFound(doubled)).toBeGreaterThanOrEqual(0.95);
    expect(falseAlarmsAMonth).toBeLessThanOrEqual(1);
  });
});

it.each([
  ['2026-03-31', 1, ['2026-02-28', '2026-02-28']],
  ['2026-06-30', 1, ['2026-05-30', '2026-05-31']],
  ['2027-01-01', 2, ['2026-11-01', '2026-11-01']],
])('finds %s again %i months earlier', (day, months, expected) => {
  expect(sameDayMonthsBefore(day, months)).toEqual(expected);
});
