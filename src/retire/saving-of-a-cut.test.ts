import { expect, it } from 'vitest';
import { DAYS_PER_MONTH } from '../model/time.ts';
import { confirmationOf } from './saving.ts';

const perDay = (amount: number): number => Math.round(amount * DAYS_PER_MONTH);

it.each([
  ['steady traffic', { monthly: perDay(7000) }, perDay(8000), 0],
  ['a backlog that had 20 days left', { monthly: perDay(2000), daysUntilEmpty: 20 }, perDay(2000), 60_000],
  ['less than was expected', { monthly: perDay(9000), daysUntilEmpty: 20 }, perDay(8000), 0],
])('confirms a cut of retention with %s', (_, expected, monthly, oneOff) => {
  const charges = [
    { day: '2027-01-09', storage: 9000, ingress: 0, other: 0 },
    { day: '2027-01-11', storage: 1000, ingress: 0, other: 0 },
  ];
  const cut = { kind: 'retention', at: Date.UTC(2027, 0, 10), expected };
  expect(confirmationOf(cut, charges, { others: [], lastBilled: '2027-01-11' })).toMatchObject({ monthly, oneOff });
});
