import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../model/time.ts';
import type { Watch } from '../../model/watch.ts';
import { cycleCheckOf, extendWatch, type Look, lookAtHistory } from './watch.ts';

const CYCLE = 45;
const day = (count: number) => Date.parse('2027-01-01T12:00:00Z') + count * DAY_MS;
const midnight = (count: number) => day(count) - DAY_MS / 2;
const range = (from: number, to: number, step = 1) =>
  Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, at) => from + at * step);
const counter = (on: number): Look => ({ at: day(on), reachMs: Infinity });
const metrics = (on: number, kept = 7): Look => ({ at: day(on), witnessedSince: day(on - kept) });

function checkAfter(looks: Look[]) {
  const watch = looks.reduce<Watch>(extendWatch, {});
  return cycleCheckOf(watch, looks.at(-1)?.at ?? 0, CYCLE, 'you wait');
}

test.each<[string, Look[], string]>([
  ['a long history on the first day', [metrics(0, 45)], 'proof'],
  ['a history that is a day short', [metrics(0, 44)], 'unproven'],
  ['short histories that overlap', range(0, 42, 6).map((on) => metrics(on)), 'proof'],
  ['short histories with a hole between them', [0, 6, 12, 20, 26, 32, 38, 44].map((on) => metrics(on)), 'unproven'],
  ['a counter that is read daily', range(0, 46).map(counter), 'proof'],
  ['a counter that is read monthly', [0, 30, 60, 90].map(counter), 'proof'],
  ['two readings far apart, as a wrong clock gives', [0, 400].map(counter), 'unproven'],
  ['a clock that is fast from one day on', [...range(0, 10), ...range(111, 120)].map(counter), 'unproven'],
  ['a clock that was slow once', [0, 1, -100, 3, 4].map(counter), 'unproven'],
  [
    'looks that reach back less far than they are apart',
    range(0, 90, 10).map((on) => ({ at: day(on), reachMs: 7 * DAY_MS })),
    'unproven',
  ],
  ['a last look that saw nothing', [metrics(0, 50), { at: day(1) }], 'unproven'],
  ['a blind look between two that overlap', [metrics(0, 50), { at: day(1) }, metrics(2)], 'proof'],
  ['use 44 days ago', [{ ...counter(0), lifeAt: day(0) }, ...range(1, 44).map(counter)], 'hold'],
  ['use 47 days ago', [{ ...counter(0), lifeAt: day(0) }, ...range(1, 47).map(counter)], 'proof'],
  ['use that was seen with a fast clock', [{ at: day(400), lifeAt: day(400) }, metrics(1, 50)], 'hold'],
  ['a trickle', [{ ...metrics(0, 50), stirredAt: day(-3) }], 'unproven'],
])('%s', (_, looks, outcome) => {
  expect(checkAfter(looks).outcome).toBe(outcome);
});

test('what is not proven says how far it is, and when it can be', () => {
  expect(checkAfter([metrics(0)]).detail).toBe(
    "Its silence is shown for 7 of the cycle's 45 days. It can be unused on 2027-02-08 at the earliest, if you wait.",
  );
});

test.each<[string, number[], number | undefined]>([
  ['every day', range(-47, 0), day(-47)],
  ['fewer days than were asked for', range(-7, 0), midnight(-6)],
  ['a hole', [...range(-47, -21), ...range(-19, 0)], midnight(-18)],
  ['nothing recent, as when our clock is fast', range(-47, -40), undefined],
])('a history with %s', (_, days, since) => {
  const recordsByDay = new Map(days.map((on) => [midnight(on), 0]));
  expect(lookAtHistory({ from: day(-47), recordsByDay }, day(0)).witnessedSince).toBe(since);
});

test('whatever the scans and one jump of the clock, nothing that worked within the cycle is proven', () => {
  const story = fc.record({
    steps: fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 30, size: 'max' }),
    period: fc.integer({ min: 1, max: CYCLE - 1 }),
    jump: fc.record({
      from: fc.nat(30),
      scans: fc.integer({ min: 1, max: 30 }),
      days: fc.integer({ min: -200, max: 200 }),
    }),
  });
  const holds = fc.property(story, ({ steps, period, jump }) => {
    let [watch, today]: [Watch, number] = [{}, 0];
    for (const [index, step] of steps.entries()) {
      const hasWorked = Math.floor((today + step) / period) > Math.floor(today / period);
      today += step;
      const at = day(today + (index >= jump.from && index < jump.from + jump.scans ? jump.days : 0));
      watch = extendWatch(watch, { at, reachMs: Infinity, lifeAt: hasWorked ? at : undefined });
      expect(cycleCheckOf(watch, at, CYCLE, '').outcome).not.toBe('proof');
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 1000 });
});
