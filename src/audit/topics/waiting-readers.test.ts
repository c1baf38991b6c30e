import { expect, it } from 'vitest';
import { measured, notMeasured } from '../../model/evidence.ts';
import { waitingReaderChecks } from './waiting-readers.ts';

const LAYOUTS = {
  alone: [],
  first: ['1>2', '1>3'],
  second: ['2>1', '2>3'],
  third: ['3>1', '3>2'],
  twice: ['1>2', '1>3', '1>2', '1>3'],
};

/** The rates are those that three real brokers gave: 2 a second for each follower when idle, and 912 beside a busy topic. */
const topic = (layout, perSecond, more = {}) => ({ layout, perSecond, hadClient: false, sentBytes: false, ...more });
const read = (layout, perSecond, more = {}) => topic(layout, perSecond, { hadClient: true, ...more });

function outcomeOf(...windows) {
  const links = new Map(Object.entries(windows[0] ?? {}).map(([name, { layout }]) => [name, LAYOUTS[layout]]));
  const rates = measured({ windows: windows.map((window) => new Map(Object.entries(window))), links });
  return waitingReaderChecks(rates)('it')?.outcome;
}

it.each([
  ['a reader on a topic with one replica', { it: read('alone', 1.99) }, 'hold'],
  ['a reader that waits 5 s', { it: read('first', 4.18), other: topic('first', 3.99) }, 'hold'],
  ['a reader beside followers', { it: read('first', 5.98), other: topic('twice', 7.97) }, 'hold'],
  [
    'a reader beside busy followers',
    { it: read('first', 1827.09), other: topic('first', 1825.1), calm: topic('second', 4) },
    'hold',
  ],
  ['a reader where every topic has had one', { it: read('first', 6), other: read('first', 4) }, 'hold'],
  ['a reader that has left', { it: read('alone', 0) }, undefined],
  ['a reader that has left, beside followers', { it: read('first', 4.04), other: topic('second', 3.99) }, undefined],
  ['followers that a busy topic drives', { it: topic('first', 1825.1), other: topic('second', 3.99) }, undefined],
  [
    'the same, after a reader has left',
    { it: read('first', 1825.1), other: topic('twice', 3650.19), calm: topic('second', 4) },
    undefined,
  ],
  ['a topic that nobody fetches', {}, undefined],
  [
    'followers whose pace is not known',
    { it: read('third', 600), other: topic('first', 1825), calm: topic('second', 4) },
    'unproven',
  ],
  ['followers with nothing to compare', { it: read('first', 6) }, 'unproven'],
  ['fetches that are not scraped', { it: read('alone', undefined) }, 'unproven'],
])('judges %s', (_, window, outcome) => {
  expect(outcomeOf(window)).toBe(outcome);
});

it('looks at an earlier window where a backup has just read the topic', () => {
  const backup = { it: read('alone', 40, { sentBytes: true }) };
  expect([outcomeOf(backup, {}), outcomeOf(backup, { it: read('alone', 2) }), outcomeOf(backup)]).toEqual([
    undefined,
    'hold',
    'unproven',
  ]);
});

it('is missing where the source failed, and silent where there is none', () => {
  const outcomes = [notMeasured('failed', '', ''), undefined].map((rates) => waitingReaderChecks(rates)('it')?.outcome);
  expect(outcomes).toEqual(['missing', undefined]);
});
