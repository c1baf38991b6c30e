import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { apportion, wholeWeight } from './apportion.ts';

const split = (amount: number, weights: number[]) => [...apportion(amount, Float64Array.from(weights))];
const amounts = fc.oneof(fc.integer({ min: -50, max: 50 }), fc.integer({ min: -1e13, max: 1e13 }));
const weight = fc.oneof(
  fc.integer({ min: 0, max: 3 }),
  fc.maxSafeNat(),
  fc.double({ min: 0, max: 1e300, noNaN: true }).map(wholeWeight),
);
const weights = fc.array(weight, { minLength: 1, maxLength: 40 }).filter((all) => all.some((one) => one > 0));

describe('apportion', () => {
  it('gives the odd unit to the largest remainder, and nothing to an idle topic (pitfall 10)', () => {
    expect(split(100_000, [1, 1, 1])).toEqual([33_334, 33_333, 33_333]);
    expect(split(10, [0, 14, 17, 69])).toEqual([0, 1, 2, 7]);
    expect(split(-10, [0, 14, 17, 69])).toEqual([0, -1, -2, -7]);
    expect(split(3, [0, 1, 1])).toEqual([0, 2, 1]);
  });

  it('adds up, and keeps every part within one unit of its exact share, on the side of the amount', () => {
    fc.assert(
      fc.property(amounts, weights, (amount, all) => {
        const parts = split(amount, all);
        const total = all.reduce((sum, one) => sum + BigInt(one), 0n);
        expect(parts.reduce((sum, part) => sum + part, 0)).toBe(amount + 0);
        for (const [at, part] of parts.entries()) {
          const error = BigInt(part) * total - BigInt(amount) * BigInt(all[at]);
          expect(error > -total && error < total).toBe(true);
          expect(part === 0 || Math.sign(part) === Math.sign(amount)).toBe(true);
        }
      }),
      { numRuns: 1000 },
    );
  });

  it('gives each weight the same parts in any order, and a credit the mirror of a charge', () => {
    fc.assert(
      fc.property(amounts, weights, (amount, all) => {
        const pairs = (some: number[]) =>
          split(amount, some)
            .map((part, at) => `${some[at]} ${part}`)
            .sort();
        expect(pairs(all.toReversed())).toEqual(pairs(all));
        expect(split(-amount, all)).toEqual(split(amount, all).map((part) => 0 - part));
      }),
      { numRuns: 500 },
    );
  });

  it('takes no weight from what is not an amount', () => {
    expect([Number.NaN, Number.POSITIVE_INFINITY, -4, 0, 0.01, 2.6].map(wholeWeight)).toEqual([0, 0, 0, 0, 1, 3]);
  });
});
