import { expect, test } from 'vitest';
import { type Check, checkOf } from '../model/finding.ts';
import { detailsOf, notesOnUnchecked, objectionsToStep } from './objections.ts';

const checksOf = (outcomes: string) =>
  outcomes.split(' ').map((outcome) => checkOf(outcome)(outcome as Check['outcome'], `Said ${outcome}.`));
const namesOf = (outcomes: string, stakes) =>
  objectionsToStep({ kind: 'topic', checks: checksOf(outcomes) }, stakes).map(({ name }) => name);

test.each([
  // The outcomes, then what stops a reversible step, a deletion, and a deletion with --include-quiet.
  ['proof clear', [], [], []],
  ['clear', [], ['proof'], []],
  ['proof unchecked', [], ['proof'], []],
  ['clear unproven', [], ['proof'], []],
  ['proof missing', ['missing'], ['missing'], ['missing']],
  ['proof hold unchecked', ['hold'], ['hold'], ['hold']],
  ['use hold', ['use', 'hold'], ['use', 'hold'], ['use', 'hold']],
])('%s', (outcomes, ...expected) => {
  const stakes = ['reversible', { includeQuiet: false }, { includeQuiet: true }];
  expect(stakes.map((one) => namesOf(outcomes, one))).toEqual(expected);
});

test('the refusal of a quiet topic says what is lacking, and gives the three ways on', () => {
  const objections = objectionsToStep({ kind: 'topic', checks: checksOf('clear unproven') }, { includeQuiet: false });
  expect(detailsOf(objections).join()).toMatch(/Said unproven.*retire start.*wait.*--include-quiet/);
});

test('every check that did not run is named once', () => {
  expect(notesOnUnchecked({ checks: checksOf('clear unchecked missing unchecked') })).toEqual([
    'Not checked: unchecked, missing.',
  ]);
  expect(notesOnUnchecked({ checks: checksOf('proof') })).toEqual([]);
});
