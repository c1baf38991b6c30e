import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BackupRef } from '../../model/change.ts';
import { TopicwiseError } from '../../model/errors.ts';
import type { Backup } from './files.ts';

export function isBackupOf({ name, id, endOffsets }: BackupRef, backup: Backup): boolean {
  const ends = backup.partitions.map(({ end }) => end);
  return backup.topic === name && backup.topicId === id && ends.join() === endOffsets?.join();
}

/** Every attempt has a folder of its own, and only one that was finished has a `backup.json`. */
export async function findBackup(wanted: BackupRef): Promise<Backup | undefined> {
  for (const name of await readdir(wanted.folder).catch(() => [])) {
    const folder = join(wanted.folder, name);
    const backup = await readFile(join(folder, 'backup.json'), 'utf8')
      .then((text): Backup => JSON.parse(text))
      .catch(() => undefined);
    if (backup?.partitions && isBackupOf(wanted, backup)) return { ...backup, folder };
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
