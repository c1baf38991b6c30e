import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { DAY_MS, MINUTE_MS } from '../../src/model/time.ts';
import { GiB, Organisation } from '../../src/sandbox/index.ts';
import { findOrphanedTopics } from '../../src/workflows/topics/orphaned.ts';
import { ensureCertificates } from '../rig/certificates.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { everyStep, startPrometheus } from '../rig/prometheus.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { without } from '../support/simulated.ts';

const FOR_EVER = { 'retention.ms': -1 };
const SIX_PARTITIONS = [0, 1, 2, 3, 4, 5];
const daysAgo = (days) => Date.now() - days * DAY_MS;
const records = (topic, count, timestamp, partition = 0) =>
  Array.from({ length: count }, (_, index) => ({ topic, partition, timestamp, key: `k${index}`, value: 'v' }));
const saying = (text) => expect.stringContaining(text);
const byName = (rows, key, value) => Object.fromEntries(rows.map((row) => [row[key], value(row)]));

let kafka: KafkaCluster;
let plaintext: string[];

beforeAll(async () => {
  kafka = await startKafka({
    authorizer: true,
    jmxExporter: true,
    users: { reader: 'reader-secret', blind: 'blind-secret' },
  });
  plaintext = ['--brokers', kafka.bootstrap, '--tls=false'];
  const { clients } = kafka;
  await clients.createTopics([
    ...['busy', 'empty', 'awaited'],
    ...['silent', 'fortnight', 'backlog', 'finished', 'backfill', 'seconds'].map((name) => ({
      name,
      configs: FOR_EVER,
    })),
    { name: 'compacted', configs: { 'cleanup.policy': 'compact' } },
    { name: 'transactional', partitions: 6 },
    { name: 'emptied-week', configs: { 'retention.ms': 7 * DAY_MS } },
    { name: 'emptied-hour', configs: { 'retention.ms': 3_600_000 } },
  ]);
  await clients.produce([
    ...records('busy', 10, Date.now()),
    ...records('seconds', 3, Math.floor(Date.now() / 1000)),
    ...records('fortnight', 3, daysAgo(14)),
    ...['silent', 'backlog', 'finished', 'compacted', 'backfill'].flatMap((topic) => records(topic, 50, daysAgo(60))),
    ...records('emptied-week', 5, daysAgo(8)),
    ...records('emptied-hour', 5, daysAgo(1)),
  ]);
  await clients.produce(
    SIX_PARTITIONS.flatMap((partition) => records('transactional', 2, daysAgo(2), partition)),
    { transactionalId: 'tx' },
  );
  for (const topic of ['emptied-week', 'emptied-hour']) await clients.deleteRecords({ topic, partition: 0, offset: 5 });
  for (const group of ['stalled', 'stuck-member'])
    await clients.commitOffsets(group, [{ topic: 'backlog', partition: 0, offset: 10 }]);
  await clients.commitOffsets('caught-up', [{ topic: 'finished', partition: 0, offset: 50 }]);
  await clients.commitOffsets(
    'before-markers',
    SIX_PARTITIONS.map((partition) => ({ topic: 'transactional', partition, offset: 2 })),
  );
  await clients.startConsumer({ group: 'live-classic', topics: ['busy'] });
  await clients.startConsumer({ group: 'live-848', topics: ['busy'], protocol: 'consumer' });
  await clients.startConsumer({ group: 'waiting', topics: ['awaited'], protocol: 'consumer' });
  await clients.startConsumer({ group: 'stuck-member', topics: ['backlog'], reads: false });
  const allow = (user, resourceType, operation) => ({
    principal: `User:${user}`,
    resourceType,
    resourceName: '*',
    operation,
  });
  await clients.createAcls([
    ...['reader', 'blind'].flatMap((user) => [
      allow(user, 'TOPIC', 'DESCRIBE'),
      allow(user, 'TOPIC', 'DESCRIBE_CONFIGS'),
    ]),
    allow('reader', 'GROUP', 'DESCRIBE'),
  ]);
});

afterAll(() => kafka?.stop());

/** Keeps writing records with old timestamps until the work is done. */
async function duringBackfill(work) {
  const finished = work.then(() => true);
  do await kafka.clients.produce(records('backfill', 1, daysAgo(60)));
  while (!(await Promise.race([finished, sleep(50)])));
  return work;
}

it('gets every verdict right on a real cluster, from --brokers alone, and changes nothing', async () => {
  const { clients } = kafka;
  const state = async () => [
    (await clients.listTopics()).sort(),
    (await clients.listGroups()).sort(),
    await clients.committedOffsets('stalled'),
  ];
  const before = await state();
  const { code, cwd, stdout } = await duringBackfill(topicwise(['scan', ...plaintext]));
  expect([code, stdout]).toEqual([0, saying('1 stalled group: stalled')]);
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(stdout).toEqual(saying('Not configured, so not checked: metrics,'));
  expect(stdout).not.toMatch(/not checked:[^.]*traffic/);

  const topics = readCsv(cwd, 'topicwise-report', 'orphaned_topics.csv');
  expect(byName(topics, 'topic_name', (row) => row.verdict)).toEqual({
    busy: 'in_use',
    backfill: 'in_use',
    transactional: 'in_use',
    silent: 'quiet',
    empty: 'quiet',
    finished: 'quiet',
    'emptied-week': 'quiet',
    'emptied-hour': 'quiet',
    seconds: 'quiet',
    fortnight: 'held',
    backlog: 'held',
    awaited: 'held',
    compacted: 'quiet',
  });
  expect(topics.filter((row) => (row.orphan_candidate === 'True') !== (row.verdict === 'quiet'))).toEqual([]);
  const rows = byName(topics, 'topic_name', (row) => row);
  expect(rows.silent).toMatchObject({
    cluster_id: kafka.clusterId,
    end_offsets: '0=50',
    received_bytes: '',
    last_message_old: 'True',
    retention_ms: '-1',
  });
  expect(rows.seconds).toMatchObject({ reason: saying('not believed'), last_message_age_days: '' });
  expect(Number(rows.silent.retained_bytes)).toBeGreaterThan(0);
  expect([rows.backlog.consumer_lag, rows.transactional.consumer_lag]).toEqual(['80', '0']);

  const groups = () =>
    byName(
      readCsv(cwd, 'topicwise-report', 'idle_consumers.csv'),
      'group_id',
      (row) => `${row.classification} ${row.verdict} ${row.total_lag}`,
    );
  expect(groups()).toEqual({
    'live-classic': 'HEALTHY in_use 0',
    'live-848': 'HEALTHY in_use 0',
    waiting: 'IDLE_NO_DATA held 0',
    stalled: 'ZOMBIE quiet 40',
    'stuck-member': 'UNKNOWN held 40',
    'caught-up': 'IDLE_NO_DATA quiet 0',
    'before-markers': 'IDLE_CAUGHT_UP held 0',
  });
  expect(await state()).toEqual(before);

  await clients.commitOffsets('stalled', [{ topic: 'backlog', partition: 0, offset: 20 }]);
  await clients.createTopics(['newborn']);
  // The next scan's window is 1.8 s, and the member has to stand still for all of it.
  await sleep(1800);
  await topicwise(['scan', ...plaintext, '--window-hours', '0.0005', '--offset-sample-seconds', '0'], { cwd });
  expect(groups()).toMatchObject({ stalled: 'HEALTHY in_use 30', 'stuck-member': 'ZOMBIE held 40' });
  const explained = await topicwise(['explain', 'newborn', ...plaintext], { cwd });
  expect(explained.stdout).toMatch(/newborn on .* is held\.\nToo new/);
});

it('sees a write after an audit that ran with the clock 40 days fast', async () => {
  const home = scratchFolder();
  const env = {
    KAFKA_BROKERS: kafka.bootstrap,
    KAFKA_TLS: 'false',
    OFFSET_SAMPLE_SECONDS: '0.1',
    TOPICWISE_HOME: join(home, 'w'),
    OUTPUT_FILE: join(home, 'o.csv'),
  };
  const verdict = async (now) =>
    (await inRun({ env, now }, findOrphanedTopics)).findings.find(({ name }) => name === 'clocked').verdict;
  await kafka.clients.createTopics([{ name: 'clocked', configs: FOR_EVER }]);
  await kafka.clients.produce(records('clocked', 1, daysAgo(60)));
  expect(await verdict(() => daysAgo(-40))).toBe('quiet');
  await kafka.clients.produce(records('clocked', 1, daysAgo(60)));
  expect(await verdict(Date.now)).toBe('in_use');
});

it('works with Describe alone through a client.properties, and says so when groups are hidden', async () => {
  const cwd = scratchFolder();
  const { ca } = await ensureCertificates();
  const as = (user, ...command) => {
    const properties = [
      `bootstrap.servers=${kafka.address('sasl_ssl')}`,
      'security.protocol=SASL_SSL',
      'sasl.mechanism=SCRAM-SHA-512',
      `sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="${user}" password="${user}-secret";`,
      `ssl.truststore.location=${ca}`,
    ];
    writeFileSync(join(cwd, 'client.properties'), properties.join('\n'));
    return topicwise([...command, '--command-config', 'client.properties'], {
      cwd,
      env: { OFFSET_SAMPLE_SECONDS: '0.1' },
    });
  };
  const silent = () => readCsv(cwd, 'orphaned_topics.csv').find((row) => row.topic_name === 'silent');

  expect((await as('reader', 'topics', 'orphaned')).code).toBe(0);
  expect(silent()).toMatchObject({ verdict: 'quiet', consumer_lag: '0' });
  expect(await as('reader', 'doctor')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/off +traffic[\s\S]*PROMETHEUS_URL/),
  });
  expect((await as('blind', 'topics', 'orphaned')).code).toBe(3);
  expect(silent()).toMatchObject({ verdict: 'unknown', consumer_lag: '', orphan_candidate: 'False' });
  expect(await as('blind', 'doctor')).toMatchObject({
    code: 3,
    stdout: expect.stringMatching(/FAILED +lag[\s\S]*Describe/),
  });
});

it('gets lag and last writes over the protocol on a Standard cluster, whose REST API has neither', async () => {
  const org = new Organisation();
  const cluster = org.addCluster({ kind: 'Standard', bootstrap: kafka.bootstrap });
  for (const name of ['silent', 'backlog', 'fortnight', 'compacted', 'transactional'])
    cluster.addTopic(name, { retainedBytes: GiB });
  const env = {
    ...(await sandboxFor(org)).env(cluster.id, 'minimum'),
    KAFKA_TLS: 'false',
    KAFKA_SASL: 'none',
    OFFSET_SAMPLE_SECONDS: '0.1',
  };
  const verdicts = async (more) => {
    const { code, cwd } = await topicwise(['topics', 'orphaned'], { env: { ...env, ...more } });
    return { code, ...byName(readCsv(cwd, 'orphaned_topics.csv'), 'topic_name', (row) => row.verdict) };
  };
  expect(await verdicts()).toMatchObject({
    code: 0,
    silent: 'quiet',
    compacted: 'quiet',
    fortnight: 'held',
    backlog: 'held',
    finished: 'unknown',
    // The metrics know nothing of its writes.
    transactional: 'in_use',
  });
  const strict = { CHECK_LAST_MESSAGE: 'true', CYCLE_DAYS: '10' };
  expect(await verdicts(strict)).toMatchObject({ silent: 'quiet', fortnight: 'held' });

  const { KAFKA_SASL: _, ...shell } = env;
  expect((await topicwise(['topics', 'orphaned', ...plaintext], { env: shell })).stdout).toContain(
    `belong to cluster ${kafka.clusterId}, not ${cluster.id}`,
  );
});

it("judges by a week of Prometheus, from the JMX exporter's counters and from Confluent's series", async () => {
  const instance = kafka.brokers[0].metricsAddress;
  const week = (name, labels, value) => ({
    name,
    labels,
    samples: everyStep(daysAgo(8), Date.now(), MINUTE_MS, value),
  });
  const ofBroker = (topic) => ({ instance, job: 'kafka', topic });
  const ofCloud = (metric, topic, value) =>
    week(`confluent_kafka_server_${metric}`, { kafka_id: 'lkc-1', topic }, value);
  const prometheus = await startPrometheus({
    scrape: { kafka: [instance] },
    series: [
      week('kafka_log_log_size', { ...ofBroker('compacted'), partition: '0' }, 1000),
      week('kafka_server_brokertopicmetrics_bytesout_total', ofBroker('silent'), (at) => Math.floor(at / 100)),
      week('kafka_server_brokertopicmetrics_bytesin_total', { instance, job: 'kafka' }, 0),
      week('kafka_server_brokertopicmetrics_bytesout_total', { instance, job: 'kafka' }, (at) => Math.floor(at / 100)),
      ofCloud('retained_bytes', 'old-a', 5000),
      ofCloud('received_bytes', 'orders', 1000),
      ofCloud('sent_bytes', 'clicks', 1000),
    ],
  });
  onTestFinished(() => prometheus.stop());
  const verdicts = async (flags, env) => {
    const { code, cwd } = await topicwise(['topics', 'orphaned', ...flags], {
      env: { ...env, PROMETHEUS_URL: prometheus.url, OFFSET_SAMPLE_SECONDS: '0.1' },
    });
    return {
      code,
      ...byName(readCsv(cwd, 'orphaned_topics.csv'), 'topic_name', (row) => `${row.verdict}: ${row.reason}`),
    };
  };

  const org = new Organisation();
  const cluster = org.addCluster({ id: 'lkc-1', kind: 'Dedicated' });
  for (const name of ['old-a', 'orders', 'clicks']) cluster.addTopic(name);
  const noCloudKey = without((await sandboxFor(org)).env(cluster.id, 'minimum'), /CLOUD_API/);
  expect(await verdicts([], { ...noCloudKey, METRICS_BACKEND: 'prometheus' })).toMatchObject({
    code: 0,
    'old-a': expect.stringMatching(/^quiet: No traffic in the last \d days/),
    orders: saying('in_use'),
    clicks: saying('by a reader that has no group'),
  });

  await vi.waitUntil(async () => (await prometheus.query('kafka_log_log_size{topic="busy"}')).length, {
    timeout: 120_000,
    interval: 200,
  });
  expect(await verdicts(plaintext)).toMatchObject({
    code: 0,
    // Their records carry old timestamps, but were written minutes ago, and the counters saw that.
    compacted: expect.stringMatching(/^in_use: [1-9]\d* B written and 0 B read/),
    fortnight: expect.stringMatching(/^in_use: [1-9]\d* B written and 0 B read/),
    silent: saying('by a reader that has no group'),
    backlog: saying('in_use: '),
  });
});

it('scans the other clusters when one fails, and refuses the brokers of another cluster', async () => {
  const cwd = scratchFolder();
  const entry = (name, id) =>
    `  - { name: ${name}, id: "${id}", kafka: { brokers: "${kafka.bootstrap}", tls: false } }\n`;
  writeFileSync(
    join(cwd, 'topicwise.yaml'),
    `topics: { offset_sample_seconds: 0.1 }\nclusters:\n${entry('good', kafka.clusterId)}${entry('bad', 'other')}`,
  );
  expect(await topicwise(['scan'], { cwd })).toMatchObject({
    code: 3,
    stdout: saying(`belong to cluster ${kafka.clusterId}, not other`),
  });
  expect(readCsv(cwd, 'topicwise-report', 'orphaned_topics.csv').map((row) => row.topic_name)).toContain('busy');
});

it('trusts a private CA over HTTPS only once it is named', async () => {
  const { ca, brokerKeystore } = await ensureCertificates();
  const pem = readFileSync(brokerKeystore);
  const server = createServer({ key: pem, cert: pem }, (_, response) => response.end('{"data":[]}'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const env = {
    ...(await sandboxFor(new Organisation())).env(),
    CONFLUENT_CLOUD_URL: `https://127.0.0.1:${server.address().port}`,
  };
  expect((await topicwise(['init'], { env })).stderr).toMatch(/not trusted[\s\S]*TOPICWISE_CA_BUNDLE/);
  expect((await topicwise(['init'], { env: { ...env, TOPICWISE_CA_BUNDLE: ca } })).stderr).toContain('sees no cluster');
});
