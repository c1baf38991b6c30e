import { execFile } from 'node:child_process';
import { copyFileSync, cpSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { ensureCertificates } from '../rig/certificates.ts';
import { startConnect } from '../rig/connect.ts';
import { runJava, runKafkaTool, startJava } from '../rig/java.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { freePort } from '../rig/ports.ts';
import { BINARY, scratchFolder, startTopicwise, topicwise } from '../support/cli.ts';
import {
  command,
  consumed,
  discover,
  dumpLog,
  expectToAgreeWithKafka,
  PATIENTLY,
  plaintext,
  readOutputs,
  STATE_LOG,
  transact,
  withOutputs,
} from './transactions/support.ts';

// One cluster grows from empty through these tests, so they run in order. Its transaction version is 2.

const PAYMENTS = new URL('transactions/Payments.java', import.meta.url);
const OFFSETS_LOG = '__consumer_offsets';
const CHANGELOG = 'payments-processor-refunds-changelog';
const PASSWORD = 'correct-horse';
const GUIDE_GROUPS = [
  ['payment-requests', 'payments-approved', 'payments-ledger', CHANGELOG],
  ['order-events', 'orders', 'shipments'],
];

let kafka: KafkaCluster;
let logDir: string;

beforeAll(async () => {
  kafka = await startKafka({
    users: { documented: PASSWORD, describer: PASSWORD, partial: PASSWORD },
    authorizer: true,
    properties: { 'log.cleaner.backoff.ms': 100, 'producer.id.expiration.check.interval.ms': 100 },
  });
  logDir = kafka.brokers[0].logDir;
});
afterAll(() => kafka?.stop());

async function discoverAs(user: string, args: string[] = [], password = PASSWORD) {
  const login = [
    '--brokers',
    kafka.address('sasl_ssl'),
    '--username',
    user,
    '--ca-cert',
    (await ensureCertificates()).ca,
  ];
  return withOutputs(await topicwise(command(...login, ...args), { env: { TXN_DISCOVERY_PASSWORD: password } }));
}

function allow(user: string, ...grants: [operation: string, resourceType: string, resourceName: string][]) {
  const principal = `User:${user}`;
  return kafka.clients.createAcls(
    grants.map(([operation, resourceType, resourceName]) => ({ principal, operation, resourceType, resourceName })),
  );
}

test('says so where there has been no transaction yet, and creates no topic by asking', async () => {
  const { code, stdout, yaml } = await discover(kafka);
  expect(code).toBe(0);
  expect(stdout).toContain('(no transactions yet)');
  expect(yaml).toMatchObject({ complete: true, groups: [], individual_topics: [] });
  expect(readdirSync(logDir).filter((name) => /^__(transaction|consumer)/.test(name))).toEqual([]);
});

test('a watch picks up logs that are created while it runs, and writes its result on SIGTERM', async () => {
  await kafka.clients.createTopics(['orders', 'order-events']);
  const cwd = scratchFolder();
  const watch = startTopicwise(command(...plaintext(kafka), '--duration', '168h', '--interval', '200ms'), { cwd });
  await vi.waitFor(() => expect(readOutputs(cwd).yaml.groups).toEqual([]), PATIENTLY);
  await transact(kafka, 'checkout-service', ['orders', 'order-events']);
  await vi.waitFor(
    () => expect(readOutputs(cwd).groupOf('orders').topics).toEqual(['order-events', 'orders']),
    PATIENTLY,
  );
  watch.child.kill('SIGTERM');
  const { code, stdout, stats } = withOutputs(await watch.done);
  expect(code).toBe(0);
  expect(stdout).toContain('Wrote 1 group(s) to migration.yaml');
  // The broker's first producer id.
  expect(stats.transactions).toMatchObject([{ transactional_id: 'checkout-service', producer_id: 0 }]);
});

describe("the guide's four applications", () => {
  let found: Awaited<ReturnType<typeof discover>>;

  beforeAll(async () => {
    const { clients } = kafka;
    await clients.createTopics([
      'shipments',
      'audit-trail',
      'payment-requests',
      'payments-approved',
      'payments-ledger',
      'payouts',
    ]);
    await clients.produce([{ topic: 'payment-requests', key: 'ann', value: '10' }]);
    const streams = await startJava(PAYMENTS, ['streams', kafka.bootstrap, scratchFolder()]);
    await transact(kafka, 'fulfilment-service', ['order-events', 'shipments']);
    await transact(kafka, 'audit-service', ['audit-trail']);
    await clients.commitOffsets('payments', [{ topic: 'payouts', partition: 0, offset: 0 }]);
    await vi.waitFor(async () => expect(await clients.readTopic('payments-ledger')).toHaveLength(1), PATIENTLY);
    await streams.kill();
    found = await discover(kafka);
  });

  test("give the guide's groups, with the idle changelog and without the topic of the group `payments`", () => {
    expect(found.code).toBe(0);
    expect(found.yaml).toMatchObject({
      observation_window: '0s',
      cluster_id: kafka.clusterId,
      complete: true,
      individual_topic_count: 1,
      individual_topics: ['audit-trail'],
      groups: [
        {
          name: 'group-1',
          bootstrap_url: '',
          read_process_write: true,
          warning: expect.stringContaining('exact producer-id correlation'),
          topics: GUIDE_GROUPS[0],
          transactional_ids: [expect.stringMatching(/^payments-processor-[\da-f-]{36}-1$/)],
          evidence: [
            { application: 'payments-processor', kind: 'streams', state: { [CHANGELOG]: 'streams-topic-name' } },
          ],
        },
        {
          name: 'group-2',
          read_process_write: false,
          topics: GUIDE_GROUPS[1],
          transactional_ids: ['checkout-service', 'fulfilment-service'],
        },
      ],
    });
    expect(found.stdout).toContain('  transactional producers: 4 observed\n');
    expect(found.stdout).toContain('    payment-requests   <- consumed input, recovered\n');
    expect(found.stdout).toMatch(/Keep-up:\n {2}txn-state reader: \d+ record\(s\), .* final lag 0 record\(s\)/);
  });

  test('are decoded as DumpLogSegments decodes them', async () => {
    expect(await expectToAgreeWithKafka(logDir, found.stats)).toEqual(new Set([1]));
  });

  test('--why prints the chain from the workspace, with no broker', async () => {
    const why = (...topics: string[]) => topicwise(['migrate', 'transactions', '--why', ...topics], { cwd: found.cwd });
    expect((await why('orders', 'shipments')).stdout.replaceAll('   (transaction-state-log)', '')).toContain(
      '  checkout-service\n    writes orders\n    writes order-events\n  fulfilment-service\n    writes order-events\n    writes shipments',
    );
    expect((await why('orders', 'audit-trail')).stdout).toContain('Nothing was seen that ties orders to audit-trail.');
  });

  test('the one-file bundle gives the same groups, alone in an empty folder', async () => {
    const cwd = scratchFolder();
    copyFileSync(join(dirname(BINARY), 'topicwise-transactions.mjs'), join(cwd, 'bundle.mjs'));
    await promisify(execFile)(process.execPath, ['bundle.mjs', ...plaintext(kafka), '--duration', '300ms'], {
      cwd,
      env: {},
    });
    expect(readOutputs(cwd).yaml).toMatchObject({ groups: found.yaml.groups, observation_window: '300ms' });
  });

  test('Streams naming alone recovers the input, and with neither way the group is warned of', async () => {
    const byName = (await discover(kafka, ['--tail-consumer-offsets=false'])).groupOf('payments-ledger');
    expect(byName).toMatchObject({ topics: GUIDE_GROUPS[0], warning: expect.stringContaining('naming convention') });
    const blind = await discover(kafka, ['--tail-consumer-offsets=false', '--enrich-consumer-groups=false']);
    expect(blind.groupOf('payments-ledger').warning).toContain('not captured');
    expect(blind.groupOf('payment-requests')).toBeUndefined();
  });

  test('--log-dir reads a copy of the files, and notices a partition that was left behind', async () => {
    const copy = scratchFolder();
    cpSync(logDir, copy, { recursive: true, filter: (path) => !path.includes('__cluster_metadata') });
    const whole = withOutputs(await topicwise(command('--log-dir', copy)));
    expect(whole.code).toBe(0);
    expect(whole.yaml.cluster_id).toBe(kafka.clusterId);
    expect(whole.stats.transaction_state_log).toEqual({ ...found.stats.transaction_state_log, max_lag_records: 0 });
    expect(whole.groupOf('payment-requests').topics).toEqual(GUIDE_GROUPS[0].slice(0, 3));

    rmSync(join(copy, `${STATE_LOG}-1`), { recursive: true });
    const short = withOutputs(await topicwise(command('--log-dir', copy)));
    expect(short.code).toBe(3);
    expect(short.yaml.incomplete).toEqual([`The folder lacks partition(s) 1 of ${STATE_LOG}.`]);
  });

  test('SCRAM over TLS with exactly the documented ACLs gives the same groups', async () => {
    await allow(
      'documented',
      ['READ', 'TOPIC', STATE_LOG],
      ['READ', 'TOPIC', OFFSETS_LOG],
      ['DESCRIBE', 'GROUP', '*'],
      ['DESCRIBE', 'TOPIC', '*'],
    );
    const { code, yaml } = await discoverAs('documented', ['--duration', '0']);
    expect(code).toBe(0);
    expect(yaml.groups).toEqual(found.yaml.groups);
    expect(yaml.warnings).toBeUndefined();
  });

  test('without Read on the transaction log it fails at once, and calls no topic individual', async () => {
    await allow('describer', ['READ', 'TOPIC', OFFSETS_LOG], ['DESCRIBE', 'GROUP', '*'], ['DESCRIBE', 'TOPIC', '*']);
    const { code, stderr, yaml } = await discoverAs('describer', ['--duration', '168h']);
    expect([code, yaml]).toEqual([1, undefined]);
    expect(stderr).toContain(`Grant it the ACL Read on topic ${STATE_LOG}`);
  });

  test('without Read on the offsets log, an input that is missing makes the result incomplete', async () => {
    await allow('partial', ['READ', 'TOPIC', STATE_LOG]);
    const { code, yaml } = await discoverAs('partial', ['--duration', '0']);
    expect(code).toBe(3);
    expect(yaml).toMatchObject({ complete: false, individual_topics: [], unconfirmed_topics: ['audit-trail'] });
    expect(yaml.incomplete).toEqual([expect.stringContaining(`not authorised to read ${OFFSETS_LOG}`)]);
    // It cannot see the topics, which is not the same as their being gone.
    expect(yaml.deleted_topics).toBeUndefined();
  });

  test('where the log is withheld but the data topics are not, their producers give a partial answer', async () => {
    await allow(
      'describer',
      ['READ', 'TOPIC', 'orders'],
      ['READ', 'TOPIC', 'order-events'],
      ['READ', 'TOPIC', 'shipments'],
    );
    await allow('describer', ['DESCRIBE', 'TRANSACTIONAL_ID', 'checkout-service']);
    const { code, yaml, groupOf } = await discoverAs('describer', ['--duration', '168h']);
    expect([code, yaml.complete]).toEqual([3, false]);
    expect(groupOf('orders')).toMatchObject({
      topics: GUIDE_GROUPS[1],
      evidence: [{ application: 'checkout-service', writes: { orders: 'describe-producers' } }, { kind: 'unnamed' }],
    });
  });

  test('a closed port and a wrong password are told apart', async () => {
    const closed = await topicwise(command('--brokers', `127.0.0.1:${await freePort()}`, '--tls=false'));
    expect([closed.code, closed.stderr]).toEqual([1, expect.stringContaining('refused the connection')]);
    const wrong = await discoverAs('documented', [], 'wrong-password');
    expect([wrong.code, wrong.stderr]).toEqual([1, expect.stringContaining('rejected the user name or password')]);
  });
});

describe('applications that the end of the log does not show', () => {
  const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'];
  let found: Awaited<ReturnType<typeof discover>>;

  beforeAll(async () => {
    const { clients } = kafka;
    const pairs = ['aborted', 'open', 'retired', ...CODECS].flatMap((name) => [`${name}-a`, `${name}-b`]);
    await clients.createTopics(['invoices', 'invoices-archive', ...pairs]);
    await clients.produce([{ topic: 'invoices', value: 'one' }]);
    await runJava(PAYMENTS, ['copier', kafka.bootstrap]);
    await transact(kafka, 'gives-up', ['aborted-a', 'aborted-b'], { outcome: 'abort' });
    await transact(kafka, 'hangs', ['open-a'], { outcome: 'open', ...consumed('hanging', 'open-b') });
    await transact(kafka, 'retired', ['retired-a', 'retired-b']);
    await clients.deleteTopics(['retired-b']);
    for (const codec of [...CODECS, 'producer']) {
      for (const log of [STATE_LOG, OFFSETS_LOG]) {
        await clients.setTopicConfigs(log, { 'compression.type': codec });
        await vi.waitFor(
          async () => expect((await clients.topicConfigs(log))['compression.type']).toBe(codec),
          PATIENTLY,
        );
      }
      if (codec !== 'producer')
        await transact(kafka, `packs-${codec}`, [`${codec}-a`], consumed(`reads-${codec}`, `${codec}-b`));
    }
    found = await discover(kafka);
  });

  test('a hand-written one that stopped before the run keeps its input', () => {
    expect(found.groupOf('invoices-archive')).toMatchObject({
      topics: ['invoices', 'invoices-archive'],
      evidence: [
        {
          application: 'nightly-copier',
          consumer_groups: ['back-office'],
          reads: { invoices: 'consumer-offsets-log' },
        },
      ],
    });
  });

  test('aborted and open transactions tie their topics, and an open one hides nothing after it', async () => {
    expect(found.code).toBe(0);
    expect(found.groupOf('aborted-a').topics).toEqual(['aborted-a', 'aborted-b']);
    expect(found.groupOf('open-a').topics).toEqual(['open-a', 'open-b']);
    await expectToAgreeWithKafka(logDir, found.stats);
  });

  test('a deleted topic is marked', () => {
    expect(found.groupOf('retired-a').deleted_topics).toEqual(['retired-b']);
    expect(found.stdout).toContain('retired-b   <- deleted');
  });

  test('both logs are read in all four codecs', async () => {
    const dump = await dumpLog(logDir, OFFSETS_LOG, '--offsets-decoder');
    for (const codec of CODECS) {
      expect(dump).toMatch(new RegExp(`isTransactional: true isControl: false .* compresscodec: ${codec}`));
      expect(found.groupOf(`${codec}-a`).topics).toEqual([`${codec}-a`, `${codec}-b`]);
    }
  });
});

test("Connect's offsets topic, under any name, is reported apart and chains no connectors", async () => {
  await kafka.clients.createTopics(['from-north', 'from-south']);
  const connect = await startConnect(kafka, {
    'exactly.once.source.support': 'enabled',
    'offset.storage.topic': 'worker-bookmarks',
  });
  try {
    for (const name of ['north', 'south']) {
      const file = join(connect.folder, name);
      writeFileSync(file, 'a line\n');
      const config = {
        'connector.class': 'org.apache.kafka.connect.file.FileStreamSourceConnector',
        file,
        topic: `from-${name}`,
      };
      const request = { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify(config) };
      await vi.waitFor(
        async () => expect((await fetch(`${connect.url}/connectors/${name}/config`, request)).ok).toBe(true),
        PATIENTLY,
      );
    }
    for (const topic of ['from-north', 'from-south']) {
      await vi.waitFor(async () => expect(await kafka.clients.readTopic(topic)).not.toEqual([]), PATIENTLY);
    }
  } finally {
    await connect.stop();
  }
  const { yaml } = await discover(kafka);
  expect(yaml.connect_offsets_topics).toMatchObject([
    { topic: 'worker-bookmarks', connectors: ['connect-cluster-north', 'connect-cluster-south'] },
  ]);
  expect(yaml.individual_topics).toEqual(expect.arrayContaining(['from-north', 'from-south']));
});

test('records that do not decode make the result incomplete, in later runs too', async () => {
  await kafka.clients.createTopics(['not-a-log']);
  await kafka.clients.produce([{ topic: 'not-a-log', key: '\0\0\0\u0001a', value: 'not a transaction' }]);
  const first = await discover(kafka, ['--txn-state-topic', 'not-a-log']);
  const second = await discover(kafka, ['--txn-state-topic', 'not-a-log'], { cwd: first.cwd });
  for (const { code, yaml, stats } of [first, second]) {
    expect([code, stats.transaction_state_log.value_decode_errors]).toEqual([3, 1]);
    expect(yaml.incomplete).toEqual(['1 record of the logs could not be decoded.']);
  }
});

describe('a log that was really compacted', () => {
  let earlier: Awaited<ReturnType<typeof discover>>;

  beforeAll(async () => {
    earlier = await discover(kafka);
    await kafka.clients.createTopics(['ticks']);
    await kafka.clients.setTopicConfigs(STATE_LOG, { 'segment.ms': 100, 'min.cleanable.dirty.ratio': 0 });
    await vi.waitFor(async () => {
      // Only a write rolls a segment, and these three ids lie in the three partitions.
      for (const id of ['tick-a', 'tick-b', 'tick-c']) await transact(kafka, id, ['ticks']);
      const { stats } = withOutputs(await topicwise(command('--log-dir', logDir)));
      expect(stats.transactions.flatMap(({ topics }) => topics)).not.toContain('order-events');
    }, PATIENTLY);
  });

  test('the partitions still remember who wrote to them, and no record of theirs is read', async () => {
    const { code, groupOf, cwd } = await discover(kafka);
    expect(code).toBe(0);
    expect(groupOf('orders')).toMatchObject({
      topics: GUIDE_GROUPS[1],
      transactional_ids: ['checkout-service', 'fulfilment-service'],
    });
    expect(groupOf('orders').evidence[0].writes.orders).toBe('describe-producers');
    expect(readdirSync(join(cwd, '.topicwise/data')).join()).not.toContain('own-reads');
  });

  test('once they have forgotten too, the ids are unresolved, until --scan-topics finds them within its budget', async () => {
    const expiry = [
      '--alter',
      '--entity-type',
      'brokers',
      '--entity-default',
      '--add-config',
      'producer.id.expiration.ms=1',
    ];
    await runKafkaTool('org.apache.kafka.tools.ConfigCommand', ['--bootstrap-server', kafka.bootstrap, ...expiry]);
    await vi.waitFor(async () => {
      const { yaml, groupOf } = await discover(kafka);
      expect(yaml.unresolved).toContainEqual(expect.objectContaining({ transactional_ids: ['checkout-service'] }));
      expect(groupOf('orders')).toBeUndefined();
    }, PATIENTLY);

    const scanned = await discover(kafka, ['--scan-topics']);
    expect(scanned.groupOf('orders')).toMatchObject({
      topics: GUIDE_GROUPS[1],
      transactional_ids: ['checkout-service', 'fulfilment-service'],
    });
    expect(scanned.groupOf('orders').evidence[0].writes.orders).toBe('topic-scan');
    expect(readdirSync(join(scanned.cwd, '.topicwise/data')).join()).toContain('own-reads');
    const short = await discover(kafka, ['--scan-topics', '--scan-budget', '100']);
    expect(short.yaml.warnings).toContainEqual(
      expect.stringMatching(/^The scan stopped after \d+ B, short of the end/),
    );
  });

  test('runs add up, so what an earlier one saw outlives the log, until --fresh', async () => {
    const { cwd } = earlier;
    expect((await discover(kafka, [], { cwd })).groupOf('orders')).toEqual(earlier.groupOf('orders'));
    expect((await discover(kafka, ['--fresh'], { cwd })).groupOf('orders')).toBeUndefined();
  });
});
