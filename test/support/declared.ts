import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { openWorkingTree } from '../../src/sources/declarations/working-tree.ts';
import { scratchFolder } from './cli.ts';

/** A new folder with these files in it. */
export function folderWith(texts: Record<string, string>): string {
  const folder = realpathSync(scratchFolder());
  for (const [name, text] of Object.entries(texts)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export async function declaringFiles(texts: Record<string, string>, states = []) {
  return { repository: await openWorkingTree(), folders: [folderWith(texts)], states };
}
