import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { GroupOffsets } from '../../model/change.ts';
import { messageOf, systemCodeOf, TopicwiseError } from '../../model/errors.ts';
import type { PartitionOffsets } from '../../model/inventory.ts';
import type { BatchCursor } from '../../sources/kafka/batches/batch-cursor.ts';
import { readBatchFile } from '../../sources/kafka/batches/batch-file.ts';
import type { KafkaRecord } from '../../sources/kafka/batches/format.ts';
import { RecordCursor } from '../../sources/kafka/batches/record-cursor.ts';

export interface PartitionBackup extends PartitionOffsets {
  records: number;
  bytes: number;
  sha256: string;
}

/** A finished backup of one topic. It is plain JSON, and is also saved in its folder as `backup.json`. */
export interface Backup {
  format: 1;
  folder: string;
  clusterId: string;
  topic: string;
  topicId: string | undefined;
  /** The configs that were set on the topic itself. */
  configs: [key: string, value: string][];
  records: number;
  bytes: number;
  partitions: PartitionBackup[];
  /** These three are optional, and serve a restore that has no journal. */
  savedAt?: number;
  replicationFactor?: number;
  commits?: GroupOffsets[];
}

export const DESCRIPTION_FILE = 'backup.json';

/** Records are business data, so only their owner may read the files. */
export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

/** Each holds a fetch or a batch in memory. */
const PARTITIONS_AT_ONCE = 4;

/** The partition's committed record batches, as the broker sent them. */
export function partitionFile(folder: string, partition: number): string {
  return join(folder, `partition-${partition}.log`);
}

/** Streams a partition's saved records, a chunk of the file at a time. Keep nothing of a record past its chunk. */
export async function* savedRecords(
  backup: Backup,
  partition: number,
): AsyncGenerator<Iterable<[KafkaRecord, BatchCursor]>> {
  for await (const batches of readBatchFile(partitionFile(backup.folder, partition))) yield recordsIn(batches);
}

function* recordsIn(batches: BatchCursor): Generator<[KafkaRecord, BatchCursor]> {
  const records = new RecordCursor();
  while (batches.next()) {
    records.open(batches);
    while (records.next()) yield [records.toRecord(), batches];
  }
}

/** After a failure no further partition is started, and the error waits until the running ones have ended. */
export async function forEachPartition<Partition, Result>(
  partitions: Partition[],
  work: (partition: Partition) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const failures: unknown[] = [];
  const queue = partitions.entries();
  const worker = async (): Promise<void> => {
    for (const [index, partition] of queue) {
      if (failures.length > 0) return;
      results[index] = await work(partition);
    }
  };
  await Promise.all(Array.from({ length: PARTITIONS_AT_ONCE }, () => worker().catch((error) => failures.push(error))));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** A new file survives a power cut only once its folder has been synced too. */
export async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

export function asWriteFailure(error: unknown, folder: string): unknown {
  if (error instanceof TopicwiseError || systemCodeOf(error) === undefined) return error;
  return new TopicwiseError(
    `Cannot write to ${folder}: ${messageOf(error)}.`,
    'Make room there or correct its permissions, and run the command again.',
  );
}
