import { describe, expect, test } from 'vitest';
import { bareClients, sandboxFor } from '../../test/support/sandbox-client.ts';
import { largeOrganisation, Organisation } from './index.ts';

async function setUp(options = {}) {
  const org = new Organisation();
  const cluster = org.addCluster();
  cluster.addTopic('orders');
  org.addRegistry();
  const pool = org.addPool();
  const sandbox = await sandboxFor(org, options);
  return { org, cluster, pool, sandbox, ...bareClients(sandbox) };
}

describe('the Cloud API', () => {
  test('pages by ten', async () => {
    const { org, cloud } = await setUp();
    for (let index = 0; index < 11; index++) org.addCluster();
    const { body } = await cloud('/cmk/v2/clusters?environment=env-1');
    const { body: rest } = await cloud(`/cmk/v2/clusters${new URL(body.metadata.next).search}`);
    expect([body.data.length, rest.data.length, rest.metadata.next]).toEqual([10, 2, undefined]);
  });

  test('lists only what the key may see, and calls the rest forbidden', async () => {
    const { org, cluster, sandbox } = await setUp();
    org.addCluster();
    const { cloud } = bareClients(sandbox, [{ role: 'Operator', crn: cluster.crn }]);
    expect((await cloud('/cmk/v2/clusters?environment=env-1')).body.data).toMatchObject([{ id: 'lkc-1' }]);
    for (const id of ['lkc-2', 'lkc-gone'])
      expect((await cloud(`/cmk/v2/clusters/${id}?environment=env-1`)).status).toBe(403);
  });

  test('finds role bindings by partial match', async () => {
    const { org, cluster, cloud } = await setUp();
    for (const name of ['orders', 'orders-v2', '*', 'payments']) {
      org.roleBindings.add({ principal: 'User:sa-1', role: 'DeveloperRead', crn: cluster.crnOf('topic', name) });
    }
    const { body } = await cloud(`/iam/v2/role-bindings?crn_pattern=${cluster.crnOf('topic', 'orders')}`);
    expect(body.data.map((binding) => binding.crn_pattern.split('=').at(-1))).toEqual(['orders', 'orders-v2', '*']);
  });
});

test('Connect masks secrets by key, and reorders offsets that have not moved', async () => {
  const { cluster, connect } = await setUp();
  cluster.addConnector('sink', { config: { 'kafka.api.key': 'key', 'connection.url': 'db?password=hunter2' } });
  expect((await connect('/sink/config')).body).toMatchObject({
    'kafka.api.key': '****************',
    'connection.url': 'db?password=hunter2',
  });
  const [first, second] = [(await connect('/sink/offsets')).body, (await connect('/sink/offsets')).body];
  expect(second.offsets).toEqual(first.offsets.toReversed());
  expect(second.metadata).not.toEqual(first.metadata);
});

test('Flink stops a statement in steps, and refuses a stale version', async () => {
  const { pool, flink } = await setUp();
  pool.addStatement('job');
  const { body } = await flink('/job');
  const stop = async () => (await flink('PUT /job', { ...body, spec: { ...body.spec, stopped: true } })).status;
  const phase = async () => (await flink('/job')).body.status.phase;
  expect([await stop(), await phase(), await phase(), await stop()]).toEqual([202, 'STOPPING', 'STOPPED', 409]);
});

test('the catalog reports a failed item inside a 200, or fails the whole batch', async () => {
  const { catalog, sandbox } = await setUp();
  await catalog('POST /types/tagdefs', [{ name: 'Old' }]);
  const tags = ['orders', 'absent'].map((name) => ({
    entityType: 'kafka_topic',
    entityName: `lsrc-1:lkc-1:${name}`,
    typeName: 'Old',
  }));
  expect((await catalog('POST /entity/tags', tags)).status).toBe(404);
  Object.assign(sandbox.quirks, { unknownEntity: 'fails-item', catalogNeedsSchema: false });
  const { status, body } = await catalog('POST /entity/tags', tags);
  expect([status, ...body.map(({ error }) => error?.error_code)]).toEqual([200, undefined, 4040009]);
});

describe('faults', () => {
  test('a rule strikes only the requests that it counts out', async () => {
    const { kafka } = await setUp({ faults: [{ path: '/topics', skip: 1, times: 1, fault: 'server-error' }] });
    const statuses = [];
    for (const path of ['/topics', '/acls', '/topics', '/topics']) statuses.push((await kafka(path)).status);
    expect(statuses).toEqual([200, 200, 500, 200]);
  });

  test.each([
    ['reset', true],
    ['lost-reply', false],
    ['cut-off', false],
    ['malformed', false],
  ])('after %s the caller gets no answer, and the topic is still there: %s', async (fault, survives) => {
    const { cluster, kafka, sandbox } = await setUp({ faults: [{ write: true, fault }] });
    await expect(kafka('DELETE /topics/orders')).rejects.toThrow();
    expect(cluster.topics.has('orders')).toBe(survives);
    expect(sandbox.writes()).toMatchObject([{ method: 'DELETE', fault }]);
  });

  test('a revoked key stays revoked, and Kafka REST says so in HTML', async () => {
    const { kafka, cloud } = await setUp({ faults: [{ times: 1, fault: 'revoke-key' }] });
    await kafka('/topics');
    expect(await kafka('/topics')).toMatchObject({ status: 401, text: expect.stringContaining('<html>') });
    expect((await cloud('/org/v2/environments')).status).toBe(200);
  });

  test('one seed gives one schedule', async () => {
    const { kafka, sandbox } = await setUp();
    const statusesWith = async (seed) => {
      const lift = sandbox.faults.addRandom({ seed, rate: 0.4, faults: ['rate-limited', 'html-error'], longestRun: 2 });
      const statuses = [];
      for (let count = 0; count < 20; count++) statuses.push((await kafka('/topics')).status);
      lift();
      return statuses;
    };
    const first = await statusesWith(1);
    expect(new Set(first)).toEqual(new Set([200, 429, 502]));
    expect(await statusesWith(1)).toEqual(first);
    expect(await statusesWith(2)).not.toEqual(first);
  });

  test('a rate limit says how long to wait', async () => {
    const { cloud } = await setUp({ rateLimits: { discovery: { requests: 1, perSeconds: 600 } } });
    await cloud('/org/v2/environments');
    const { status, headers } = await cloud('/org/v2/environments');
    expect([status, Number(headers.get('retry-after')) > 0]).toEqual([429, true]);
  });
});

test('a large organisation has exactly the sizes asked for', () => {
  const sizes = { topics: 103, groups: 150, connectors: 7, acls: 250 };
  const org = largeOrganisation({
    ...sizes,
    clusters: 4,
    subjects: 30,
    versions: 100,
    statements: 260,
    shape: 'long-names',
  });
  const total = (count) => org.clusters.reduce((sum, cluster) => sum + count(cluster), 0);
  expect({
    topics: total(({ topics }) => topics.size),
    groups: total(({ groups }) => groups.size),
    connectors: total(({ connectors }) => connectors.size),
    acls: total(({ acls }) => acls.list().length),
  }).toEqual(sizes);
  expect(org.addRegistry().versions()).toHaveLength(100);
  expect(org.pools.map(({ statements }) => statements.size)).toEqual([250, 10]);
});
