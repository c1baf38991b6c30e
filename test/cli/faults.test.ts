import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { BINARY, readCsv, scratchFolder, startTopicwise, topicwise } from '../support/cli.ts';
import { LINES, outcomeWithoutFaults, secretsIn, survivesFaults, textUnder } from '../support/fault-runs.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { smallEstate } from '../support/small-estate.ts';

const STACK_TRACE = /\n\s+at |Something unexpected/;

/** `npm run bench -- faults` runs a thousand of these. */
describe('one seeded schedule of faults', () => {
  test('has something to lose', async () => {
    const { unused, costs } = await outcomeWithoutFaults('scan');
    expect(unused.filter((fact) => fact.startsWith('topic'))).toEqual([
      'topic topic-a',
      'topic topic-b',
      'topic topic-c',
    ]);
    expect(costs.length).toBeGreaterThan(10);
  });

  test.each(LINES.map((line, seed) => [line.split(' --')[0], seed]))('does no harm to %s', async (_, seed) => {
    await expect(survivesFaults(seed)).resolves.toBeTypeOf('number');
  });
});

async function setUp() {
  const sandbox = await sandboxFor(smallEstate());
  const options = { cwd: scratchFolder(), env: { ...sandbox.env(), RATE_LIMIT_BACKOFF_SECONDS: '0' } };
  return { sandbox, options };
}

async function expectWholeScan(options) {
  expect(await topicwise(['scan'], options)).toMatchObject({ code: 0 });
  const rows = readCsv(options.cwd, 'topicwise-report', 'orphaned_topics.csv');
  expect(
    rows
      .filter(({ verdict }) => verdict === 'unused')
      .map((row) => row.topic_name)
      .sort(),
  ).toEqual(['topic-a', 'topic-b', 'topic-c']);
}

test('scans killed at any point leave a workspace that the next one completes', async () => {
  const { sandbox, options } = await setUp();
  const codes = [];
  for (const [service, delayMs] of [
    ['metrics', 0],
    ['billing', 40],
    ['billing', 150],
  ] as const) {
    const { child, done } = startTopicwise(['scan'], options);
    const stop = sandbox.onRequest((request) => {
      if (request.service === service) setTimeout(() => child.kill('SIGKILL'), delayMs);
    });
    codes.push((await done).code);
    stop();
  }
  expect(codes).toContain(null);
  await expectWholeScan(options);
});

// A limit on the size of files makes writes fail part of the way through, as a full disk does.
function scanWithFileLimit(blocks: number, options): Promise<{ code: unknown; output: string }> {
  // A full disk sends no signal, so the one that comes with the limit is ignored.
  const node = [process.execPath, '--import', "data:text/javascript,process.on('SIGXFSZ',()=>{})"];
  const args = ['-c', `ulimit -f ${blocks} && exec "$@"`, 'sh', ...node, BINARY, 'scan'];
  return new Promise((resolve) =>
    execFile('/bin/sh', args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code, output: stdout + stderr }),
    ),
  );
}

test('a scan that runs out of room says so, and leaves the last report and a sound workspace', async () => {
  const { options } = await setUp();
  await expectWholeScan(options);
  const report = textUnder(join(options.cwd, 'topicwise-report'));

  for (const blocks of [0, 4]) {
    const { code, output } = await scanWithFileLimit(blocks, options);
    expect([1, 2], output).toContain(code);
    expect(output).toMatch(/too large|disk is full/i);
    expect(output).not.toMatch(STACK_TRACE);
    expect(textUnder(join(options.cwd, 'topicwise-report'))).toBe(report);
  }
  await expectWholeScan(options);
});

test('no secret reaches any output, even when the services quote it back', async () => {
  const { sandbox, options } = await setUp();
  const planted = 'planted-in-a-url';
  sandbox.org.clusters[0].addConnector('jdbc', {
    config: { 'connection.url': `jdbc:postgresql://db/shop?password=${planted}` },
  });
  const quoted = [...sandbox.org.apiKeys.values()].map(
    ({ id, secret }) => `${secret} Basic ${btoa(`${id}:${secret}`)}`,
  );
  const lines = [['scan'], ['doctor'], ['connectors', 'dump']];
  let said = '';
  const run = async (args: string[]) => {
    const { stdout, stderr } = await topicwise([...args, '--log-level', 'debug'], options);
    said += stdout + stderr;
  };
  for (const args of lines) await run(args);
  for (const [index, text] of quoted.entries()) {
    const fault = { status: 400, body: { message: `Rejected ${text}` } };
    sandbox.faults.add({ when: ({ key }) => key === [...sandbox.org.apiKeys.keys()][index], fault });
  }
  for (const args of [['scan', '--json'], ['doctor']]) await run(args);

  const everything = said + textUnder(options.cwd);
  expect(said).toContain('Rejected');
  expect(said).not.toMatch(STACK_TRACE);
  expect(secretsIn(everything, sandbox)).toEqual([]);
  expect(everything).not.toContain(planted);
});

test('a reply that pours out for ever is refused', async () => {
  const { sandbox, options } = await setUp();
  sandbox.faults.add({ service: 'flink', fault: 'flood' });
  const { code, stderr } = await topicwise(['flink', 'idle'], options);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/limit|large/)]);
});
