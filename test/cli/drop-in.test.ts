import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { commands } from '../../src/cli/commands/index.ts';
import { groupsOf } from '../../src/cli/program.ts';
import { variablesOf } from '../../src/settings/setting.ts';
import { silentLog } from '../../src/text/log.ts';
import { scratchFolder } from '../support/cli.ts';
import { runLine } from '../support/in-process.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { smallEstate } from '../support/small-estate.ts';
import { ORIGINALS } from './drop-in-table.ts';

/** Lists as the original scripts write them, with none of our own columns. */
const INPUTS = {
  'topics.csv': 'topic_name,partition_count,total_bytes,orphan_candidate\ntopic-a,2,0,True\norders,2,9000000,False\n',
  'topics.txt': '# agreed with the owners\ntopic-a\n',
  'schemas.csv': 'subject,context,version,schema_id,delete_candidate\norders-value,.,1,100001,True\n',
  'statements.csv':
    'statement_name,classification,idle_candidate\nmy-old-job,IDLE,True\nanother-job,STUCK,True\nbusy-job,ACTIVE,False\n',
};

const log = { ...silentLog, copyTo: (path: string) => writeFileSync(path, '') };

const wordsOf = (text: string) => text.split(/\s+/).filter(Boolean);

function enterFolderWithInputs() {
  const before = process.cwd();
  process.chdir(scratchFolder());
  onTestFinished(() => process.chdir(before));
  for (const [name, text] of Object.entries(INPUTS)) writeFileSync(name, text);
}

function expectFile(name: RegExp, columns: string[]) {
  const written = readdirSync('.', { recursive: true, encoding: 'utf8' });
  expect(written).toContainEqual(expect.stringMatching(name));
  const [header] = readFileSync(
    written.find((path) => name.test(path)),
    'utf8',
  ).split(/\r?\n/);
  expect(header.split(',').slice(0, columns.length)).toEqual(columns);
}

describe.each(ORIGINALS)('$command', ({ command, settings, lines }) => {
  test('has the flags, variables and defaults of the original', () => {
    const ours = groupsOf(commands.find(({ name }) => name === command)).flatMap((group) =>
      Object.values(group.fields),
    );
    const found = wordsOf(settings).flatMap((word) => {
      const [name, fixedDefault] = word.split('=');
      const setting = ours.find((candidate) => [candidate.flag, ...variablesOf(candidate)].includes(name));
      if (!setting) return [];
      return fixedDefault === undefined ? name : `${name}=${setting.default}`;
    });
    expect(found).toEqual(wordsOf(settings));
  });

  test.each(lines)('%s', async (line, outcome) => {
    enterFolderWithInputs();
    const sandbox = await sandboxFor(smallEstate(), { quirks: { flinkTransitionReads: 0, catalogNeedsSchema: false } });
    const options = outcome === 'parses' ? { parseOnly: true } : { env: sandbox.env() };
    for (const step of line.replaceAll('$', command).split(' && ')) {
      const result = await runLine(step, { ...options, log });
      expect([result.outcome ?? 'done', result.gaps?.filter(({ required }) => required) ?? []], result.text).toEqual([
        'done',
        [],
      ]);
    }

    const writes = sandbox.writes().filter(({ status }) => status < 300);
    if (typeof outcome === 'string' || 'files' in outcome) expect(sandbox.writes()).toEqual([]);
    for (const [name, columns] of outcome.files ?? []) expectFile(name, wordsOf(columns));
    for (const [method, path] of outcome.sends?.map(wordsOf) ?? []) {
      expect(writes.map((write) => `${write.method} ${write.path}`)).toContainEqual(
        expect.stringMatching(`^${method} .*${path}`),
      );
    }
    expect(sandbox.org.clusters[0].topics.has('orders') && sandbox.org.pools[0].statements.has('busy-job')).toBe(true);
  });
});
