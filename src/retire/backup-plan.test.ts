import fc from 'fast-check';
import { expect, test } from 'vitest';
import { measured, notMeasured } from '../model/evidence.ts';
import { GIB } from '../text/format.ts';
import { type BackupFacts, type BackupTerms, backupPlanOf } from './backup-plan.ts';

const DENIED = notMeasured('denied', 'Not allowed.', 'Grant it.');
const EMPTY = measured([{ partition: 0, start: 9, end: 9 }]);

const topic = (facts: Partial<BackupFacts> = {}, name = 'a'): BackupFacts => ({
  mark: { name, id: 'id', endOffsets: undefined },
  folder: `/backups/${name}`,
  offsets: measured([{ partition: 0, start: 0, end: 9 }]),
  readable: measured(true),
  bytes: 10 * GIB,
  isSaved: false,
  ...facts,
});
const terms = (given: Partial<BackupTerms> = {}): BackupTerms => ({
  discardData: false,
  place: '/backups',
  isPlaceChosen: false,
  freeBytes: measured(15 * GIB),
  egressDollarsPerGb: undefined,
  ...given,
});

test.each<[string, Partial<BackupFacts>, Partial<BackupTerms>, string]>([
  ['a topic with records', {}, {}, 'backed up'],
  ['an empty topic that may not be read', { offsets: EMPTY, readable: DENIED, bytes: undefined }, {}, 'goes bare'],
  ['a size of 0 that no offsets bear out', { offsets: DENIED, bytes: 0 }, {}, 'stays'],
  ['records that may not be read', { readable: DENIED }, {}, 'stays'],
  [
    'records that were saved before they were locked',
    { readable: DENIED, isSaved: true },
    { freeBytes: DENIED },
    'backed up',
  ],
  ['an unknown size', { bytes: undefined }, {}, 'stays'],
  ['an unknown size in a chosen folder', { bytes: undefined }, { isPlaceChosen: true }, 'backed up'],
  ['a disk that it would fill to the brim', {}, { freeBytes: measured(10 * GIB) }, 'stays'],
  ['a folder that cannot be written', {}, { freeBytes: DENIED }, 'stays'],
  ['--discard-data', {}, { discardData: true }, 'goes bare'],
  ['--discard-data over REST', { offsets: DENIED, readable: DENIED }, { discardData: true }, 'goes bare'],
])('%s', (_, facts, given, expected) => {
  const { backup, refusal } = backupPlanOf([topic(facts)], terms(given)).byTopic.get('a');
  expect(refusal ? 'stays' : backup ? 'backed up' : 'goes bare').toBe(expected);
  if (refusal) expect(refusal).toContain('--discard-data');
});

test('room is asked for all topics together, and an empty one needs none', () => {
  const { byTopic } = backupPlanOf([topic(), topic({}, 'b'), topic({ offsets: EMPTY }, 'c')], terms());
  const lack = expect.stringContaining('20.1 GiB must be free for 2 backups, and /backups has 15.0 GiB');
  expect([...byTopic.values()].map(({ refusal }) => refusal)).toEqual([lack, lack, undefined]);
});

test.each([
  [0.05, 10 * GIB, /\(10.0 GiB\) are backed up to \/backups. Reading them costs about \$0.50/],
  [0.05, 1000, /less than \$0.01/],
  [0.05, undefined, /of unknown size.*charged at the bill's egress rate of \$0.0500/],
  [undefined, GIB, /costs is not known/],
])('at a rate of %s, reading %s bytes is priced', (egressDollarsPerGb, bytes, expected) => {
  const { notes } = backupPlanOf([topic({ bytes })], terms({ egressDollarsPerGb, isPlaceChosen: true }));
  expect(notes).toEqual([expect.stringMatching(expected), expect.stringMatching(/copy of the data/)]);
});

test('without --discard-data, whatever goes is empty or backed up, and is tied to its end offsets', () => {
  const facts = fc.record({
    offsets: fc.constantFrom(DENIED, EMPTY, topic().offsets, measured([])),
    readable: fc.constantFrom(DENIED, measured(true)),
    bytes: fc.constantFrom(undefined, 0, GIB, 100 * GIB),
    isSaved: fc.boolean(),
  });
  const holds = (all: Partial<BackupFacts>[], isPlaceChosen: boolean) => {
    const { byTopic } = backupPlanOf(
      all.map((one, at) => topic(one, `t${at}`)),
      terms({ isPlaceChosen }),
    );
    return all.every(({ offsets }, at) => {
      const { refusal, backup, mark } = byTopic.get(`t${at}`);
      return refusal !== undefined || (mark.endOffsets !== undefined && (backup !== undefined || offsets === EMPTY));
    });
  };
  fc.assert(fc.property(fc.array(facts), fc.boolean(), holds), { seed: 1 });
});
