import { expect, it } from 'vitest';
import { checkOf, judge } from '../model/finding.ts';
import { applyJournal } from './since-scan.ts';

const SCAN = 100;
const topic = { topic: { name: 'x' } };
const cancelled = { retirement: { topic: 'x', stage: 'cancelled', reason: 'It was written to.' } };
const commits = { commits: { group: 'x' } };

function verdictsAfter(kind, steps, place = 'here') {
  const finding = { kind, clusterId: 'here', name: 'x', ...judge([checkOf('traffic')('proof', 'Silent.')]) };
  const runs = steps.map(([action, fields, at = SCAN + 1, outcome = 'done'], id) => ({
    id,
    place: { id: place },
    steps: [{ step: { action, ...fields }, at, outcome }],
  }));
  return applyJournal([{ scannedAt: SCAN, findings: [finding] }], runs).audits[0].findings.map((one) => one.verdict);
}

it.each([
  ['a deleted topic is gone', 'topic', [['delete-topic', topic]], []],
  ['a failed deletion changes nothing', 'topic', [['delete-topic', topic, 101, 'failed']], ['unused']],
  ['an unconfirmed deletion is in doubt', 'topic', [['delete-topic', topic, 101, 'unconfirmed']], ['unknown']],
  ['a scan after the deletion saw a namesake', 'topic', [['delete-topic', topic, 99]], ['unused']],
  [
    'a restored topic is no candidate',
    'topic',
    [
      ['delete-topic', topic],
      ['create-topic', topic],
    ],
    ['unknown'],
  ],
  [
    'a resumed run counts by its time',
    'topic',
    [
      ['delete-topic', topic, 105],
      ['create-topic', topic, 103],
    ],
    [],
  ],
  ['a cancelled retirement holds its topic', 'topic', [['record-stage', cancelled]], ['held']],
  ['a group outlives the topic of its name', 'group', [['delete-topic', topic]], ['unused']],
  ['offsets alone do not restore a group', 'group', [['commit-offsets', commits]], ['unused']],
  [
    'a restored group is no candidate',
    'group',
    [
      ['delete-group', commits],
      ['commit-offsets', commits],
    ],
    ['unknown'],
  ],
])('%s', (_, kind, steps, verdicts) => {
  expect(verdictsAfter(kind, steps)).toEqual(verdicts);
});

it('a deletion on another cluster changes nothing', () => {
  expect(verdictsAfter('topic', [['delete-topic', topic]], 'there')).toEqual(['unused']);
});
