import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scoreForecasts, seedsFrom } from '../../test/support/seeded-bills.ts';
import { sumOf } from '../model/collections.ts';
import { daysBetween } from '../model/time.ts';
import { burnDown, teamOutlook, totalOutlook } from './budgets.ts';
import type { DayState } from './daily-series.ts';

const DOLLAR = 10_000;
const JUNE = { from: '2026-06-01', to: '2026-06-30' };
const TODAY = '2026-06-16';
const days = daysBetween('2026-01-01', '2026-12-31');
type Daily = (day: string) => number;

function bill(dollars: Daily, { today = TODAY, missing = [] as string[], partial = [] as string[] } = {}) {
  const states = days.map((day): DayState => {
    if (day >= today || missing.includes(day)) return 'unknown';
    return partial.includes(day) ? 'partial' : 'whole';
  });
  const arrived = { whole: 1, partial: 0.25, unknown: 0 };
  return { days, states, amounts: days.map((day, at) => Math.round(dollars(day) * arrived[states[at]] * DOLLAR)) };
}

const flat = () => 100;
const june = (cost: ReturnType<typeof bill>, budget?: number, today = TODAY) =>
  totalOutlook({ month: JUNE, today, bill: cost, unsplit: [] }, budget && budget * DOLLAR);

describe('a forecast', () => {
  it.each<[string, Daily]>([
    ['a flat bill', flat],
    ['quiet weekends', (day) => (new Date(day).getUTCDay() % 6 === 0 ? 20 : 100)],
    ['growth', (day) => 50 + days.indexOf(day) / 2],
    ["a job at each month's end", (day) => (['2026-04-30', '2026-05-31', '2026-06-30'].includes(day) ? 900 : 100)],
    ['a spike that does not come again', (day) => (day === '2026-05-20' || day === '2026-06-14' ? 900 : 100)],
    ['a step', (day) => (day >= '2026-06-08' ? 200 : 100)],
  ])('follows %s to within 1%%', (_, dollars) => {
    const truth = sumOf(daysBetween(JUNE.from, JUNE.to), dollars) * DOLLAR;
    const { forecast } = june(bill(dollars));
    expect(Math.abs((forecast?.expected ?? 0) / truth - 1)).toBeLessThan(0.01);
  });

  it('estimates days that are missing or only partly billed, and counts those that are overdue', () => {
    const outlook = june(bill(flat, { missing: ['2026-06-03', '2026-06-15'], partial: ['2026-06-14'] }));
    expect(outlook).toMatchObject({ spent: 1225 * DOLLAR, missingDays: 1, forecast: { expected: 3000 * DOLLAR } });
  });

  it('counts an adjustment once, and not as a rate', () => {
    const adjustments = days.map((day) => (day > '2026-06-05' && day < TODAY ? 50 * DOLLAR : 0));
    const cost = { ...bill(flat), adjustments };
    expect(june(cost)).toMatchObject({ spent: 2000 * DOLLAR, forecast: { expected: 3500 * DOLLAR } });
  });

  it('does not expect a credit on a provisional day to be taken back', () => {
    const credited = bill((day) => (day === '2026-06-15' ? -100 : 0), { partial: ['2026-06-15'] });
    expect(june(credited).forecast?.expected).toBe(-25 * DOLLAR);
  });

  it('is in whole units and in order, and never below what is billed', () => {
    const amounts = fc.array(fc.integer({ min: -50, max: 5000 }), { minLength: 1, maxLength: 40 });
    fc.assert(
      fc.property(amounts, fc.subarray(days, { maxLength: 150 }), (cycle, missing) => {
        const { spent = 0, forecast } = june(bill((day) => cycle[days.indexOf(day) % cycle.length] / 7, { missing }));
        if (!forecast) return;
        const figures = [spent, forecast.low, forecast.expected, forecast.high];
        expect(figures.every(Number.isSafeInteger)).toBe(true);
        expect(figures).toEqual(figures.toSorted((a, b) => a - b));
      }),
    );
  });

  it('has the truth in its range about nine times in ten', () => {
    const { made, inRange, halfWidth } = scoreForecasts(seedsFrom(5000, 300), 66);
    expect(made).toBe(1);
    expect(inRange).toBeGreaterThan(0.86);
    expect(halfWidth).toBeLessThan(0.08);
  });
});

describe('a budget', () => {
  const JULY = '2026-07-10';
  it.each([
    ['over', bill(flat), 1499, TODAY],
    ['likely_over', bill(flat), 2900, TODAY],
    ['at_risk', bill(flat), 3010, TODAY],
    ['on_track', bill(flat), 3300, TODAY],
    ['under', bill(flat, { today: JULY }), 3000, JULY],
    ['unknown', bill(flat, { today: JULY, missing: ['2026-06-03'] }), 9000, JULY],
    ['likely_over', bill(flat, { today: JULY, missing: ['2026-06-03'] }), 2950, JULY],
    ['unknown', bill(flat, { today: '2026-05-10' }), 9000, TODAY],
    ['unknown', bill(flat, { missing: daysBetween(days[0], '2026-06-13') }), 9000, TODAY],
  ])('is %s (%#)', (status, cost, budget, today) => {
    expect(june(cost, budget, today).status).toBe(status);
  });

  /** A team pays $40 of each day's $100, and nothing on the days whose whole bill is pending. */
  function team(budget: number, pending: string[], today = TODAY) {
    const unsplit = bill((day) => (pending.includes(day) ? 100 : 0), { today }).amounts;
    const own = bill((day) => (pending.includes(day) ? 0 : 40), { today });
    return teamOutlook(
      { month: JUNE, today, bill: bill(flat, { today }), unsplit },
      'a',
      { amounts: own.amounts },
      budget * DOLLAR,
    );
  }

  it("estimates a team's pending days, and is on track only if all of that money would fit", () => {
    const pending = daysBetween('2026-06-10', '2026-06-15');
    expect(team(1500, pending)).toMatchObject({
      spent: 360 * DOLLAR,
      unsplit: 600 * DOLLAR,
      forecast: { expected: 1200 * DOLLAR },
      status: 'unknown',
    });
    expect([team(1100, pending).status, team(2500, pending).status]).toEqual(['likely_over', 'on_track']);
  });

  it('never calls a team safe that is over once its pending days are split', () => {
    const pendingDays = fc.subarray(daysBetween('2026-04-01', JUNE.to));
    fc.assert(
      fc.property(
        pendingDays,
        fc.integer({ min: 1, max: 1199 }),
        fc.constantFrom(TODAY, JULY),
        (pending, budget, today) => {
          expect(['under', 'on_track']).not.toContain(team(budget, pending, today).status);
        },
      ),
    );
  });

  it('does not take a team that the bill has never known for one that spent nothing', () => {
    const outlook = teamOutlook(
      { month: JUNE, today: TODAY, bill: bill(flat), unsplit: [] },
      'typo',
      undefined,
      DOLLAR,
    );
    expect(outlook).toMatchObject({ spent: undefined, status: 'unknown' });
  });
});

describe('a commitment', () => {
  const term = { from: '2026-01-01', to: '2026-12-31' };
  const burn = (dollars: number, cost = bill(flat), during = term) =>
    burnDown({ amount: dollars * DOLLAR, term: during, provider: undefined }, cost, TODAY);

  it.each([
    [10_000, { outcome: 'used_up', runsOutOn: '2026-04-10', left: 0 }],
    [30_000, { outcome: 'runs_out', runsOutOn: '2026-10-27', left: 13_400 * DOLLAR, shortfall: undefined }],
    [40_000, { outcome: 'shortfall', shortfall: 3500 * DOLLAR, runsOutOn: undefined }],
  ])('of $%i burns down at $100 a day', (dollars, expected) => {
    expect(burn(dollars)).toMatchObject({ spent: 16_600 * DOLLAR, ...expected });
  });

  it("keeps what was left at each month's end", () => {
    const history = burn(40_000).history.map(({ day, left }) => `${day} ${left / DOLLAR}`);
    expect([history[0], ...history.slice(-2)]).toEqual(['2026-01-31 36900', '2026-05-31 24900', '2026-06-15 23400']);
  });

  it('estimates a few missing days, and foretells nothing where many are missing', () => {
    const without = (last: string) => burn(40_000, bill(flat, { missing: daysBetween(term.from, last) }));
    expect(without('2026-01-05')).toMatchObject({ missingDays: 5, shortfall: 3500 * DOLLAR });
    expect(without('2026-04-30')).toMatchObject({ missingDays: 120, outcome: 'unknown', shortfall: undefined });
  });

  it('is whole before its term begins', () => {
    const later = burn(5000, bill(flat), { from: '2026-07-01', to: '2026-12-31' });
    expect(later).toMatchObject({ left: 5000 * DOLLAR, runsOutOn: '2026-08-19' });
  });
});
