import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../model/time.ts';
import { STEP_MS } from './spans.ts';
import { stretchesOf } from './stretches.ts';

const DAY = { from: 0, until: DAY_MS };

/** A scraper with `pace` samples a minute, but for the minutes that are given another count. */
function scraper(pace: number, odd: Record<number, number> = {}) {
  const counts = Array.from({ length: 1440 }, (_, minute) => ({
    at: (minute + 1) * MINUTE_MS,
    value: odd[minute] ?? pace,
  }));
  return counts.filter(({ value }) => value > 0);
}

it.each([
  ['one scraper with holes', [scraper(1, { 5: 0, 900: 0 })], [[0, 24, 1]]],
  ['a second scraper that is whole', [scraper(1, { 5: 0 }), scraper(1)], [[0, 24, 1]]],
  [
    'two that miss different minutes',
    [scraper(1, { 60: 0 }), scraper(1, { 720: 0 })],
    [
      [0, 12, 1],
      [12, 24, 1],
    ],
  ],
  ['a scrape every 30 s', [scraper(2), scraper(1)], [[0, 24, 2]]],
  [
    'a sample too many',
    [scraper(1, { 720: 2 })],
    [
      [0, 12, 1],
      [12, 13, undefined],
      [13, 24, 1],
    ],
  ],
])('cuts a day with %s', (_, scrapers, expected) => {
  const stretches = stretchesOf(scrapers, DAY, HOUR_MS);
  expect(stretches.map(({ from, until, perMinute }) => [from / HOUR_MS, until / HOUR_MS, perMinute])).toEqual(expected);
});

it('counts every sampled minute once, whatever the scrapers do', () => {
  const odd = fc.array(fc.tuple(fc.nat(1439), fc.nat(3)), { maxLength: 12 }).map(Object.fromEntries);
  const scrapers = fc.array(
    fc.tuple(fc.nat(2), odd).map(([pace, minutes]) => scraper(pace, minutes)),
    { minLength: 1, maxLength: 3 },
  );
  const property = fc.property(scrapers, (all) => {
    const within = (points, { from, until }) => points.filter(({ at }) => at > from && at <= until);
    const minutesIn = (span) => new Set(within(all.flat(), span).map(({ at }) => at)).size;
    const largestSum = (span) =>
      Math.max(...all.map((points) => within(points, span).reduce((sum, { value }) => sum + value, 0)));
    const counted = stretchesOf(all, DAY, STEP_MS).map((one) =>
      one.perMinute ? largestSum(one) / one.perMinute : minutesIn(one),
    );
    expect(counted.reduce((sum, minutes) => sum + minutes, 0)).toBe(minutesIn(DAY));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});
