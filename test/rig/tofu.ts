import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runProgram } from './cache.ts';
import { findOnPath } from './debian.ts';

const FOLDER = fileURLToPath(new URL('../../.cache/opentofu', import.meta.url));

/** A real OpenTofu: the one on the path, or else conda-forge's, which is fetched once. */
export async function findTofu(): Promise<string> {
  const program = findOnPath('tofu') ?? join(FOLDER, 'bin/tofu');
  if (existsSync(program)) return program;
  const micromamba = findOnPath('micromamba');
  if (!micromamba) throw new Error('`npm run test:tofu` needs OpenTofu, or micromamba to fetch it. Install either.');
  await runProgram(micromamba, ['create', '-q', '-y', '-p', FOLDER, '-c', 'conda-forge', 'opentofu=1.11']);
  return program;
}
