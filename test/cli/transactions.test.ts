import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROLE } from '../../src/collect/transactions/checksum-thread.ts';
import { coordinatorPartitionOf } from '../../src/migrate/transactions/partition-count.ts';
import { goDuration } from '../../src/report/transactions/discovery.ts';
import { BINARY, scratchFolder, topicwise } from '../support/cli.ts';
import { batchesOf, compacted, transaction } from '../support/transaction-log.ts';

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

test('history that one replica has compacted away is taken from another, even a smaller one', async () => {
  const later = Array(5)
    .fill(transaction('first', 0, ['a']))
    .flat();
  const { code, yaml } = await discoverIn({
    [`stale/${SEGMENT}`]: batchesOf(RECORDS),
    [`live/${SEGMENT}`]: batchesOf([compacted('second', 1), ...later], { firstOffset: 5 }),
  });
  expect([code, yaml().individual_topics, yaml().groups[0].topics]).toEqual([0, ['c'], ['a', 'b']]);
  expect(yaml().warnings).not.toContainEqual(expect.stringContaining('Compaction'));
});

const ID_OF_PARTITION_0 = Array.from({ length: 500 }, (_, at) => `app${at}`).find(
  (id) => coordinatorPartitionOf(id, 50) === 0,
);

test.each([
  [
    'its first segments',
    { [SEGMENT.replace('00.log', '90.log')]: batchesOf(RECORDS, { firstOffset: 90 }) },
    'lacks the segment 00000000000000000000.log',
  ],
  [
    'a later segment',
    { [SEGMENT]: batchesOf(RECORDS), [SEGMENT.replace('0.log', '6.index')]: '' },
    'lacks the segment 00000000000000000006.log',
  ],
  [
    'all but the first of 50 partitions',
    { [SEGMENT]: batchesOf(transaction(ID_OF_PARTITION_0, 0, ['c'])) },
    'lacks partition(s) 1, 2',
  ],
  ['every record', { [SEGMENT]: '' }, 'hold no record'],
  [
    'a partition of the offsets log',
    { [SEGMENT]: batchesOf(RECORDS), '__consumer_offsets-1/00000000000000000000.log': '' },
    'lacks partition(s) 0 of __consumer_offsets',
  ],
])('a copy that lacks %s is incomplete', async (_, files, reason) => {
  const { code, yaml } = await discoverIn(files);
  expect([code, yaml().individual_topics, yaml().incomplete]).toEqual([3, [], [expect.stringContaining(reason)]]);
});

test('a segment that cannot be opened is named, with what to do', async () => {
  const cwd = scratchFolder();
  mkdirSync(dirname(join(cwd, SEGMENT)));
  symlinkSync('unmounted', join(cwd, SEGMENT));
  const { code, stderr } = await topicwise(['migrate', 'transactions', '--log-dir', '.'], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringMatching(/Cannot read .*0\.log.*Check --log-dir/s)]);
});

test.each([
  ['an input that was not captured', transaction('copier', 2, ['d', '__consumer_offsets']), 'inputs of 1 application'],
  ["a Flink sink's input", transaction('sink-0-1', 2, ['d']), 'inputs of 1 application'],
  ['an output of an unresolved application', [compacted('rare', 2)], 'topics of 1 unresolved application'],
])('an individual topic could be %s, and every output says so', async (_, records, doubt) => {
  const files = { [SEGMENT]: batchesOf([...records, ...RECORDS]) };
  const [{ yaml, stdout }, why] = await Promise.all([
    discoverIn(files, '--tail-consumer-offsets=false'),
    discoverIn(files, '--tail-consumer-offsets=false', '--why', 'a', 'c'),
  ]);
  expect(yaml()).toMatchObject({
    individual_topics: ['c'],
    warnings: expect.arrayContaining([expect.stringContaining(doubt)]),
  });
  expect(stdout).toMatch(new RegExp(`one at a time\\): 1\n +c\n +WARNING: The ${doubt}`));
  expect(why.stdout).toContain(doubt);
});

test('a log with gaps warns that a topic may have been tied by a transaction that compaction removed', async () => {
  const { code, yaml } = await discoverIn({ [SEGMENT]: batchesOf(RECORDS, { firstOffset: 90 }) });
  expect([code, yaml().warnings]).toEqual([0, expect.arrayContaining([expect.stringMatching(/^Compaction .* 90 /)])]);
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
  [['--stats-out', './migration.yaml'], {}, 'would overwrite the groups'],
])('wrong usage is refused: %j %j', async (args, files, message) => {
  expect(await discoverIn(files, ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test.each([/^checksum-thread-.*\.js$/, /^topicwise-transactions\.mjs$/])(
  'the checksum thread runs from %s',
  async (name) => {
    const [file] = readdirSync(dirname(BINARY)).filter((built) => name.test(built));
    const thread = new Worker(join(dirname(BINARY), file), { workerData: ROLE });
    expect(await once(thread, 'message')).toEqual(['ready']);
    const batches = batchesOf(Array(10).fill(RECORDS).flat());
    thread.postMessage([batches, Buffer.concat([batches, Buffer.from(batches).fill(0xff, 70, 71), batches])]);
    const [soundBytes] = await once(thread, 'message');
    await thread.terminate();
    expect(soundBytes).toEqual([batches.length, batches.length]);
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
