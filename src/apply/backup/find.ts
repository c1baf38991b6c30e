import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { type BackupRef, markKey } from '../../model/change.ts';
import { TopicwiseError } from '../../model/errors.ts';
import { type Backup, DESCRIPTION_FILE } from './files.ts';

const count = z.number().int().nonnegative();

const description = z.object({
  format: z.literal(1),
  clusterId: z.string(),
  topic: z.string(),
  topicId: z.string().optional(),
  configs: z.array(z.tuple([z.string(), z.string()])),
  records: count,
  bytes: count,
  partitions: z
    .array(z.object({ partition: count, start: count, end: count, records: count, bytes: count, sha256: z.string() }))
    .refine((all) => all.length > 0 && all.every(({ partition }, index) => partition === index)),
  savedAt: z.number().optional(),
  replicationFactor: count.optional(),
  commits: z
    .array(
      z.object({
        group: z.string(),
        offsets: z.array(z.object({ topic: z.string(), partition: count, offset: z.number().int() })),
      }),
    )
    .optional(),
});

/** Undefined where the folder holds no finished backup. The folder may have been moved since it was written. */
export async function readBackup(folder: string): Promise<Backup | undefined> {
  return readFile(join(folder, DESCRIPTION_FILE))
    .then((bytes) => description.parse(JSON.parse(new TextDecoder().decode(bytes))))
    .then((saved) => ({ ...saved, topicId: saved.topicId, folder }))
    .catch(() => undefined);
}

export function refTo({ topic, topicId, partitions, folder }: Backup): BackupRef {
  return { name: topic, id: topicId, endOffsets: partitions.map(({ end }) => end), folder };
}

/** Every attempt has a folder of its own, and only one that was finished has a description. */
export async function findBackup(wanted: BackupRef): Promise<Backup | undefined> {
  for (const name of ['.', ...(await readdir(wanted.folder).catch(() => []))]) {
    const backup = await readBackup(join(wanted.folder, name));
    if (backup && markKey(wanted) === markKey(refTo(backup))) return backup;
  }
  return undefined;
}

export async function demandBackup(wanted: BackupRef): Promise<Backup> {
  const backup = await findBackup(wanted);
  if (backup) return backup;
  throw new TopicwiseError(
    `The backup of topic ${wanted.name} is no longer in ${wanted.folder}.`,
    'Put that folder back, and run the command again.',
  );
}
