import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, realpath, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const CACHE = fileURLToPath(new URL('../../.cache/kafka', import.meta.url));

/**
 * A folder in the ignored cache, filled once for each set of inputs. It appears by one rename, so processes that race
 * may both fill it, but none ever sees half of it.
 */
export async function cachedFolder(
  name: string,
  inputs: (string | Buffer)[],
  fill: (folder: string) => Promise<unknown>,
): Promise<string> {
  await mkdir(CACHE, { recursive: true });
  const digest = inputs.reduce((hash, input) => hash.update(input), createHash('sha256')).digest('hex');
  const folder = join(await realpath(CACHE), `${name}-${digest.slice(0, 12)}`);
  if (existsSync(folder)) return folder;
  const draft = await mkdtemp(`${folder}-draft-`);
  try {
    await fill(draft);
    await rename(draft, folder);
  } catch (error) {
    if (!existsSync(folder)) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
  return folder;
}

/** Runs a program that the rig needs. If it is missing, the error is the line that installs it. */
export async function runProgram(program: string, args: string[], cwd?: string): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, maxBuffer: 64 * 2 ** 20 })).stdout;
  } catch (error) {
    const { code, stdout, stderr } = error as { code?: string; stdout?: string; stderr?: string };
    if (code !== 'ENOENT') throw new Error(`${program} failed:\n${stdout}${stderr}`);
    const debianPackage = program === 'mvn' ? 'maven' : 'openjdk-17-jdk-headless';
    throw new Error(`The Kafka tests need ${program}. Install it with: sudo apt-get install ${debianPackage}`);
  }
}
