import { constants, existsSync } from 'node:fs';
import { access, mkdir, opendir, statfs, writeFile } from 'node:fs/promises';
import { dirname, join, resolve, sep } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { type Evidence, measured, notMeasured } from '../../model/evidence.ts';
import type { Run } from '../../run/run.ts';
import { asWriteFailure, PRIVATE_FOLDER } from './files.ts';

/** It stands beside the folder of data files, which is the only one that the workspace prunes. */
export function defaultBackupFolder({ workspace }: Run): string {
  return resolve(workspace.folder, 'backups');
}

/** The workspace is often in a repository, beside the settings file, and records must not be committed from there. */
export async function keepOutOfGit(run: Run, folder: string): Promise<void> {
  const root = defaultBackupFolder(run);
  if (!folder.startsWith(root + sep)) return;
  try {
    await mkdir(root, { recursive: true, mode: PRIVATE_FOLDER });
    await writeFile(join(root, '.gitignore'), '*\n');
  } catch (error) {
    throw asWriteFailure(error, root);
  }
}

/** The bytes that this user could write under a folder, which need not exist yet. It creates nothing. */
export async function freeBytesAt(folder: string): Promise<Evidence<number>> {
  if (!existsSync(folder) && dirname(folder) !== folder) return freeBytesAt(dirname(folder));
  try {
    await (await opendir(folder)).close();
    await access(folder, constants.W_OK);
    const { bavail, bsize } = await statfs(folder);
    return measured(bavail * bsize);
  } catch (error) {
    return notMeasured(
      'failed',
      `Cannot write to ${folder}: ${messageOf(error)}.`,
      'Correct that, or name another folder in --backup-data.',
    );
  }
}
