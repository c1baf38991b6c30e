import fc from 'fast-check';
import { expect, test } from 'vitest';
import { batchesOf, transaction } from '../../../test/support/transaction-log.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { saveLedger } from '../../migrate/transactions/saved-ledger.ts';
import { soundBytesIn } from './checksum-thread.ts';
import { LogReader } from './log-reader.ts';

const RECORDS = ['one', 'two', 'three'].flatMap((id, at) => transaction(id, at, [`${id}-a`, `${id}-b`]));
const layouts = fc.record({ perBatch: fc.integer({ min: 1, max: 4 }), gzip: fc.boolean() });

function read(batches: Buffer, position = 0, reader = new LogReader(new Ledger()), checkedBytes = 0) {
  const next = reader.readFetched({
    kind: 'state',
    label: 'log-0',
    position,
    batches,
    checkedBytes,
    highWatermark: RECORDS.length,
  });
  return { reader, next, ledger: saveLedger(reader.ledger), damage: [...reader.damage] };
}

const WHOLE = read(batchesOf(RECORDS)).ledger;

test('a reply may be cut off anywhere, and the next may begin before the position: each record is read once', () => {
  fc.assert(
    fc.property(layouts, layouts, fc.nat(), (layout, nextLayout, cut) => {
      const batches = batchesOf(RECORDS, layout);
      const first = read(batches.subarray(0, cut % batches.length));
      const second = read(batchesOf(RECORDS, nextLayout), first.next, first.reader);
      expect(second).toMatchObject({ next: RECORDS.length, ledger: WHOLE, damage: [] });
    }),
  );
});

test('a changed byte is never misread: it is on record as damage, or leaves a backlog, or changes nothing', () => {
  fc.assert(
    fc.property(layouts, fc.nat(), fc.integer({ min: 1, max: 255 }), (layout, at, flip) => {
      const batches = batchesOf(RECORDS, layout);
      batches[at % batches.length] ^= flip;
      const { next, ledger, damage } = read(batches);
      if (damage.length === 0 && next === RECORDS.length) expect(ledger).toEqual(WHOLE);
      for (const { id, topics } of ledger.histories)
        expect([`${id}-a`, `${id}-b`]).toEqual(expect.arrayContaining(topics));
    }),
    { numRuns: 1500 },
  );
});

test('any bytes at all are got through', () => {
  fc.assert(
    fc.property(fc.uint8Array({ size: 'large' }), (bytes) => read(Buffer.from(bytes)).ledger.histories.length === 0),
  );
});

test('a corrupt batch is stepped over, also when nothing follows it in the reply', () => {
  const corrupt = batchesOf(RECORDS.slice(0, 1)).fill(0xff, 70, 71);
  expect(read(corrupt)).toMatchObject({
    next: 1,
    damage: ['log-0: The record batch at offset 0 cannot be read: its checksum is wrong.'],
  });
  expect(read(Buffer.concat([corrupt, batchesOf(RECORDS.slice(1), { firstOffset: 1 })])).ledger.stateLog.records).toBe(
    RECORDS.length - 1,
  );
});

test('a reply that another thread has checked gives the same result, sound or not', () => {
  fc.assert(
    fc.property(layouts, fc.nat(), fc.nat(255), (layout, at, flip) => {
      const batches = batchesOf(RECORDS, layout);
      batches[at % batches.length] ^= flip;
      const { reader: _, ...alone } = read(batches);
      expect(read(batches, 0, undefined, soundBytesIn(batches))).toMatchObject(alone);
    }),
    { numRuns: 1000 },
  );
});
