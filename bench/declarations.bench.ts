import { findDeclarations } from '../src/declare/find.ts';
import { planPatch } from '../src/declare/patch.ts';
import { REMOVE } from '../src/model/declaration.ts';
import { openWorkingTree } from '../src/sources/declarations/working-tree.ts';
import { folderWith, strimziTopic, topicBlock } from '../test/support/declared.ts';
import { report } from './support.ts';

// `npm run bench -- declarations [TOPICS]`
const count = Number(process.argv[2] ?? 10_000);
const TOPICS_A_FILE = 20;
const PATCHED = 100;
const SHAPES = {
  tf: (name: string) =>
    topicBlock(
      name,
      '  partitions = 6\n  config = {\n    "retention.ms"   = "604800000" # a week\n    "cleanup.policy" = "delete"\n  }\n',
    ),
  yaml: (name: string) =>
    `---\n${strimziTopic(name, '  partitions: 6\n  config:\n    retention.ms: 604800000 # a week\n    cleanup.policy: delete\n')}`,
};

async function timed<T>(label: string, atMost: number | undefined, work: () => Promise<T> | T): Promise<T> {
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpuBefore);
  report(label, (performance.now() - startedAt) / 1000, `s, and ${((user + system) / 1e6).toFixed(2)} s of CPU`, {
    atMost,
  });
  return result;
}

const names = Array.from({ length: count }, (_, at) => `topic-${at}`);
for (const [extension, declare] of Object.entries(SHAPES)) {
  const texts: Record<string, string> = {};
  for (const [at, name] of names.entries()) {
    const file = `team-${Math.floor(at / TOPICS_A_FILE)}.${extension}`;
    texts[file] = (texts[file] ?? '') + declare(name);
  }
  const folders = [folderWith(texts)];
  const files = await timed(`Read ${count} declarations from .${extension} files`, 3, async () => {
    const opened = { repository: await openWorkingTree(), folders, states: [] };
    if (findDeclarations(opened).declarations.length !== count) throw new Error('Not all were found');
    return opened;
  });
  const changes = new Map(names.filter((_, at) => at % Math.ceil(count / PATCHED) === 0).map((name) => [name, REMOVE]));
  const patch = await timed(`Patch ${changes.size} of them`, undefined, () => planPatch(files, changes));
  if (patch.topics.size !== changes.size) throw new Error('Not all were patched');
}
