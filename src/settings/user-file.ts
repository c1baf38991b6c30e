import { closeSync, fstatSync, openSync, readSync, type Stats, statSync } from 'node:fs';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { messageOf, systemCodeOf, UsageError } from '../model/errors.ts';
import { formatBytes } from '../text/format.ts';

const MAX_FILE_BYTES = 256 * 2 ** 20;

const READ_PROBLEMS: Record<string, string> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission was denied',
};

/** A pipe gives its bytes once, and a second reader would take it for an empty file. */
const drainedPipes = new Map<string, Buffer>();

const stampsWhenRead = new Map<string, string>();
let version = 0;

function stampOf(stats: Stats | undefined): string {
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** A number that rises whenever a file that this process has read is found to have changed. */
export function userFilesVersion(): number {
  for (const path of stampsWhenRead.keys()) noteStamp(path, statSync(path, { throwIfNoEntry: false }));
  return version;
}

function noteStamp(path: string, stats: Stats | undefined): void {
  const stamp = stampOf(stats);
  if ((stampsWhenRead.get(path) ?? stamp) !== stamp) version++;
  stampsWhenRead.set(path, stamp);
}

/** Reads a file or pipe that the user named. `what` says what it is for, as in "the CA certificate". */
export function readUserFile(path: string, what: string, maxBytes = MAX_FILE_BYTES): Buffer {
  try {
    return drainedPipes.get(path) ?? readUpTo(path, maxBytes);
  } catch (error) {
    const problem = READ_PROBLEMS[systemCodeOf(error) ?? ''] ?? messageOf(error);
    throw new UsageError(`Cannot read ${what} ${path}: ${problem}.`, 'Check the path and the file.');
  }
}

function readUpTo(path: string, maxBytes: number): Buffer {
  const tooLarge = (): Error => new Error(`it is larger than the limit of ${formatBytes(maxBytes)}`);
  const file = openSync(path, 'r');
  try {
    const stats = fstatSync(file);
    if (stats.isFile()) noteStamp(path, stats);
    if (stats.size > maxBytes) throw tooLarge();
    // A pipe has no size. The pages of its buffer take no memory until they are filled.
    const buffer = Buffer.allocUnsafe((stats.isFile() && stats.size > 0 ? stats.size : maxBytes) + 1);
    let [length, read] = [0, 0];
    do {
      read = readSync(file, buffer, length, buffer.length - length, null);
      length += read;
    } while (read > 0 && length < buffer.length);
    if (length > maxBytes) throw tooLarge();
    const bytes = buffer.subarray(0, length);
    if (!stats.isFile()) drainedPipes.set(path, bytes);
    return bytes;
  } finally {
    closeSync(file);
  }
}

/** UTF-8, unless a byte order mark says UTF-16. Nothing is replaced, since two names could then become one. */
export function readUserText(path: string, what: string, maxBytes?: number): string {
  const bytes = readUserFile(path, what, maxBytes);
  const refusal = (problem: string): UsageError =>
    new UsageError(
      `Cannot read ${what} ${path}: ${problem}.`,
      'Save it as UTF-8, which a spreadsheet calls "CSV UTF-8".',
    );
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw refusal(`it is not ${encoding.toUpperCase()} text. It may be in Windows-1252 ("ANSI"), or not a text file`);
  }
  if (text.includes('\0')) throw refusal('it is not a text file, or is UTF-16 with no byte order mark');
  return text;
}
