import { closeSync, openSync, readdirSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { BatchBuilder } from '../../src/sources/kafka/batches/batch-builder.ts';
import { BatchCursor } from '../../src/sources/kafka/batches/batch-cursor.ts';
import type { KafkaRecord } from '../../src/sources/kafka/batches/format.ts';
import { RecordCursor } from '../../src/sources/kafka/batches/record-cursor.ts';

const FIRST_SEGMENT = '00000000000000000000.log';
const LEAST_WRITE_BYTES = 2 ** 20;

export function recordsIn(partitionFolder: string): KafkaRecord[] {
  const batches = new BatchCursor(readFileSync(join(partitionFolder, FIRST_SEGMENT)));
  const cursor = new RecordCursor();
  const records: KafkaRecord[] = [];
  while (batches.next()) {
    cursor.open(batches);
    while (cursor.next()) records.push(cursor.toRecord());
  }
  return records;
}

/**
 * Replaces a partition's files with the records, repeated until there are `count`. The broker must be stopped, and
 * builds the indexes when it starts. Producing millions of one-record batches would take a request for each.
 */
export function writeBacklog(partitionFolder: string, records: KafkaRecord[], count: number, recordsPerBatch: number) {
  for (const name of readdirSync(partitionFolder)) if (name.startsWith('0')) rmSync(join(partitionFolder, name));
  const builder = new BatchBuilder();
  const batches: Buffer[] = [];
  for (let offset = 0, bytes = 0; bytes < LEAST_WRITE_BYTES; offset++) {
    builder.add({ ...records[offset % records.length], offset });
    if (builder.recordCount < recordsPerBatch) continue;
    batches.push(builder.finish({ gzip: false }));
    bytes += batches[batches.length - 1].length;
  }

  const block = Buffer.concat(batches);
  const file = openSync(join(partitionFolder, FIRST_SEGMENT), 'w');
  const written = { records: 0, bytes: 0 };
  while (written.records < count) {
    let at = 0;
    for (const batch of batches) {
      if (written.records >= count) break;
      // The base offset and the leader epoch lie outside the checksum.
      block.writeUInt32BE(written.records, at + 4);
      block.writeInt32BE(0, at + 12);
      at += batch.length;
      written.records += recordsPerBatch;
    }
    written.bytes += writeSync(file, block, 0, at);
  }
  closeSync(file);
  return written;
}
