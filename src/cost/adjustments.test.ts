import { describe, expect, it } from 'vitest';
import { type BillLine, RATE_CARD } from '../model/bill.ts';
import { bookingIn, firstOpenMonth, unbooked } from './adjustments.ts';

function line(amount: number, more: Partial<BillLine> = {}): BillLine {
  return {
    provider: 'p',
    account: 'a',
    service: 'kafka',
    charge: 'base',
    day: '2026-10-20',
    resourceId: 'c',
    resourceName: '',
    environmentId: '',
    clusterId: 'c',
    product: 'KAFKA',
    lineType: 'BASE',
    amount,
    listAmount: amount,
    quantity: 1,
    unit: 'Hour',
    ...more,
  };
}

const priced = { product: RATE_CARD };

describe('what a closed day has left to book', () => {
  it.each<[string, BillLine[], BillLine[], number[]]>([
    ['a revised line', [line(100)], [line(60)], [-40]],
    ['a new line', [line(100)], [line(100), line(-5, { lineType: 'CREDIT' })], [-5]],
    ['a withdrawn line', [line(100)], [], [-100]],
    ['a revision that a later month booked', [line(100), line(-40)], [line(60)], []],
    ['a revision that was booked and then taken back', [line(100), line(-40)], [line(100)], [40]],
    ['an account that has become known', [line(100, { account: '' })], [line(100)], []],
    ['a new rate card', [line(100, priced)], [line(70, { ...priced, lineType: 'COMPUTE' })], []],
    ['a rate card that is gone', [line(100, priced)], [], []],
    ['a day that was first priced after the close', [], [line(70, priced)], [70]],
  ])('%s', (_, booked, current, amounts) => {
    expect(unbooked(booked, current).map(({ amount }) => amount)).toEqual(amounts);
  });
});

describe('an adjustment', () => {
  it('skips closed months', () => {
    expect(firstOpenMonth('2026-11', new Set(['2026-11', '2026-12', '2027-02']))).toBe('2027-01');
  });

  it.each([
    ['2026-11-09', '2026-11-09'],
    ['2026-12-03', '2026-11-30'],
    ['2026-10-29', '2026-11-01'],
  ])('that was seen on %s is dated %s', (seenOn, day) => {
    const changes = [{ day: '2026-10-20', lineType: 'BASE', amount: 1, seenOn }];
    expect(bookingIn('2026-11', changes)(line(1))).toMatchObject({ day, product: 'BASE of 2026-10-20' });
  });
});
