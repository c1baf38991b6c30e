import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { cachedFolder } from './cache.ts';

const run = promisify(execFile);

export function findOnPath(program: string): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return folders.map((folder) => join(folder, program)).find((path) => existsSync(path));
}

/** A self-contained program from PATH, else from the first of these Debian packages that exists. It needs no root. */
export async function findOrUnpack(program: string, packages: string[]): Promise<string> {
  const installed = findOnPath(program);
  if (installed) return installed;
  let problem = '';
  for (const name of packages) {
    try {
      return join(await cachedFolder(name, [process.arch], (folder) => unpack(name, folder)), 'usr/bin', program);
    } catch (error) {
      problem = String(error);
    }
  }
  const fix = `sudo apt-get install ${packages.at(-1)} (macOS: brew install ${packages.at(-1)})`;
  throw new Error(`The tests need ${program}. Install it with: ${fix}`, { cause: problem });
}

async function unpack(name: string, folder: string): Promise<void> {
  // A new machine has no package lists, and only root may fill the system's.
  const state = join(folder, 'apt');
  await mkdir(join(state, 'lists/partial'), { recursive: true });
  const options = ['-o', `Dir::State::Lists=${join(state, 'lists')}`, '-o', `Dir::Cache=${state}`];
  await run('apt-get', [...options, 'update']);
  await run('apt-get', [...options, 'download', name], { cwd: state });
  for (const file of await readdir(state))
    if (file.endsWith('.deb')) await run('dpkg', ['-x', join(state, file), folder]);
  await rm(state, { recursive: true });
}
