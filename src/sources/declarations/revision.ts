import { execFile } from 'node:child_process';
import { mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { SourceError, systemCodeOf, UsageError } from '../../model/errors.ts';

const MOST_OUTPUT_BYTES = 256 * 2 ** 20;
const SUBMODULE_ENTRY = /^160000 \w+ \d\t(.*)$/s;

export interface Checkout {
  folder: string;
  /** Git leaves these folders empty. From the top of the repository. */
  submodules: string[];
  remove(): Promise<void>;
}

/** Writes a revision's files to a temporary folder, through an index of its own. The repository is only read. */
export async function checkOut(top: string, ref: string): Promise<Checkout> {
  if (ref.startsWith('-')) throw new UsageError(`"${ref}" is not a revision.`, 'Give a branch, a tag or a commit.');
  const scratch = await realpath(await mkdtemp(join(tmpdir(), 'topicwise-')));
  const remove = (): Promise<void> => rm(scratch, { recursive: true, force: true });
  const git = async (problem: string, ...args: string[]): Promise<string> => {
    const settings = ['splitIndex', 'sparseCheckout', 'fsmonitor'].flatMap((name) => ['-c', `core.${name}=false`]);
    const env = { ...process.env, GIT_INDEX_FILE: join(scratch, 'index') };
    try {
      const options = { cwd: top, env, maxBuffer: MOST_OUTPUT_BYTES };
      return (await promisify(execFile)('git', [...settings, ...args], options)).stdout;
    } catch (error) {
      if (systemCodeOf(error) === 'ENOENT') throw new SourceError('failed', 'Git is not installed.', 'Install it.');
      const said = String((error as { stderr?: string }).stderr ?? '').split('\n')[0];
      throw new SourceError(
        'failed',
        `Git ${problem} ${ref}${said ? ` (${said})` : ''}.`,
        'Check the name, and fetch it if the clone is shallow.',
      );
    }
  };
  try {
    const folder = join(scratch, 'files');
    await mkdir(folder);
    const commit = await git('cannot find', 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
    await git('cannot read', 'read-tree', commit.trim());
    await git('cannot check out', 'checkout-index', '--all', `--prefix=${folder}/`);
    const entries = (await git('cannot list', 'ls-files', '--stage', '-z')).split('\0');
    return { folder, submodules: entries.flatMap((entry) => SUBMODULE_ENTRY.exec(entry)?.[1] ?? []), remove };
  } catch (error) {
    await remove();
    throw error;
  }
}
