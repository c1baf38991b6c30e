import { randomUUID } from 'node:crypto';
import { mkdir, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf, systemCodeOf, TopicwiseError, UsageError } from '../model/errors.ts';
import { type FileContent, replaceFile } from '../store/replace-file.ts';

const WRITE_PROBLEMS: Record<string, string> = {
  EACCES: 'permission was denied',
  EPERM: 'permission was denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ENOTDIR: 'a part of the path is a file',
  EEXIST: 'a part of the path is a file',
  ENOENT: 'its folder cannot be created',
};

export interface OutputFile {
  name: string;
  content: string | Buffer;
}

function problemOf(error: unknown): string {
  return WRITE_PROBLEMS[systemCodeOf(error) ?? ''] ?? messageOf(error);
}

/** A pipe or a device, such as /dev/stdout, which must be written to and not replaced. */
export async function isStream(path: string): Promise<boolean> {
  const existing = await stat(path).catch(() => undefined);
  return existing !== undefined && !existing.isFile() && !existing.isDirectory();
}

/** Call it before the work starts. It creates the folder. */
export async function checkWritable(path: string): Promise<void> {
  try {
    if (await isStream(path)) return;
    if ((await stat(path).catch(() => undefined))?.isDirectory()) throw new Error('it is a folder');
    await mkdir(dirname(path), { recursive: true });
    const probe = join(dirname(path), `.topicwise-${randomUUID()}`);
    await writeFile(probe, 'probe').finally(() => rm(probe, { force: true }));
  } catch (error) {
    throw new UsageError(`Cannot write ${path}: ${problemOf(error)}.`, 'Choose another output path.');
  }
}

export async function writeOutput(path: string, content: FileContent, options: { mode?: number } = {}): Promise<void> {
  try {
    await mkdir(dirname(path), { recursive: true });
    if (await isStream(path)) await writeFile(path, content);
    else await replaceFile(path, content, options);
  } catch (error) {
    if (error instanceof TopicwiseError) throw error;
    throw new TopicwiseError(
      `Cannot write ${path}: ${problemOf(error)}.`,
      'Make room or choose another path. Any earlier file is unchanged.',
    );
  }
}

/** Gives the paths. */
export function writeOutputs(folder: string, files: OutputFile[]): Promise<string[]> {
  return Promise.all(
    files.map(async ({ name, content }) => {
      await writeOutput(join(folder, name), content);
      return join(folder, name);
    }),
  );
}
