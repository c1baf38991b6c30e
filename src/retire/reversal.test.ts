import { describe, expect, test } from 'vitest';
import { measured, notMeasured } from '../model/evidence.ts';
import { DAY_MS } from '../model/time.ts';
import { draftsOf, reversalOf, unlessOpening } from './reversal.ts';
import { latestToUndo } from './undoable.ts';

const NOW = 100 * DAY_MS;
const MARK = { name: 'a', id: 'id-1', endOffsets: [5, 5] };
const BACKUP = { ...MARK, folder: '/backups/a' };
const DELETION = {
  action: 'delete-topic',
  topic: { name: 'a', partitionCount: 2, replicationFactor: 1, configs: { 'retention.ms': '-1' } },
  mark: MARK,
  commits: [{ group: 'g', offsets: [{ topic: 'a', partition: 0, offset: 5 }] }],
  backup: BACKUP,
};
const DENY = { action: 'create-acl', acl: { resourceName: 'a', permission: 'DENY', operation: 'READ', host: '*' } };

const sent = (step, outcome = 'done', at = 0) => ({ item: 'a', step: { ...step, phase: 0 }, outcome, at });
const holding = (holds, more = {}) => ({ holds, partitionCount: 2, configs: DELETION.topic.configs, ...more });
const names = (own = undefined, spare = undefined) => measured({ own, spare: measured(spare) });

function undo({ forward = [sent(DELETION)], backward = [], backup = undefined, standings = {}, force = false }) {
  const [draft] = draftsOf([{ name: 'a', forward, backward }], new Map(backup ? [['a', backup]] : []));
  const live = draft.item.steps.map((step) => [step, standings[step.action] ?? 'pending']);
  return reversalOf(draft, new Map(live.filter(([, standing]) => standing !== 'unread')), { now: NOW, force });
}

function summaryOf({ item }) {
  const nameOf = (step) => step.into ?? (step.topic?.name === 'a' ? undefined : step.topic?.name);
  return item.refusal ? 'refused' : item.steps.map((step) => [step.action, nameOf(step)].join(' ').trim()).join(', ');
}

const WHOLE = 'create-topic, replay-records, commit-offsets';
const ASIDE = 'create-topic a-restored, replay-records a-restored';
const EXISTS = { 'create-topic': 'done' };

test.each([
  ['a free name', { backup: names() }, WHOLE],
  ['an empty twin', { backup: names(holding('nothing')) }, 'replay-records, commit-offsets'],
  [
    'an empty topic that a client made',
    { backup: names(holding('nothing', { partitionCount: 1, configs: {} })) },
    'adopt-topic, replay-records, commit-offsets',
  ],
  [
    'an empty topic that is compacted now',
    { backup: names(holding('nothing', { configs: { 'cleanup.policy': 'compact' } })) },
    ASIDE,
  ],
  ['new records', { backup: names(holding('other records')) }, ASIDE],
  ['a replay that was killed', { backup: names(holding('part of the backup')) }, 'replay-records, commit-offsets'],
  [
    'a killed replay under the spare name',
    { backup: names(holding('other records'), holding('part of the backup')) },
    'replay-records a-restored',
  ],
  ['new records under both names', { backup: names(holding('other records'), holding('other records')) }, 'refused'],
  ['a topic that cannot be looked at', { backup: notMeasured('denied', 'No.', 'Ask.'), force: true }, 'refused'],
  [
    'a deletion that was never sent',
    { forward: [sent(DELETION, 'unconfirmed')], backup: names(holding('the original')), standings: EXISTS },
    '',
  ],
  ['a lost backup', { backup: 'lost' }, 'refused'],
  ['a lost backup, with --force', { backup: 'lost', force: true }, 'create-topic, commit-offsets'],
  ['no backup and a taken name', { forward: [sent({ ...DELETION, backup: undefined })], standings: EXISTS }, 'refused'],
  [
    'a finished replay',
    { backward: [sent({ action: 'replay-records', backup: BACKUP })], standings: EXISTS },
    'commit-offsets',
  ],
  [
    'a finished replay under the spare name',
    { backward: [sent({ action: 'replay-records', backup: BACKUP, into: 'a-restored' })] },
    '',
  ],
  ['a DENY that has gone', { forward: [sent(DENY)], standings: { 'delete-acl': 'done' } }, ''],
  [
    'a DENY that is too new to be listed',
    { forward: [sent(DENY, 'done', NOW)], standings: { 'delete-acl': 'done' } },
    'delete-acl',
  ],
])('%s', (_, facts, expected) => {
  expect(summaryOf(undo(facts))).toBe(expected);
});

test('a newer commit is left alone, and a step that could not be read leaves the undo unfinished', () => {
  const newer = undo({ backup: names(), standings: { 'commit-offsets': { conflict: 'Newer.' } } });
  expect([summaryOf(newer), newer]).toMatchObject([
    'create-topic, replay-records',
    { leftAlone: [{ refusal: 'Newer.' }], isWhole: true },
  ]);
  expect(undo({ backup: names(), standings: { 'commit-offsets': 'unread' } }).isWhole).toBe(false);
});

test.each([
  [true, 'refused'],
  [false, 'delete-acl'],
])('a DENY whose removal would open the topic (%s)', (opens, expected) => {
  expect(summaryOf(unlessOpening(undo({ forward: [sent(DENY)] }), { wouldOpen: () => opens }, false))).toBe(expected);
});

describe('the run that a bare undo takes', () => {
  const journalOf = (...runs) =>
    runs.map((run, at) => ({ id: at + 1, command: 'topics deny', complete: true, steps: [sent(DENY)], ...run }));

  test.each([
    ['the latest', [{}, {}], 2],
    ['not one that changed nothing', [{}, { steps: [sent(DENY, 'failed')] }], 1],
    ['not one that is undone', [{}, {}, { command: 'undo', undoes: 2 }], 1],
    ['one whose undo has work left', [{}, {}, { command: 'undo', undoes: 1, complete: false }], 1],
  ])('is %s', (_, runs, id) => {
    expect(latestToUndo(journalOf(...runs)).id).toBe(id);
  });

  test.each(['topics restore', 'backups delete'])('is no earlier one in the place of %s', (command) => {
    expect(() => latestToUndo(journalOf({}, { command }))).toThrow(/Run 2 .* cannot be undone/);
  });
});
