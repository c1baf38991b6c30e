import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  commitKey,
  feed,
  feedCommit,
  int,
  ONGOING,
  type State,
  stateRecord,
  stateValue,
} from '../../../test/support/transaction-log.ts';
import { numberedPartsOf } from './id-shapes.ts';
import { Ledger } from './ledger.ts';
import { NameTable, textAt } from './name-table.ts';
import { coordinatorPartitionOf, missingPartitions } from './partition-count.ts';
import { StateRecord } from './state-record.ts';

const bytes = (constraints = {}) => fc.uint8Array(constraints).map((array) => Buffer.from(array));
const states: fc.Arbitrary<State> = fc.record({
  version: fc.constantFrom(0, 1),
  producerId: fc.maxSafeNat(),
  epoch: fc.nat(32_767),
  status: fc.nat(20),
  topics: fc.array(fc.stringMatching(/^[\w.-]{1,249}$/, { size: 'medium' }), { maxLength: 5 }),
  partitions: fc.nat(200),
  tags: fc.array(fc.tuple(fc.integer({ min: 2, max: 300 }), bytes()), { maxLength: 3 }),
});

/** Its view ends where the bytes do, so that reading past them throws. */
function decode(value: Buffer) {
  const view = new DataView(Uint8Array.from(value).buffer);
  const record = new StateRecord();
  if (!record.read(view, 0, value.length)) return undefined;
  const topics = Array.from({ length: record.topicCount }, (_, at) =>
    textAt(view, record.topicRanges[2 * at], record.topicRanges[2 * at + 1]),
  );
  return { ...record, topics };
}

describe('a value of the transaction log', () => {
  test('decodes to what was encoded, in both versions, whatever its status and unknown tags', () => {
    fc.assert(
      fc.property(states, (state) => {
        const { producerId, epoch: producerEpoch, status, topics } = state;
        expect(decode(stateValue(state))).toMatchObject({
          producerId,
          producerEpoch,
          status,
          topics,
          updatedAt: 1_800_000_000_000,
        });
      }),
    );
  });

  test('is refused when it is cut off anywhere, or has bytes to spare', () => {
    fc.assert(
      fc.property(states, (state) => {
        const value = stateValue({ ...state, partitions: 1 });
        for (let length = 0; length < value.length; length++) expect(decode(value.subarray(0, length))).toBeUndefined();
        expect(decode(Buffer.concat([value, Buffer.of(0)]))).toBeUndefined();
      }),
      { numRuns: 30 },
    );
  });

  test('never leads outside itself when bytes are changed', () => {
    fc.assert(
      fc.property(
        states,
        fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 1, 0x7f, 0x80, 0xff)), { minLength: 1 }),
        (state, changes) => {
          const value = stateValue({ ...state, partitions: 1 });
          for (const [at, byte] of changes) value[17 + (at % (value.length - 17))] = byte;
          expect((decode(value)?.topics ?? []).length).toBeLessThan(value.length);
        },
      ),
      { numRuns: 3000 },
    );
  });

  test('of a later version is refused, not guessed at', () => {
    expect(decode(stateValue({ version: 2, producerId: 1, status: ONGOING, topics: ['a'] }))).toBeUndefined();
  });

  test('gives the producer ids on both sides of an exhausted epoch', () => {
    const tags: State['tags'] = [
      [0, int(8, 0)],
      [1, int(8, 9)],
    ];
    const ledger = feed(new Ledger(), [stateRecord('app', { producerId: 5, status: ONGOING, tags })]);
    expect(ledger.ids.historyOf('app').producerIds).toEqual(new Set([0, 5, 9]));
  });
});

test('every record is counted once, under what it is or why it was not understood', () => {
  const good = stateRecord('app', { producerId: 1, status: ONGOING, topics: ['a'] });
  const { stateLog } = feed(new Ledger(), [
    good,
    stateRecord('app', null),
    { ...good, key: Buffer.concat([int(2, 7), good.key.subarray(2)]) },
    { ...good, key: good.key.subarray(0, -1) },
    { ...good, key: Buffer.alloc(0) },
    { ...good, value: Buffer.alloc(0) },
    stateRecord('app', { producerId: 1, status: ONGOING, topics: ['no such name'] }),
  ]);
  expect(stateLog).toMatchObject({
    records: 7,
    footprints: 1,
    tombstones: 1,
    unknownKeys: 1,
    keyErrors: 2,
    valueErrors: 2,
  });
});

test('the key of an offset commit is refused when it is cut off, and other kinds of record are no error', () => {
  const ledger = new Ledger();
  const key = commitKey('grüße', 'orders');
  for (let length = 0; length < key.length; length++)
    feedCommit(ledger, Buffer.from(Uint8Array.from(key.subarray(0, length)).buffer), 1);
  feedCommit(ledger, int(2, 23), 1);
  expect([ledger.offsetsLog.keyErrors, ledger.commitsByGroup.size]).toEqual([key.length, 0]);
  feedCommit(ledger, key, 0);
  expect(ledger.commitsByGroup.get('grüße')).toEqual({ topics: new Set(['orders']), producerIds: new Set([0]) });
});

test('a name table tells names apart exactly, also those that are equal or unequal only as doubles', () => {
  const tricky = fc.array(fc.constantFrom(0, 0x80, 0xff, 0x7f), { maxLength: 20 }).map((array) => Buffer.from(array));
  const zeros = [Buffer.alloc(8), Buffer.from('0000000000000080', 'hex')];
  fc.assert(
    fc.property(fc.array(fc.oneof(tricky, bytes({ maxLength: 40 })), { maxLength: 600, size: 'max' }), (names) => {
      const [table, model] = [new NameTable<number>(), new Map<string, number>()];
      for (const name of [...zeros, ...names, ...zeros, ...names]) {
        const view = new DataView(name.buffer, name.byteOffset, name.length);
        const found = table.find(view, 0, name.length);
        if (found !== model.get(name.toString('hex'))) return false;
        if (found === undefined) model.set(name.toString('hex'), table.add(view, 0, name.length, model.size));
      }
      return true;
    }),
    { numRuns: 30 },
  );
});

test.each([
  ['sink-3-1042', { prefix: 'sink', subtask: 3, counter: 1042 }],
  ['größe-2-0-7', { prefix: 'größe-2', subtask: 0, counter: 7 }],
  ['sink-7', undefined],
  ['sink3-7', undefined],
  ['-3-7', undefined],
  ['app-3f2c9a1e-7b44-4d0a-9c1d-123456789012-1', undefined],
])('%s as a numbered id', (id, parts) => {
  expect(numberedPartsOf(id)).toEqual(parts);
});

test("the places of a few ids show that a copy lacks a log's last partitions", () => {
  // The least 32-bit hash, which Kafka counts as 0.
  expect(coordinatorPartitionOf('polygenelubricants', 50)).toBe(0);
  const samples = Array.from({ length: 40 }, (_, at) => `app-${at}`)
    .map((name) => ({ name, partition: coordinatorPartitionOf(name, 50) }))
    .filter(({ partition }) => partition < 48);
  const copied = (count: number) => Array.from({ length: count }, (_, partition) => partition);
  expect(missingPartitions(copied(48), samples)).toEqual([48, 49]);
  expect(missingPartitions(copied(50), samples)).toEqual([]);
});
