import { SourceError } from '../../model/errors.ts';
import { BatchBuilder, largestSizeOf, type Producer } from '../../sources/kafka/batches/batch-builder.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { type Answer, hasCode, orThrow } from '../../sources/kafka/refusals.ts';
import { produce } from '../../sources/kafka/writes/produce.ts';
import { type Backup, savedRecords } from './files.ts';

export interface Replay {
  kafka: KafkaConnection;
  backup: Backup;
  producer: Producer;
  batchBytes: number;
  allowLargestRecord(): Promise<void>;
}

const CONFIG_PAUSES_MS = [0, 200, 1000];

/**
 * Produces a partition's saved records from the `present`th on, so that the nth lands at offset n. That number is also
 * its sequence number, so the broker drops whatever a killed run still had on its way.
 */
export async function replayPartition(replay: Replay, partition: number, present: number): Promise<void> {
  const builder = new BatchBuilder();
  let index = 0;
  let gzip = false;
  const flush = async (): Promise<void> => {
    const { baseOffset } = builder;
    await send(replay, partition, builder.finish({ gzip, producer: replay.producer }), baseOffset);
    gzip = false;
  };
  for await (const chunk of savedRecords(replay.backup, partition)) {
    for (const [record, batch] of chunk) {
      record.offset = index++;
      if (record.offset < present) continue;
      if (builder.recordCount > 0 && builder.size + largestSizeOf(record) > replay.batchBytes) await flush();
      builder.add(record);
      // Records that were compressed stay so, in the one codec that every client has.
      gzip ||= batch.isCompressed;
    }
  }
  if (builder.recordCount > 0) await flush();
}

async function send(replay: Replay, partition: number, batch: Buffer, expectedOffset: number): Promise<void> {
  const { kafka, backup } = replay;
  const sendOnce = async (): Promise<Answer<number>> =>
    (await produce(kafka, [{ topic: backup.topic, partition, batch }]))[0] as Answer<number>;
  let answer = await sendOnce();
  for (const pauseMs of CONFIG_PAUSES_MS) {
    if (!hasCode(answer, 'MESSAGE_TOO_LARGE')) break;
    await replay.allowLargestRecord();
    await kafka.pause(pauseMs);
    answer = await sendOnce();
  }
  if (orThrow(answer) !== expectedOffset) throw foreignRecords(backup.topic, partition);
}

export function foreignRecords(topic: string, partition: number): SourceError {
  return new SourceError(
    'failed',
    `Partition ${partition} of ${topic} holds records that are not from the backup, so the backup cannot be replayed in order.`,
    'The backup is unchanged. Undo again, which restores it under another name, or give `topics restore` one with --as.',
    { code: 'FOREIGN_RECORDS' },
  );
}
