import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { centsAddingUp, moneyColumn, toCents } from './money.ts';

describe('a printed column', () => {
  it('adds up to its printed total, and no row is a cent or more from the truth', () => {
    fc.assert(
      fc.property(fc.array(fc.integer({ min: -1e7, max: 1e7 })), (amounts) => {
        const cents = centsAddingUp(amounts);
        expect(cents.reduce((a, b) => a + b, 0)).toBe(toCents(amounts.reduce((a, b) => a + b, 0)));
        for (const [at, amount] of amounts.entries()) {
          expect(Math.abs((cents[at] ?? Number.NaN) % 100)).toBe(0);
          expect(Math.abs((cents[at] ?? Number.NaN) - amount)).toBeLessThan(100);
        }
      }),
      { seed: 1 },
    );
  });

  it('moves the row that was closest to rounding the other way, and leaves what is unknown blank', () => {
    const rows = [{ amount: 10_040 }, { amount: 10_045 }, { amount: undefined }, { amount: 10_030 }];
    expect(rows.map(moneyColumn(rows, (row) => row.amount))).toEqual(['$1.00', '$1.01', '', '$1.00']);
  });
});
