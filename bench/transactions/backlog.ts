import { closeSync, fsyncSync, openSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { BatchBuilder } from '../../src/sources/kafka/batches/batch-builder.ts';
import { BatchCursor } from '../../src/sources/kafka/batches/batch-cursor.ts';
import { BASE_OFFSET_AT, type KafkaRecord, LEADER_EPOCH_AT } from '../../src/sources/kafka/batches/format.ts';
import { RecordCursor } from '../../src/sources/kafka/batches/record-cursor.ts';

const FIRST_SEGMENT = '00000000000000000000';
const WRITE_BYTES = 2 ** 20;
const INDEX_EVERY_BYTES = 4096;

export function recordsIn(partitionFolder: string): KafkaRecord[] {
  const batches = new BatchCursor(readFileSync(join(partitionFolder, `${FIRST_SEGMENT}.log`)));
  const cursor = new RecordCursor();
  const records: KafkaRecord[] = [];
  while (batches.next()) {
    cursor.open(batches);
    while (cursor.next()) records.push(cursor.toRecord());
  }
  return records;
}

export function batchOf(recordAt: (index: number) => KafkaRecord, first: number, count: number): Buffer {
  const builder = new BatchBuilder();
  for (let offset = first; offset < first + count; offset++) {
    const { key, value, timestamp } = recordAt(offset);
    builder.add({ key, value, timestamp, offset, headers: [] });
  }
  return builder.finish({ gzip: false });
}

/**
 * Fills the empty partition of a stopped broker with `batchCount` batches, and gives their size. Producing millions of
 * one-record batches, as a coordinator writes them, would take a request for each.
 */
export function writePartition(
  folder: string,
  batchCount: number,
  recordsPerBatch: number,
  batchAt: (index: number) => Buffer,
) {
  const file = openSync(join(folder, `${FIRST_SEGMENT}.log`), 'w');
  const block = Buffer.allocUnsafe(2 * WRITE_BYTES);
  const index: number[] = [];
  let [written, filled, indexedAt] = [0, 0, 0];
  for (let number = 0; number < batchCount; number++) {
    const [baseOffset, position] = [number * recordsPerBatch, written + filled];
    const size = batchAt(number).copy(block, filled);
    // The base offset and the leader epoch lie outside the checksum.
    block.writeUInt32BE(baseOffset, filled + BASE_OFFSET_AT + 4);
    block.writeInt32BE(0, filled + LEADER_EPOCH_AT);
    filled += size;
    if (position - indexedAt >= INDEX_EVERY_BYTES) {
      index.push(baseOffset + recordsPerBatch - 1, position);
      indexedAt = position;
    }
    if (filled < WRITE_BYTES && number < batchCount - 1) continue;
    written += writeSync(file, block, 0, filled);
    filled = 0;
  }
  // Otherwise the system writes it out while the runs are timed.
  fsyncSync(file);
  closeSync(file);
  writeFileSync(join(folder, `${FIRST_SEGMENT}.index`), Buffer.from(Int32Array.from(index).buffer).swap32());
  return written;
}
