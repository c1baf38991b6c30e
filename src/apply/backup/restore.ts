import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { SourceError } from '../../model/errors.ts';
import type { CommittedOffset, PartitionOffsets } from '../../model/inventory.ts';
import type { Producer } from '../../sources/kafka/batches/batch-builder.ts';
import type { KafkaRecord } from '../../sources/kafka/batches/format.ts';
import { readTopicConfigs, type TopicConfigs } from '../../sources/kafka/configs.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { readOffsets } from '../../sources/kafka/offsets.ts';
import { readRecords } from '../../sources/kafka/read-records.ts';
import { allOf, demandFor, orThrow } from '../../sources/kafka/refusals.ts';
import { newProducer } from '../../sources/kafka/writes/produce.ts';
import { alterTopicConfigs } from '../../sources/kafka/writes/topics.ts';
import { replaceFile } from '../../store/replace-file.ts';
import { asWriteFailure, type Backup, forEachPartition, PRIVATE_FILE, savedRecords } from './files.ts';
import { foreignRecords, replayPartition } from './replay.ts';
import { changesToTakeBack, retentionChange, sizeChange, timestampChanges } from './restore-configs.ts';
import { type Translate, translateOffsets } from './translate.ts';
import { type BackupContents, verifyBackup } from './verify.ts';

export interface Restored {
  records: number;
  /** Where each of the given commits points in the restored topic. */
  translate: Translate;
  /** The retention, where it had to be raised. It stays so, and the user has to be told. */
  keptConfigs: Map<string, string>;
}

const BATCH_BYTES = 900_000;

const savedProducer = z.object({ id: z.string().regex(/^\d+$/), epoch: z.number().int() });

/**
 * Replays a backup into its topic, which has to exist again. Called again after any failure, it goes on where it
 * stopped. It refuses a topic that holds other records before it changes anything.
 */
export async function restoreTopic(
  kafka: KafkaConnection,
  backup: Backup,
  { commits }: { commits: readonly CommittedOffset[] },
): Promise<Restored> {
  const contents = await verifyBackup(backup);
  const unfinished = await findUnfinished(kafka, backup);
  if (unfinished.length > 0) await replay(kafka, backup, contents, unfinished);
  const original = new Map(backup.configs);
  const { overrides } = await configsOf(kafka, backup);
  await alterConfigs(kafka, backup, changesToTakeBack(overrides, original, contents));
  return {
    records: backup.records,
    translate: await translateOffsets(backup, commits),
    keptConfigs: new Map(
      [...overrides].filter(([key, value]) => key === 'retention.ms' && value !== original.get(key)),
    ),
  };
}

/** The partitions that still lack records. A partition's end offset is the number that it has been given. */
async function findUnfinished(kafka: KafkaConnection, backup: Backup): Promise<PartitionOffsets[]> {
  const { topic, partitions } = backup;
  const targets = demandFor(await readOffsets(kafka, [topic]), topic);
  if (targets.length < partitions.length) {
    const message = `Topic ${topic} has ${targets.length} partitions, and its backup has ${partitions.length}.`;
    throw new SourceError('failed', message, 'Add the missing partitions, and run the command again.');
  }
  const unfinished = await forEachPartition(partitions, async ({ partition, records }) => {
    const target = targets[partition] as PartitionOffsets;
    const present = Math.min(target.end, records);
    if (present > 0 && !(await holdsSavedRecord(kafka, backup, partition, present - 1)))
      throw foreignRecords(topic, partition);
    return present < records ? [target] : [];
  });
  return unfinished.flat();
}

async function holdsSavedRecord(
  kafka: KafkaConnection,
  backup: Backup,
  partition: number,
  offset: number,
): Promise<boolean> {
  const found: KafkaRecord[] = [];
  const visit = (record: KafkaRecord): 'stop' => {
    found.push(record);
    return 'stop';
  };
  await readRecords(kafka, backup.topic, {
    ranges: [{ partition, start: offset, end: offset + 1 }],
    byteBudget: 1,
    visit,
  });
  let index = 0;
  for await (const chunk of savedRecords(backup, partition)) {
    for (const [record] of chunk) {
      if (index++ === offset) return isDeepStrictEqual(found, [{ ...record, offset }]);
    }
  }
  return false;
}

async function replay(
  kafka: KafkaConnection,
  backup: Backup,
  contents: BackupContents,
  targets: PartitionOffsets[],
): Promise<void> {
  const { effective } = await configsOf(kafka, backup);
  const producer = await producerFor(kafka, backup);
  const now = Date.now();
  await alterConfigs(
    kafka,
    backup,
    new Map([...timestampChanges(effective, contents, now), ...retentionChange(effective, contents, now)]),
  );
  const batchBytes = Math.min(BATCH_BYTES, 0.9 * Number(effective.get('max.message.bytes') ?? Infinity));
  const allowLargestRecord = (): Promise<void> => alterConfigs(kafka, backup, sizeChange(contents));
  await forEachPartition(targets, ({ partition, end }) =>
    replayPartition({ kafka, backup, producer, batchBytes, allowLargestRecord }, partition, end),
  );
}

/** Every run writes under one producer id, which is on disk before its first use. */
async function producerFor(kafka: KafkaConnection, { folder }: Backup): Promise<Producer> {
  const file = join(folder, `producer-${createHash('sha256').update(kafka.clusterId).digest('hex').slice(0, 12)}.json`);
  const saved = await readFile(file, 'utf8')
    .then((text) => savedProducer.parse(JSON.parse(text)))
    .catch(() => undefined);
  if (saved) return saved;
  const producer = await newProducer(kafka);
  await replaceFile(file, JSON.stringify(producer), { mode: PRIVATE_FILE }).catch((error) => {
    throw asWriteFailure(error, folder);
  });
  return producer;
}

async function configsOf(kafka: KafkaConnection, { topic }: Backup): Promise<TopicConfigs> {
  return demandFor(await readTopicConfigs(kafka, [topic]), topic);
}

async function alterConfigs(
  kafka: KafkaConnection,
  { topic }: Backup,
  changes: Map<string, string | undefined>,
): Promise<void> {
  if (changes.size > 0) orThrow(allOf(await alterTopicConfigs(kafka, [{ topic, changes }])));
}
