import { execFileSync } from 'node:child_process';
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

export function git(folder: string, ...args: string[]): string {
  return execFileSync('git', args, { cwd: folder, encoding: 'utf8', env: { PATH: process.env.PATH }, stdio: 'pipe' });
}

export function topicBlock(name: string, more = ''): string {
  return `resource "kafka_topic" "${name}" {\n  name = "${name}"\n${more}}\n`;
}

export function strimziTopic(name: string, spec = '  partitions: 1\n', metadata = ''): string {
  return `apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: ${name}\n${metadata}spec:\n${spec}`;
}
