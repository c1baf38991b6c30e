import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROLE } from '../../src/collect/transactions/decoder-thread.ts';
import { goDuration } from '../../src/report/transactions/discovery.ts';
import { BINARY, scratchFolder, topicwise } from '../support/cli.ts';
import { batchesOf, transaction } from '../support/transaction-log.ts';

const SEGMENT = '__transaction_state-0/00000000000000000000.log';
const RECORDS = [...transaction('first', 0, ['a', 'b']), ...transaction('second', 1, ['c'])];

async function discoverIn(files: Record<string, Buffer | string>, ...args: string[]) {
  const cwd = scratchFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, 'copy', path)), { recursive: true });
    writeFileSync(join(cwd, 'copy', path), content);
  }
  const result = await topicwise(['migrate', 'transactions', '--log-dir', 'copy', ...args], { cwd });
  return {
    ...result,
    yaml: (version: '1.1' | '1.2' = '1.2') => parse(readFileSync(join(cwd, 'migration.yaml'), 'utf8'), { version }),
  };
}

test('replicas from several brokers are read once, as far as the longest goes', async () => {
  const files = { [`one/${SEGMENT}`]: batchesOf(RECORDS.slice(0, 4)), [`two/${SEGMENT}`]: batchesOf(RECORDS) };
  const { code, stdout } = await discoverIn(files, '--json');
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({
    individualTopics: ['c'],
    keepUp: { transaction_state_log: { records_seen: 6 } },
  });
});

test.each([
  ['cut off', batchesOf(RECORDS).subarray(0, -5), 'ends in the middle of a record batch'],
  ['corrupt', batchesOf(RECORDS).fill(1, 70, 71), 'its checksum is wrong'],
])('a %s segment makes the result incomplete', async (_, bytes, reason) => {
  const { code, yaml } = await discoverIn({ [SEGMENT]: bytes });
  expect(code).toBe(3);
  expect(yaml()).toMatchObject({
    incomplete: [expect.stringContaining(reason)],
    individual_topics: [],
    unconfirmed_topics: ['c'],
  });
  expect(yaml().groups[0].topics).toEqual(['a', 'b']);
});

test('names stay text, for readers of either YAML version and on the terminal', async () => {
  const [id, topics] = ['\x1b[2J: #\n- x', ['010', '1e3', '2027-01-02', 'constructor', 'no', 'null']];
  const { yaml, stdout } = await discoverIn({
    [SEGMENT]: batchesOf(transaction(id, 0, [...topics, '__consumer_offsets'])),
  });
  for (const version of ['1.1', '1.2'] as const)
    expect(yaml(version).groups).toMatchObject([{ topics, transactional_ids: [id] }]);
  expect(stdout).not.toContain('\x1b');
});

test.each([
  [[], { 'notes.txt': '' }, 'holds no segment of __transaction_state'],
  [
    [],
    { [SEGMENT]: '', 'a/meta.properties': 'cluster.id=a', 'b/meta.properties': 'cluster.id=b' },
    'several clusters: a, b',
  ],
  [['--why', 'a'], {}, 'expected two different topics'],
  [['--interval', '0'], {}, 'expected 100ms or more'],
  [['--out', '.'], {}, 'it is a folder'],
])('wrong usage is refused: %j %j', async (args, files, message) => {
  expect(await discoverIn(files, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test.each([/^decoder-thread-.*\.js$/, /^topicwise-transactions\.mjs$/])(
  'the decoding thread runs from %s',
  async (name) => {
    const [file] = readdirSync(dirname(BINARY)).filter((built) => name.test(built));
    const thread = new Worker(join(dirname(BINARY), file), { workerData: ROLE });
    expect(await once(thread, 'message')).toEqual(['ready']);
    const batches = batchesOf(Array(10).fill(RECORDS).flat());
    thread.postMessage([{ kind: 'state', label: '', position: 0, batches, highWatermark: 60 }]);
    const [digest] = await once(thread, 'message');
    await thread.terminate();
    expect(digest).toMatchObject({ positions: [60], ledger: { stateLog: { committed: 20 } } });
  },
);

test('durations are written as Go writes them', () => {
  expect([0, 200, 1500, 30_000, 900_000, 604_800_000].map((ms) => goDuration(ms))).toEqual([
    '0s',
    '200ms',
    '1.5s',
    '30s',
    '15m0s',
    '168h0m0s',
  ]);
});
