import { randomUUID } from 'node:crypto';
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export type FileContent = string | Buffer | AsyncIterable<Buffer>;

/**
 * Replaces a file atomically: a reader, or a run after a crash, sees the old one or the new one, whole.
 * A symbolic link is followed, and the file keeps its permissions unless `mode` is given.
 * The write-file-atomic package is no substitute: it ignores a short write, so a full disk would leave half a file.
 */
export async function replaceFile(path: string, content: FileContent, { mode }: { mode?: number } = {}): Promise<void> {
  const target = await realpath(path).catch(() => path);
  const unfinished = join(dirname(target), `.topicwise-${randomUUID()}`);
  try {
    await writeFile(unfinished, content, {
      flush: true,
      mode: mode ?? (await stat(target).catch(() => undefined))?.mode,
    });
    await rename(unfinished, target);
  } finally {
    await rm(unfinished, { force: true });
  }
}
