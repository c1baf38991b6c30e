import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY, HOUR, MINUTE } from './clock.ts';
import { amountIn, during, meanIn, monthly, nightly, rhythm } from './traffic.ts';

const MONDAY = Date.UTC(2026, 5, 1);

test('the parts of a flow add up to the whole, wherever it is cut', () => {
  const minutes = fc.integer({ min: 0, max: 20 * 1440 });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 2 ** 42 }), minutes, minutes, minutes, (perDay, start, first, second) => {
      const from = MONDAY + start * MINUTE;
      const cut = from + first * MINUTE;
      const until = cut + second * MINUTE;
      for (const flow of [
        perDay,
        rhythm(perDay),
        nightly(perDay),
        monthly(perDay),
        during(perDay, { from: MONDAY + DAY }),
      ]) {
        expect(amountIn(flow, from, cut)).toBeGreaterThanOrEqual(0);
        expect(amountIn(flow, from, cut) + amountIn(flow, cut, until)).toBe(amountIn(flow, from, until));
      }
    }),
  );
});

test('a rhythm peaks at its hour and dips at the weekend', () => {
  const flow = rhythm(1e9, { weekend: 0.5, peakHourUtc: 12 });
  const hour = (at) => amountIn(flow, MONDAY + at * HOUR, MONDAY + (at + 1) * HOUR);
  const day = (index) => amountIn(flow, MONDAY + index * DAY, MONDAY + (index + 1) * DAY);
  expect(hour(12)).toBeGreaterThan(2 * hour(0));
  expect([0, 1, 2, 3, 4, 5, 6].filter((index) => day(index) < 0.6e9)).toEqual([5, 6]);
});

test('a level is averaged over time', () => {
  expect(meanIn((at) => (at < MONDAY + HOUR ? 2400 : 0), MONDAY, MONDAY + DAY)).toBe(100);
});
