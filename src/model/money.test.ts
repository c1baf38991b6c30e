import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decimalDollars, formatMoney, moneyFromDollars } from './money.ts';

it('reads back every amount that it writes, up to a billion dollars', () => {
  fc.assert(
    fc.property(fc.integer({ min: -1e13, max: 1e13 }), (amount) => {
      expect(moneyFromDollars(Number(decimalDollars(amount)))).toBe(amount);
    }),
  );
});

it.each([
  [12_345_678_950, '$1,234,567.90'],
  [-50, '-$0.01'],
  [-49, '$0.00'],
])('shows %i as %s', (amount, text) => {
  expect(formatMoney(amount)).toBe(text);
});
