import { constants, existsSync } from 'node:fs';
import { access, opendir, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import { messageOf } from '../../model/errors.ts';
import { type Evidence, measured, notMeasured } from '../../model/evidence.ts';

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
