import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { messageOf, TopicwiseError } from '../../model/errors.ts';
import { largestSizeOf } from '../../sources/kafka/batches/batch-builder.ts';
import { type Backup, type PartitionBackup, partitionFile, savedRecords } from './files.ts';

/** What a restore has to make room for. */
export interface BackupContents {
  /** Infinite where no record has a timestamp. */
  oldestTimestamp: number;
  newestTimestamp: number;
  largestRecordBytes: number;
  /** A topic that became compacted later can hold such records, and takes none. */
  hasKeyless: boolean;
}

/** Reads the backup back from its files, and decodes every record. Throws unless all of it could be restored. */
export async function verifyBackup(backup: Backup): Promise<BackupContents> {
  const contents = { oldestTimestamp: Infinity, newestTimestamp: -Infinity, largestRecordBytes: 0, hasKeyless: false };
  for (const partition of backup.partitions) {
    try {
      await checkDigest(backup, partition);
      await checkRecords(backup, partition, contents);
    } catch (error) {
      throw new TopicwiseError(
        `The backup of topic ${backup.topic} cannot be used. ${partitionFile(backup.folder, partition.partition)}: ${messageOf(error)}`,
        'Put an intact copy of that folder in its place. If the topic still exists, back it up again.',
      );
    }
  }
  return contents;
}

async function checkDigest(backup: Backup, { partition, sha256 }: PartitionBackup): Promise<void> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(partitionFile(backup.folder, partition), { highWaterMark: 2 ** 20 }))
    hash.update(chunk);
  if (hash.digest('hex') !== sha256) throw new Error('It has changed since it was written.');
}

async function checkRecords(backup: Backup, saved: PartitionBackup, contents: BackupContents): Promise<void> {
  let count = 0;
  let previousOffset = saved.start - 1;
  for await (const chunk of savedRecords(backup, saved.partition)) {
    for (const [record] of chunk) {
      if (record.offset <= previousOffset || record.offset >= saved.end)
        throw new Error(`Offset ${record.offset} is out of place.`);
      previousOffset = record.offset;
      count++;
      contents.largestRecordBytes = Math.max(contents.largestRecordBytes, largestSizeOf(record));
      contents.hasKeyless ||= record.key === null;
      if (record.timestamp < 0) continue;
      contents.oldestTimestamp = Math.min(contents.oldestTimestamp, record.timestamp);
      contents.newestTimestamp = Math.max(contents.newestTimestamp, record.timestamp);
    }
  }
  if (count !== saved.records) throw new Error(`It holds ${count} records, where ${saved.records} were saved.`);
}
