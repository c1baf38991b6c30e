import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { stringify } from 'yaml';
import { DAY_MS } from '../../src/model/time.ts';
import { startConnect } from '../rig/connect.ts';
import { startJava } from '../rig/java.ts';
import { startKafka } from '../rig/kafka.ts';
import { addMirrorConnectors, startMirrorWorker } from '../rig/mirror-maker.ts';
import { startPrometheus } from '../rig/prometheus.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';

const LONG_AGO = Date.now() - 90 * DAY_MS;
const FOR_EVER = { 'retention.ms': -1 };
const TABLE = { 'cleanup.policy': 'compact' };
const PATIENCE = { timeout: 120_000, interval: 300 };

/** Nothing in the scenario touches these after they are filled. */
const DEAD = [
  { name: 'old-clicks', partitions: 3, configs: FOR_EVER },
  { name: 'old-profiles', partitions: 1, configs: TABLE },
  { name: 'never-used', partitions: 1, configs: FOR_EVER },
];
/** These look just as dead by their records. */
const NEEDED = ['orders', 'order-counts', 'rates', 'exports', 'export-failures', 'imports', 'reference'];

const oldRecords = (topic, values, partition = 0) =>
  values.map((value, at) => ({
    topic,
    partition,
    key: `k${at}`,
    value,
    timestamp: LONG_AGO + at,
    headers: [['h', 'x']],
  }));

const contentsOfDead = (kafka) => Promise.all(DEAD.map(({ name }) => kafka.clients.readTopic(name)));

async function fill(kafka) {
  await kafka.clients.createTopics([
    ...DEAD,
    ...NEEDED.map((name) => ({ name, configs: FOR_EVER })),
    { name: 'countries', configs: TABLE },
  ]);
  await kafka.clients.produce([
    ...[0, 1, 2].flatMap((partition) => oldRecords('old-clicks', ['a', null, 'é'.repeat(5000)], partition)),
    ...oldRecords('old-profiles', ['ann', 'bo']),
    ...oldRecords('rates', ['1.08']),
    ...oldRecords('exports', ['first export']),
    ...oldRecords('reference', ['first reference']),
    { topic: 'orders', key: 'order-1', value: 'de', timestamp: LONG_AGO },
    { topic: 'countries', key: 'de', value: 'Germany', timestamp: LONG_AGO },
  ]);
  const contents = await contentsOfDead(kafka);
  // The broker's counters would otherwise show that these old records were written and read a moment ago.
  await kafka.brokers[0].stop();
  await kafka.brokers[0].start();
  return contents;
}

function addConnectors({ main, standby, worker, mirrorWorker, files }) {
  return Promise.all([
    worker.addConnector('export', {
      'connector.class': 'FileStreamSink',
      topics: 'exports',
      file: files.exported,
      'errors.tolerance': 'all',
      'errors.deadletterqueue.topic.name': 'export-failures',
    }),
    worker.addConnector('import', { 'connector.class': 'FileStreamSource', topic: 'imports', file: files.imported }),
    addMirrorConnectors(mirrorWorker, { source: main, target: standby, config: { topics: 'reference' } }),
  ]);
}

it('deletes every candidate of a live estate, breaks no application, and can bring back every record', async () => {
  const [main, standby] = await Promise.all([startKafka({ jmxExporter: true }), startKafka()]);
  onTestFinished(() => Promise.all([main.stop(), standby.stop()]));
  const deadRecords = await fill(main);
  const prometheus = await startPrometheus({ scrape: { kafka: [main.brokers[0].metricsAddress] } });
  onTestFinished(() => prometheus.stop());
  await vi.waitUntil(async () => (await prometheus.query('kafka_log_log_size')).length, PATIENCE);

  const cwd = scratchFolder();
  const files = { exported: join(cwd, 'exported.txt'), imported: join(cwd, 'imported.txt') };
  writeFileSync(files.imported, '');
  // A restarted worker would otherwise wait for its killed predecessor.
  const quickToRejoin = { 'scheduled.rebalance.max.delay.ms': 0, 'consumer.session.timeout.ms': 6000 };
  async function startApplications() {
    const [worker, mirrorWorker, shop] = await Promise.all([
      startConnect(main, quickToRejoin),
      startMirrorWorker(standby, quickToRejoin),
      startJava(new URL('workloads/Shop.java', import.meta.url), [main.bootstrap, scratchFolder()]),
    ]);
    const stop = () => Promise.all([worker.stop(), mirrorWorker.stop(), shop.kill()]);
    onTestFinished(stop);
    return { worker, mirrorWorker, shop, stop };
  }
  const values = async (kafka, topic) => (await kafka.clients.readTopic(topic)).map(({ value }) => value);

  const first = await startApplications();
  await addConnectors({ main, standby, ...first, files });
  await first.shop.waitForOutput(/rate 1\.08/);
  await vi.waitFor(async () => {
    expect(readFileSync(files.exported, 'utf8')).toContain('first export');
    expect(await values(standby, 'source.reference')).toEqual(['first reference']);
    expect(await values(main, 'order-counts')).toEqual(['1']);
    expect(await main.clients.committedOffsets('shop')).toHaveLength(2);
    for (const topic of ['countries', 'rates']) {
      const read = `min_over_time(kafka_server_brokertopicmetrics_bytesout_total{topic="${topic}"}[10s] offset 10s)`;
      expect(await prometheus.query(`${read} > 0`)).toHaveLength(1);
    }
  }, PATIENCE);

  const entry = (name, kafka, worker) => ({
    name,
    kafka: { brokers: kafka.bootstrap, tls: false },
    connect: { url: worker.url },
  });
  const clusters = [
    { ...entry('main', main, first.worker), metrics: { prometheus: { url: prometheus.url } } },
    entry('standby', standby, first.mirrorWorker),
  ];
  writeFileSync(join(cwd, 'topicwise.yaml'), stringify({ clusters }));
  const topicsBefore = await main.clients.listTopics();
  const standbyTopics = (await standby.clients.listTopics()).sort();

  expect(await topicwise(['scan'], { cwd })).toMatchObject({ code: 0 });
  const list = join('topicwise-report', 'orphaned_topics.csv');
  const candidates = readCsv(cwd, list).filter((row) => row.orphan_candidate === 'True');
  const deadNames = DEAD.map(({ name }) => name).sort();
  expect(candidates.map((row) => row.topic_name).sort()).toEqual(deadNames);
  const deletion = ['topics', 'delete', '--cluster', 'main', '--input-file', list, '--include-quiet', '--yes'];
  expect(await topicwise(deletion, { cwd })).toMatchObject({ code: 0 });
  await vi.waitFor(async () => {
    const left = await main.clients.listTopics();
    expect(topicsBefore.filter((name) => !left.includes(name)).sort()).toEqual(deadNames);
  }, PATIENCE);
  expect((await standby.clients.listTopics()).sort()).toEqual(standbyTopics);

  await first.stop();
  const second = await startApplications();
  appendFileSync(files.imported, 'new import\n');
  await main.clients.produce([
    { topic: 'orders', key: 'order-2', value: 'de' },
    { topic: 'rates', value: '1.09' },
    { topic: 'exports', value: 'new export' },
    { topic: 'reference', value: 'new reference' },
  ]);
  await second.shop.waitForOutput(/rate 1\.08[\s\S]*rate 1\.09/);
  await vi.waitFor(async () => {
    expect((await main.clients.readTopic('order-counts')).at(-1)).toMatchObject({ key: 'Germany', value: '2' });
    expect(readFileSync(files.exported, 'utf8')).toContain('new export');
    expect(await values(main, 'imports')).toEqual(['new import']);
    expect(await values(standby, 'source.reference')).toContain('new reference');
  }, PATIENCE);
  await second.stop();

  expect(await topicwise(['undo', '--yes'], { cwd })).toMatchObject({ code: 0 });
  expect(await contentsOfDead(main)).toEqual(deadRecords);
  expect(await main.clients.topicConfigs('old-profiles')).toEqual(TABLE);
}, 480_000);
