import fc from 'fast-check';
import { expect, it } from 'vitest';
import { checkOf, isCandidate, judge } from './finding.ts';

const judged = (outcomes) => judge(outcomes.map((outcome) => checkOf(outcome)(outcome, `${outcome}.`)));

it.each([
  [[], 'quiet', ''],
  [['clear'], 'quiet', 'clear.'],
  [['clear', 'proof'], 'unused', 'proof. clear.'],
  [['unchecked', 'proof'], 'quiet', 'proof. unchecked.'],
  [['unproven', 'proof'], 'quiet', 'proof. unproven.'],
  [['proof', 'missing'], 'unknown', 'missing. proof.'],
  [['proof', 'missing', 'hold'], 'held', 'hold.'],
  [['proof', 'hold', 'use'], 'in_use', 'use.'],
])('judges %j as %s', (outcomes, verdict, reason) => {
  expect(judged(outcomes)).toMatchObject({ verdict, reason });
});

it('lets no further check make a candidate of what was none', () => {
  const outcomes = fc.array(fc.constantFrom('use', 'hold', 'missing', 'unchecked', 'unproven', 'clear', 'proof'));
  fc.assert(
    fc.property(outcomes, outcomes, (first, more) => {
      fc.pre(!isCandidate(judged(first)));
      expect(isCandidate(judged([...first, ...more]))).toBe(false);
    }),
  );
});
