import { expect, test } from 'vitest';
import { approvalByName } from '../model/approval.ts';
import { measured, notMeasured } from '../model/evidence.ts';
import { checkOf } from '../model/finding.ts';
import { groupDeletionOf } from './group-deletion.ts';

const LISTED = { verdict: 'unused', committed_offsets: '5' };

test.each([
  ['a proven group', 'proof', {}, {}, {}, undefined],
  ['a quiet group that a list calls unused', 'unproven', {}, LISTED, {}, /--include-quiet/],
  ['a quiet group with --include-quiet', 'unproven', {}, {}, { includeQuiet: true }, undefined],
  ['an unknown group that a list calls unused', 'missing', {}, LISTED, { includeQuiet: true }, /So/],
  ['offsets that have moved', 'proof', {}, { committed_offsets: '4' }, {}, /moved/],
  ['live members, with --force', 'proof', { state: 'STABLE', members: [{}] }, {}, { force: true }, /live members/],
  ['a share group, with --force', 'proof', { type: 'share' }, {}, { force: true }, /--discard-data/],
  ['a share group, with --discard-data', 'proof', { type: 'share' }, {}, { discardData: true }, undefined],
  ['hidden topics, with --force', 'missing', { hidden: true }, {}, { force: true }, /Allow it.*--discard-data/],
  ['hidden topics, with both', 'missing', { hidden: true }, {}, { force: true, discardData: true }, undefined],
])('%s', (_, outcome, group, cells, leave, refusal) => {
  const item = groupDeletionOf(
    {
      approval: { ...approvalByName('g'), cells: new Map(Object.entries(cells)) },
      found: measured({ state: 'EMPTY', members: [], offsets: [{ topic: 'a', partition: 0, offset: 5 }], ...group }),
      seesAllTopics: group.hidden ? notMeasured('denied', 'Hidden.', 'Allow it.') : measured(true),
      finding: { kind: 'group', checks: [checkOf('commits')(outcome, 'So.')] },
    },
    { force: false, includeQuiet: false, discardData: false, ...leave },
  );
  expect([item.refusal, item.steps.length]).toEqual(refusal ? [expect.stringMatching(refusal), 0] : [undefined, 1]);
});
