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
      return join(await cachedFolder(name, [process.arch], (folder) => unpack([name], folder)), 'usr/bin', program);
    } catch (error) {
      problem = String(error);
    }
  }
  const fix = `sudo apt-get install ${packages.at(-1)} (macOS: brew install ${packages.at(-1)})`;
  throw new Error(`The tests need ${program}. Install it with: ${fix}`, { cause: problem });
}

/** Unpacks packages and the dependencies that this machine lacks, and gives the folder that stands for `/`. */
export async function unpackWithDependencies(program: string, packages: string[]): Promise<string> {
  try {
    return await cachedFolder(program, [process.arch, ...packages], (folder) => unpack(packages, folder, true));
  } catch (cause) {
    throw new Error(`The tests need ${program}. Install it with: sudo apt-get install ${packages.join(' ')}`, {
      cause,
    });
  }
}

async function unpack(packages: string[], folder: string, withDependencies = false): Promise<void> {
  // A new machine has no package lists, and only root may fill the system's.
  const state = join(folder, 'apt');
  await mkdir(join(state, 'lists/partial'), { recursive: true });
  const options = ['-o', `Dir::State::Lists=${join(state, 'lists')}`, '-o', `Dir::Cache=${state}`];
  const apt = async (...args: string[]) => (await run('apt-get', [...options, ...args], { cwd: state })).stdout;
  await apt('update');
  const plan = withDependencies ? await apt('install', '--simulate', '--no-install-recommends', ...packages) : '';
  await apt('download', ...new Set([...packages, ...[...plan.matchAll(/^Inst (\S+)/gm)].map(([, name]) => name)]));
  for (const file of await readdir(state))
    if (file.endsWith('.deb')) await run('dpkg', ['-x', join(state, file), folder]);
  await rm(state, { recursive: true });
}
