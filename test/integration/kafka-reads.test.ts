import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { SourceError } from '../../src/model/errors.ts';
import { demand, measured } from '../../src/model/evidence.ts';
import type { KafkaAccess, SaslAccess, TlsAccess } from '../../src/model/kafka-access.ts';
import { listAcls, readTopicPermissions } from '../../src/sources/kafka/acls.ts';
import { readBrokerConfigs, readTopicConfigs, readTopicPolicies } from '../../src/sources/kafka/configs.ts';
import { connectKafka, type KafkaConnection, type KafkaOptions } from '../../src/sources/kafka/connection.ts';
import { fetchPartitions } from '../../src/sources/kafka/fetch.ts';
import { findGroups, readGroups } from '../../src/sources/kafka/groups/read-groups.ts';
import { readLastWrites } from '../../src/sources/kafka/last-write.ts';
import { holdsOnlyMarkers } from '../../src/sources/kafka/marker-lag.ts';
import { readOffsets, readOffsetsAtTime } from '../../src/sources/kafka/offsets.ts';
import { readRecords } from '../../src/sources/kafka/read-records.ts';
import { demandFor } from '../../src/sources/kafka/refusals.ts';
import { readTopicSizes } from '../../src/sources/kafka/sizes.ts';
import { findTopics, listTopics, seesAllTopics } from '../../src/sources/kafka/topics.ts';
import { describeProducers, listTransactions } from '../../src/sources/kafka/transactions.ts';
import type { Listener } from '../rig/broker-config.ts';
import { type Certificates, ensureCertificates } from '../rig/certificates.ts';
import { startJava } from '../rig/java.ts';
import { type KafkaCluster, startKafka, unsignedToken } from '../rig/kafka.ts';
import { scratchFolder } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { offerOlderVersions } from './older-versions.ts';

const USERS = { ann: 'ann-secret', auditor: 'auditor-secret', lister: 'lister-secret' };
const ANN = { mechanism: 'plain', username: 'ann', password: USERS.ann } as const;
const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
const HOUR_AGO = Date.now() - 3_600_000;

let cluster: KafkaCluster;
let admin: KafkaConnection;
let certificates: Certificates;

async function connect(listener: Listener, access: Partial<KafkaAccess> = {}, options?: KafkaOptions) {
  const kafka = await connectKafka({ ...cluster.access, brokers: [cluster.address(listener)], ...access }, options);
  onTestFinished(() => kafka.close());
  return kafka;
}

const connectAs = (username: keyof typeof USERS) =>
  connect('sasl_plaintext', { sasl: { ...ANN, username, password: USERS[username] } });
const trusting = (extra: Partial<TlsAccess> = {}): TlsAccess => ({
  insecure: false,
  ca: readFileSync(certificates.ca),
  ...extra,
});
const names = async (kafka: KafkaConnection) => (await listTopics(kafka)).map(({ name }) => name);

async function valuesOf(topic: string, byteBudget = Infinity) {
  const values: string[] = [];
  const outcome = await readRecords(admin, topic, {
    byteBudget,
    fetchBytes: 100,
    visit({ value }) {
      values.push(String(value));
      return 'continue';
    },
  });
  return { values, ...outcome };
}

beforeAll(async () => {
  certificates = await ensureCertificates();
  cluster = await startKafka({
    users: USERS,
    authorizer: true,
    properties: {
      'auto.create.topics.enable': true,
      'listener.name.sasl_plaintext.oauthbearer.connections.max.reauth.ms': 600_000,
      'listener.name.sasl_ssl.sasl.enabled.mechanisms': 'SCRAM-SHA-256,SCRAM-SHA-512',
      'group.streams.heartbeat.interval.ms': 500,
      'group.streams.min.heartbeat.interval.ms': 500,
      'group.streams.initial.rebalance.delay.ms': 0,
    },
  });
  const { clients } = cluster;
  await clients.createTopics([
    { name: 'orders', partitions: 2, configs: { 'retention.ms': 86_400_000, 'min.compaction.lag.ms': 5 } },
    'empty',
    '__proto__',
    'codecs',
    'words',
  ]);
  await clients.produce([
    { topic: 'orders', value: 'gone', timestamp: HOUR_AGO - 9000 },
    { topic: 'orders', value: 'newest', timestamp: HOUR_AGO + 777 },
    { topic: 'orders', value: 'late', timestamp: HOUR_AGO - 5000 },
    { topic: 'orders', partition: 1, value: 'other', timestamp: HOUR_AGO },
    { topic: 'words', key: 'k', value: 'word' },
  ]);
  await clients.deleteRecords({ topic: 'orders', partition: 0, offset: 1 });
  await clients.commitOffsets('stopped', [
    { topic: 'orders', partition: 0, offset: 2 },
    { topic: 'empty', partition: 0, offset: 0 },
  ]);
  await clients.createAcls([
    ...['User:ann', 'User:CN=client'].map((principal) => ({
      resourceType: 'TOPIC',
      resourceName: 'orders',
      principal,
      operation: 'DESCRIBE',
    })),
    { resourceType: 'GROUP', resourceName: 'stopped', principal: 'User:ann', operation: 'DESCRIBE' },
    ...['TOPIC', 'GROUP'].map((resourceType) => ({
      resourceType,
      resourceName: '*',
      principal: 'User:auditor',
      operation: 'DESCRIBE',
    })),
    { resourceType: 'CLUSTER', resourceName: 'kafka-cluster', principal: 'User:lister', operation: 'DESCRIBE' },
  ]);
  admin = await connectKafka(cluster.access);
});

afterAll(async () => {
  admin?.close();
  await cluster?.stop();
});

describe.each(['current', 'older'])('with %s API versions', (age) => {
  function reader() {
    if (age === 'older') offerOlderVersions();
    return connect('plaintext');
  }

  test('topics are listed and found, and looking creates none', async () => {
    const kafka = await reader();
    const id = age === 'older' ? undefined : expect.stringMatching(/^[\w-]{22}$/);
    const orders = { name: 'orders', partitionCount: 2, replicationFactor: 1, internal: false, id };
    expect(kafka.clusterId).toBe(cluster.clusterId);
    expect(await listTopics(kafka)).toContainEqual(orders);
    const found = await findTopics(kafka, ['orders', 'absent', '*', '', '__proto__']);
    expect([...found.values()].map(demand)).toEqual([
      orders,
      undefined,
      undefined,
      undefined,
      expect.objectContaining({ name: '__proto__' }),
    ]);
    expect((await readOffsets(kafka, ['absent'])).get('absent')).toMatchObject({ measured: false, cause: 'failed' });
    expect(await seesAllTopics(kafka)).toBe(true);
    expect(await cluster.clients.listTopics()).toEqual(['__proto__', 'codecs', 'empty', 'orders', 'words']);
  });

  test('offsets, last writes and sizes come without reading a record', async () => {
    const kafka = await reader();
    const offsets = new Map(
      [...(await readOffsets(kafka, ['orders', 'empty']))].map(([name, found]) => [name, demand(found)]),
    );
    expect(offsets.get('orders')).toEqual([
      { partition: 0, start: 1, end: 3 },
      { partition: 1, start: 0, end: 1 },
    ]);
    expect([...(await readLastWrites(kafka, offsets)).values()]).toEqual([
      measured(HOUR_AGO + 777),
      measured(undefined),
    ]);
    expect(demandFor(await readOffsetsAtTime(kafka, ['orders'], HOUR_AGO + 1), 'orders')).toEqual([
      { partition: 0, offset: 1 },
      { partition: 1, offset: undefined },
    ]);
    const onDisk = [0, 1].reduce(
      (sum, partition) =>
        sum + readFileSync(`${cluster.brokers[0].logDir}/orders-${partition}/${'0'.repeat(20)}.log`).length,
      0,
    );
    expect([...(await readTopicSizes(kafka, ['orders', 'empty'])).values()].map(demand)).toEqual([
      { leaderBytes: onDisk, replicaBytes: onDisk },
      { leaderBytes: 0, replicaBytes: 0 },
    ]);
    expect(kafka.fetchedBytes.size).toBe(0);
  });

  test('a group that only commits is read, and one that is absent is not invented', async () => {
    const kafka = await reader();
    const stopped = {
      id: 'stopped',
      type: 'classic',
      protocolType: '',
      state: 'EMPTY',
      members: [],
      subscribedTopics: [],
      offsets: await cluster.clients.committedOffsets('stopped'),
    };
    expect(await readGroups(kafka)).toEqual({ groups: [stopped], unreadable: new Map(), listingGap: undefined });
    expect([...(await findGroups(kafka, ['stopped', 'absent'])).values()]).toEqual([
      measured(stopped),
      measured(undefined),
    ]);
    expect(await cluster.clients.listGroups()).toEqual(['stopped']);
  });
});

test('configs and ACLs agree with the Java admin client', async () => {
  expect(demandFor(await readTopicPolicies(admin, ['orders', 'absent']), 'orders')).toEqual({
    cleanupPolicy: 'delete',
    retentionMs: 86_400_000,
    retentionBytes: -1,
    segmentMs: 604_800_000,
    segmentBytes: 1_073_741_824,
  });
  const { overrides } = demandFor(await readTopicConfigs(admin, ['orders']), 'orders');
  expect(Object.fromEntries(overrides)).toEqual(await cluster.clients.topicConfigs('orders'));
  expect(new Set(await listAcls(admin))).toEqual(new Set(await cluster.clients.listAcls()));
  expect((await readBrokerConfigs(admin)).get('authorizer.class.name')).toContain('StandardAuthorizer');
});

describe('missing permissions', () => {
  const denied = (nextStep: string) => ({
    measured: false,
    cause: 'denied',
    nextStep: expect.stringContaining(nextStep),
  });

  test('hide one topic, and neither fail nor zero the others', async () => {
    const ann = await connectAs('ann');
    const offsets = await readOffsets(ann, ['empty', 'orders']);
    expect([...offsets.values()]).toMatchObject([denied('Describe on topic empty'), { measured: true }]);
    expect((await findTopics(ann, ['absent'])).get('absent')).toMatchObject(denied('Describe on topic absent'));
    expect(await seesAllTopics(ann)).toBe(false);
    expect(demandFor(await readTopicPermissions(ann, ['orders']), 'orders')).toEqual(new Set(['DESCRIBE']));
  });

  test('are named for sizes, configs, ACLs and records', async () => {
    const ann = await connectAs('ann');
    expect((await readTopicSizes(ann, ['orders'])).get('orders')).toMatchObject(denied('Describe on the cluster'));
    expect((await readTopicPolicies(ann, ['orders'])).get('orders')).toMatchObject(
      denied('DescribeConfigs on topic orders'),
    );
    await expect(listAcls(ann)).rejects.toMatchObject({ gapCause: 'denied' });
    expect(await holdsOnlyMarkers(ann, [{ topic: 'orders', partition: 1, start: 0, end: 1 }])).toMatchObject([
      denied('Read on topic orders'),
    ]);
  });

  test('make a silently filtered list of groups partial', async () => {
    const ann = await connectAs('ann');
    expect(await readGroups(ann)).toMatchObject({ groups: [{ id: 'stopped' }], listingGap: denied('every group') });
    expect((await findGroups(ann, ['hidden'])).get('hidden')).toMatchObject(denied('Describe on group hidden'));
    expect(await readGroups(await connectAs('auditor'))).toMatchObject({
      groups: [{ id: 'stopped' }],
      listingGap: undefined,
    });
    const listed = await readGroups(await connectAs('lister'));
    expect(listed).toMatchObject({ groups: [], listingGap: undefined });
    expect(listed.unreadable.get('stopped')).toMatchObject(denied('Describe on group stopped'));
  });
});

test('live groups of all four types show their members, topics and offsets', async () => {
  const app = await startJava(new URL('workloads/StreamsProtocolApp.java', import.meta.url), [
    cluster.bootstrap,
    'streams',
    'words',
    scratchFolder(),
  ]);
  onTestFinished(() => app.kill());
  for (const protocol of ['classic', 'consumer', 'share'] as const) {
    const consumer = await cluster.clients.startConsumer({
      group: protocol,
      topics: ['words'],
      protocol,
      clientId: `${protocol}-client`,
    });
    onTestFinished(() => consumer.stop());
  }
  const live = (type: string, subscribedTopics = ['words']) => ({
    id: type,
    type,
    state: 'STABLE',
    members: [{ clientId: expect.stringContaining(type), host: '127.0.0.1' }],
    subscribedTopics,
    offsets: expect.arrayContaining([{ topic: 'words', partition: 0, offset: expect.any(Number) }]),
  });
  await vi.waitFor(
    async () => {
      // A share group starts at the end of the log, and has no offset until it has acknowledged a record.
      await cluster.clients.produce([{ topic: 'words', key: 'k', value: 'word' }]);
      const { groups, unreadable } = await readGroups(admin);
      expect(unreadable).toEqual(new Map());
      expect(groups).toMatchObject([
        live('classic'),
        live('consumer'),
        live('share'),
        { id: 'stopped' },
        live('streams', ['streams-counts-changelog', 'streams-counts-repartition', 'words']),
      ]);
    },
    { timeout: 60_000, interval: 200 },
  );
});

describe('records', () => {
  test("read the same in each of Java's codecs, under a budget or to the end", async () => {
    const expected = CODECS.flatMap((codec) =>
      Array.from({ length: 300 }, (_, index) => `${codec} ${index} `.repeat(40)),
    );
    for (const [index, compression] of CODECS.entries()) {
      await cluster.clients.produce(
        expected.slice(300 * index, 300 * (index + 1)).map((value) => ({ topic: 'codecs', value })),
        { compression },
      );
    }
    const all = await valuesOf('codecs');
    expect(all).toEqual({ values: expected, reachedEnd: true, bytesRead: admin.fetchedBytes.get('codecs') });
    const some = await valuesOf('codecs', 20_000);
    expect(some.reachedEnd).toBe(false);
    expect(some.bytesRead).toBeLessThan(20_000 + 17_000);
  });

  test('before the start of the log stay hidden, although their batch is sent', async () => {
    expect((await valuesOf('orders')).values).toEqual(['newest', 'late', 'other']);
  });

  test("of one partition arrive despite another's error", async () => {
    const positions = [
      { topic: 'orders', partition: 0, offset: 99 },
      { topic: 'orders', partition: 1, offset: 0 },
      { topic: 'orders', partition: 7, offset: 0 },
    ];
    expect(await fetchPartitions(admin, positions, { maxBytes: 1000 })).toMatchObject([
      { code: 'OFFSET_OUT_OF_RANGE' },
      { highWatermark: 1, batches: expect.objectContaining({ length: 73 }) },
      { code: 'UNKNOWN_TOPIC_OR_PARTITION' },
    ]);
  });

  test('that were aborted or are still in a transaction are not read', async () => {
    const { clients } = cluster;
    await clients.createTopics(['mixed']);
    const send = (value: string, transactionalId?: string, outcome?: 'commit' | 'abort' | 'open') =>
      clients.produce([{ topic: 'mixed', value }], { transactionalId, outcome });
    await send('aborted 1', 'a', 'open');
    await send('kept 1', 'b', 'open');
    await send('kept 2');
    await send('aborted 2', 'a', 'abort');
    await send('kept 3', 'b', 'commit');
    await send('kept 4', 'a', 'commit');
    expect(await valuesOf('mixed')).toMatchObject({
      values: ['kept 1', 'kept 2', 'kept 3', 'kept 4'],
      reachedEnd: true,
    });
    const [openAt] = await send('open', 'b', 'open');
    await send('behind the open one');
    expect(await valuesOf('mixed')).toMatchObject({
      values: (await clients.readTopic('mixed')).map(({ value }) => value),
      reachedEnd: false,
    });

    const open = (await listTransactions(admin)).transactions.find(({ state }) => state === 'Ongoing');
    expect(open?.transactionalId).toBe('b');
    expect((await describeProducers(admin, [{ topic: 'mixed', partition: 0 }]))[0]).toContainEqual(
      expect.objectContaining({ producerId: open?.producerId, currentTxnStartOffset: openAt }),
    );
    await send('aborted 3', 'b', 'abort');
  });
});

describe('a small lag', () => {
  const only = async (kafka: KafkaConnection, partition: number, start: number, end: number) =>
    demand((await holdsOnlyMarkers(kafka, [{ topic: 'quiet', partition, start, end }]))[0]);
  const record = (partition: number, timestamp = HOUR_AGO) => ({ topic: 'quiet', partition, value: 'v', timestamp });

  beforeAll(async () => {
    await cluster.clients.createTopics([{ name: 'quiet', partitions: 6 }]);
    await cluster.clients.produce(
      [0, 1, 2, 3, 4, 5].map((partition) => record(partition)),
      { transactionalId: 'a' },
    );
  });

  test('of 1 on each of 6 transactional partitions is proved to be markers, with no record read', async () => {
    const ranges = [0, 1, 2, 3, 4, 5].map((partition) => ({ topic: 'quiet', partition, start: 1, end: 2 }));
    expect(await holdsOnlyMarkers(admin, ranges)).toEqual(Array(6).fill(measured(true)));
    expect(admin.fetchedBytes.has('quiet')).toBe(false);
  });

  test('is proved by a tiny fetch where the broker cannot describe producers', async () => {
    offerOlderVersions();
    const kafka = await connect('plaintext');
    expect(await only(kafka, 0, 1, 2)).toBe(true);
    expect(kafka.fetchedBytes.get('quiet')).toBe(78);
  });

  test('that holds a record is real, whatever its timestamp', async () => {
    const [[{ lastTimestamp: markerTime }]] = (await describeProducers(admin, [
      { topic: 'quiet', partition: 3 },
    ])) as never;
    await cluster.clients.produce([record(1), record(2, Date.now() + 60_000), record(3, markerTime)]);
    expect(await Promise.all([1, 2, 3].map((partition) => only(admin, partition, 2, 3)))).toEqual([
      false,
      false,
      false,
    ]);
    expect(await only(admin, 0, 0, 2)).toBe(false);
  });

  test('that holds a record is real after retention took the marker before it', async () => {
    await cluster.clients.produce([record(5, Date.now() + 60_000)]);
    await cluster.clients.deleteRecords({ topic: 'quiet', partition: 5, offset: 2 });
    expect(await only(admin, 5, 2, 3)).toBe(false);
  });

  test('in an open transaction is real, until that is aborted', async () => {
    await cluster.clients.produce([record(4, Date.now() + 60_000)], { transactionalId: 'a', outcome: 'open' });
    expect([await only(admin, 4, 2, 3), await only(admin, 4, 1, 3)]).toEqual([false, false]);
    await cluster.clients.produce([], { transactionalId: 'a', outcome: 'abort' });
    expect(await only(admin, 4, 1, 4)).toBe(true);
  });
});

describe('logging in', () => {
  const clientPem = () => ({ cert: readFileSync(certificates.clientCert), key: readFileSync(certificates.clientKey) });
  const bearer = (token: string): SaslAccess => ({ mechanism: 'oauthbearer', token, extensions: { pool: 'one' } });

  test.each<[string, Listener, () => Partial<KafkaAccess>]>([
    ['PLAIN', 'sasl_plaintext', () => ({ sasl: ANN })],
    ['SCRAM-SHA-256 over TLS', 'sasl_ssl', () => ({ tls: trusting(), sasl: { ...ANN, mechanism: 'scram-sha-256' } })],
    [
      'SCRAM-SHA-512 over unverified TLS',
      'sasl_ssl',
      () => ({ tls: { insecure: true }, sasl: { ...ANN, mechanism: 'scram-sha-512' } }),
    ],
    ['a PEM client certificate', 'mtls', () => ({ tls: trusting(clientPem()) })],
    [
      'a PKCS #12 keystore',
      'mtls',
      () => ({ tls: trusting({ pfx: readFileSync(certificates.clientPkcs12), passphrase: 'keystore-secret' }) }),
    ],
    ['an OAuth token', 'sasl_plaintext', () => ({ sasl: bearer(unsignedToken('ann')) })],
  ])('works with %s, as the right principal', async (_, listener, access) => {
    expect(await names(await connect(listener, access()))).toEqual(['orders']);
  });

  test('gets OAuth tokens with client credentials, and outlives them', async () => {
    const requests: string[] = [];
    const server = createServer(async (request, response) => {
      requests.push(`${request.url} ${request.headers.authorization} ${await text(request)}`);
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ access_token: unsignedToken('ann', 4), expires_in: 2 }));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const tokenUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}/oauth/token?tenant=1`;
    const sasl: SaslAccess = {
      mechanism: 'oauthbearer',
      tokenUrl,
      clientId: 'id',
      clientSecret: 'client-secret',
      scope: 'kafka',
      extensions: {},
    };
    await inRun({}, async ({ http }) => {
      const kafka = await connect('sasl_plaintext', { sasl }, { http });
      // Each of these is a single try, and the broker hangs up on one that comes after its token's end.
      for (let round = 0; round < 50; round++) {
        await kafka.refreshMetadata(['orders']);
        await kafka.pause(100);
      }
      expect(requests.length).toBeGreaterThan(1);
      expect(await names(kafka)).toEqual(['orders']);
    });
    expect(requests[0]).toBe(
      `/oauth/token?tenant=1 Basic ${btoa('id:client-secret')} grant_type=client_credentials&scope=kafka`,
    );
  });

  const WRONG = { ...ANN, password: 'wrong-secret' };
  test.each<[string, Listener, () => Partial<KafkaAccess>, string, RegExp]>([
    [
      'a wrong PLAIN password',
      'sasl_plaintext',
      () => ({ sasl: WRONG }),
      'denied',
      /rejected the user name or password.*Check/,
    ],
    [
      'a wrong SCRAM password',
      'sasl_plaintext',
      () => ({ sasl: { ...WRONG, mechanism: 'scram-sha-512' } }),
      'denied',
      /rejected the user name or password/,
    ],
    [
      'an unknown SCRAM user',
      'sasl_plaintext',
      () => ({ sasl: { ...WRONG, mechanism: 'scram-sha-256', username: 'bob' } }),
      'denied',
      /rejected the user name/,
    ],
    [
      'an expired token',
      'sasl_plaintext',
      () => ({ sasl: bearer(unsignedToken('ann', -60)) }),
      'denied',
      /rejected the token.*expired/,
    ],
    [
      'a mechanism that is off',
      'sasl_ssl',
      () => ({ tls: trusting(), sasl: ANN }),
      'failed',
      /It offers scram-sha-\d+, scram-sha-\d+.*--sasl/,
    ],
    ['no SASL where it is required', 'sasl_plaintext', () => ({}), 'denied', /requires SASL.*--username/],
    ['SASL where there is none', 'plaintext', () => ({ sasl: ANN }), 'failed', /does not use SASL.*--sasl none/],
    ['TLS to a plaintext port', 'plaintext', () => ({ tls: trusting() }), 'failed', /TLS handshake.*--tls=false/],
    [
      'TLS to a SASL plaintext port',
      'sasl_plaintext',
      () => ({ tls: trusting(), sasl: ANN }),
      'failed',
      /TLS handshake.*--tls=false/,
    ],
    ['plaintext to a TLS port', 'ssl', () => ({}), 'failed', /expects TLS.*--tls/],
    ['plaintext and SASL to a TLS port', 'sasl_ssl', () => ({ sasl: ANN }), 'failed', /expects TLS/],
    [
      'an untrusted CA',
      'ssl',
      () => ({ tls: trusting({ ca: readFileSync(certificates.otherCa) }) }),
      'failed',
      /not trusted.*--ca-cert/,
    ],
    [
      'another host name',
      'ssl',
      () => ({ tls: trusting(), brokers: [cluster.address('ssl').replace('127.0.0.1', 'localhost')] }),
      'failed',
      /another host name/,
    ],
    [
      'no client certificate',
      'mtls',
      () => ({ tls: trusting() }),
      'denied',
      /requires a client certificate.*--tls-cert/,
    ],
    [
      'a wrong keystore password',
      'mtls',
      () => ({ tls: trusting({ pfx: readFileSync(certificates.clientPkcs12), passphrase: 'wrong-secret' }) }),
      'failed',
      /cannot be used.*password/,
    ],
  ])('fails clearly with %s', async (_, listener, access, gapCause, words) => {
    const failure: SourceError = await connect(listener, access()).then(
      () => expect.unreachable('It connected'),
      (error) => error,
    );
    expect(`${failure.message} ${failure.nextStep}`).toMatch(words);
    expect(`${failure.message} ${failure.nextStep}`).not.toContain('-secret');
    expect(failure.gapCause).toBe(gapCause);
  });
});
