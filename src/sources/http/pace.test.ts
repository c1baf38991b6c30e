import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Pace } from './pace.ts';

test('a burst within the allowance does not wait, and the next one waits a second', () => {
  const pace = new Pace(2);
  expect([0, 0, 0, 0, 0, 5000].map((now) => pace.book(now))).toEqual([0, 0, 1000, 1000, 2000, 0]);
});

test('no second holds more starts than allowed, whenever they are asked for', () => {
  const pauses = fc.array(fc.nat(700), { maxLength: 60, size: 'max' });
  const property = fc.property(fc.integer({ min: 1, max: 8 }), pauses, (perSecond, waits) => {
    const pace = new Pace(perSecond);
    let now = 0;
    const starts = waits.map((wait) => {
      now += wait;
      return now + pace.book(now);
    });
    for (const from of starts) {
      expect(starts.filter((start) => start >= from && start < from + 1000).length).toBeLessThanOrEqual(perSecond);
    }
  });
  fc.assert(property, { seed: 1 });
});
