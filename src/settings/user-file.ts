import { readFileSync, statSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { messageOf, systemCodeOf, UsageError } from '../model/errors.ts';
import { formatBytes } from '../model/format.ts';

const MAX_FILE_BYTES = 256 * 2 ** 20;

const READ_PROBLEMS: Record<string, string> = {
  ENOENT: 'it does not exist',
  EISDIR: 'it is a folder',
  EACCES: 'permission was denied',
};

/** Reads a file that the user named. `what` says what it is for, as in "the CA certificate". */
export function readUserFile(path: string, what: string, maxBytes = MAX_FILE_BYTES): Buffer {
  try {
    if (statSync(path).size > maxBytes) throw new Error(`it is larger than the limit of ${formatBytes(maxBytes)}`);
    return readFileSync(path);
  } catch (error) {
    const problem = READ_PROBLEMS[systemCodeOf(error) ?? ''] ?? messageOf(error);
    throw new UsageError(`Cannot read ${what} ${path}: ${problem}.`, 'Check the path and the file.');
  }
}

/** As a browser decodes text: UTF-8, unless a byte order mark says otherwise. */
export function readUserText(path: string, what: string, maxBytes?: number): string {
  return legacyHookDecode(readUserFile(path, what, maxBytes));
}
