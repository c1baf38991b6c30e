import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { oneCluster } from '../../src/collect/clusters.ts';
import { collectDependencies } from '../../src/collect/dependencies/graph.ts';
import { Organisation } from '../../src/sandbox/index.ts';
import { type ConnectWorker, startConnect } from '../rig/connect.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { without } from '../support/simulated.ts';

const COMPACTED = { 'cleanup.policy': 'compact' };
const SOURCE = 'org.apache.kafka.connect.file.FileStreamSourceConnector';
const SINK = 'org.apache.kafka.connect.file.FileStreamSinkConnector';
const PATIENTLY = { timeout: 120_000, interval: 200 };

let kafka: KafkaCluster;
let worker: ConnectWorker;

const brokerFlags = () => ({ '--brokers': kafka.bootstrap, '--tls': false });
const ask = async (path: string) => (await fetch(`${worker.url}/connectors/${path}`)).text();

async function registryEnv(org: Organisation) {
  return without((await sandboxFor(org)).env(), /^(?!CONFLUENT_SCHEMA)/);
}

beforeAll(async () => {
  kafka = await startKafka();
  const stores = { 'config.storage.topic': 'alpha', 'status.storage.topic': 'beta', 'offset.storage.topic': 'gamma' };
  [worker] = await Promise.all([
    startConnect(kafka, stores),
    kafka.clients.createTopics([
      ...['lines', 'routed', 'still', 'dead-letters', 'plain'],
      ...['table', 'empty-table', 'delta'].map((name) => ({ name, configs: COMPACTED })),
    ]),
  ]);
  await kafka.clients.produce([
    { topic: 'table', key: 'customer-1', value: 'v' },
    { topic: 'delta', key: '{"keytype":"NOOP","magic":0}' },
  ]);
});

afterAll(async () => {
  await worker?.stop();
  await kafka?.stop();
});

async function holders(env: Record<string, string>) {
  const graph = await inRun({ env, flags: brokerFlags() }, async (run) =>
    collectDependencies(run, await oneCluster(run)),
  );
  expect(graph.gaps.filter(({ required }) => required)).toEqual([]);
  const held = [...graph.byTopic].flatMap(([topic, dependants]) =>
    dependants.filter(({ kind }) => kind !== 'group').map(({ detail }) => [topic, detail]),
  );
  return Object.fromEntries(held);
}

describe('a real Connect worker', () => {
  test('while its offsets topic is empty, every empty compacted topic may be that one', async () => {
    await vi.waitFor(async () => {
      const held = await holders({});
      expect(held.alpha).toContain('keeps its configs');
      expect(Object.keys(held).sort()).toEqual(['alpha', 'beta', 'delta', 'empty-table', 'gamma']);
      expect(held.gamma).toContain('may keep');
    }, PATIENTLY);
  });

  test('connectors idle tells moving, still and failed connectors apart, with CONNECT_URL alone', async () => {
    const [moving, still] = [join(worker.folder, 'moving.txt'), join(worker.folder, 'still.txt')];
    await Promise.all([writeFile(moving, 'a\n'), writeFile(still, 'a\n')]);
    await worker.addConnector('moving', {
      'connector.class': SOURCE,
      file: moving,
      topic: 'lines',
      transforms: 'route',
      'transforms.route.type': 'org.apache.kafka.connect.transforms.RegexRouter',
      'transforms.route.regex': '(.*)',
      'transforms.route.replacement': 'routed',
    });
    await worker.addConnector('still one+a', { 'connector.class': SOURCE, file: still, topic: 'still' });
    await worker.addConnector('broken', {
      'connector.class': SINK,
      file: join(worker.folder, 'no', 'such', 'hunter2'),
      'topics.regex': 'sti.+',
      'errors.deadletterqueue.topic.name': 'dead-letters',
      'connection.url': 'jdbc:postgresql://db/shop?password=hunter2',
      'connection.password': 'hunter2',
    });
    const position = (name: string, at: number) =>
      vi.waitFor(
        async () => expect(await ask(`${encodeURIComponent(name)}/offsets`)).toContain(`"position":${at}`),
        PATIENTLY,
      );
    await Promise.all([position('moving', 2), position('still one+a', 2)]);
    await vi.waitFor(async () => expect(await ask('broken/status')).toContain('FAILED'), PATIENTLY);

    const cwd = scratchFolder();
    const classes = async () => {
      const { code, stderr } = await topicwise(['connectors', 'idle'], { cwd, env: { CONNECT_URL: worker.url } });
      expect(code, stderr).toBe(0);
      const rows = readCsv(cwd, 'idle_connectors.csv');
      expect(rows[0].cluster_id).toBe(kafka.clusterId);
      expect(JSON.stringify(rows)).not.toContain('hunter2');
      return Object.fromEntries(rows.map((row) => [row.connector_name, row.classification]));
    };
    expect(await classes()).toEqual({ moving: 'BASELINE', 'still one+a': 'BASELINE', broken: 'FAILED' });
    await appendFile(moving, 'b\n');
    await position('moving', 4);
    expect(await classes()).toEqual({ moving: 'ACTIVE', 'still one+a': 'IDLE', broken: 'FAILED' });
  });

  test('connectors dump hides what the worker gives in the clear', async () => {
    const { code, cwd, stdout } = await topicwise(['connectors', 'dump', '--json'], {
      env: { CONNECT_URL: worker.url },
    });
    const { file, redactedKeys } = JSON.parse(stdout).connectors.find(
      ({ name }: { name: string }) => name === 'broken',
    );
    const text = await readFile(join(cwd, file), 'utf8');
    expect([code, redactedKeys.sort()]).toEqual([0, ['connection.password', 'connection.url', 'file']]);
    expect(text).not.toContain('hunter2');
    expect(JSON.parse(text)).toMatchObject({
      'topics.regex': 'sti.+',
      'connection.url': expect.stringContaining('//db/shop?'),
    });
  });

  test("its own topics, the registry's and its connectors' are held whatever their names", async () => {
    const org = new Organisation();
    org.addRegistry();
    expect(await holders({ CONNECT_URL: worker.url, ...(await registryEnv(org)) })).toEqual({
      alpha: expect.stringContaining('(connect-cluster) keeps its configs'),
      beta: expect.stringContaining('keeps its statuses'),
      gamma: expect.stringContaining('keeps its offsets'),
      delta: expect.stringContaining('keeps its schemas'),
      lines: 'Connector moving names it in topic.',
      routed: 'Connector moving names it in transforms.route.replacement.',
      still: expect.stringContaining('names it in topic'),
      'dead-letters': 'Connector broken names it in errors.deadletterqueue.topic.name.',
    });
  });
});
