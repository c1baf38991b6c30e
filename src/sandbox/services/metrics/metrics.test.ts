import { expect, test } from 'vitest';
import { bareClients, sandboxFor } from '../../../../test/support/sandbox-client.ts';
import { Organisation } from '../../index.ts';
import { HOUR } from '../../state/clock.ts';

const now = Date.parse('2026-06-10T12:00:00Z');

async function setUp(topics, options = {}, roles = undefined) {
  const org = new Organisation({ now });
  const cluster = org.addCluster();
  for (const [name, spec] of Object.entries(topics)) cluster.addTopic(name, spec);
  const sandbox = await sandboxFor(org, options);
  const query = (metric, overrides = {}, token = '') =>
    bareClients(sandbox, roles).metrics(`POST /query${token && `?page_token=${token}`}`, {
      aggregations: [{ metric: `io.confluent.kafka.server/${metric}` }],
      filter: { field: 'resource.kafka.id', op: 'EQ', value: cluster.id },
      group_by: ['metric.topic'],
      granularity: 'P1D',
      intervals: ['2026-06-09T00:00:00Z/P1D'],
      ...overrides,
    });
  return { org, cluster, sandbox, query };
}

const busyTopics = Object.fromEntries(
  Array.from({ length: 1200 }, (_, index) => [`t${index}`, { bytesIn: index + 1 }]),
);

test('ALL drops the quietest groups past 1,000 without a sign', async () => {
  const { query } = await setUp(busyTopics);
  const { body } = await query('received_bytes', { granularity: 'ALL' });
  expect(body.meta).toBeUndefined();
  expect(body.data).toHaveLength(1000);
  expect(body.data.at(-1).value).toBe(201);
});

test('other granularities page by group, for an identical body and a limited time', async () => {
  const { query, sandbox } = await setUp(busyTopics);
  const token = (await query('received_bytes', { limit: 1000 })).body.meta.pagination.next_page_token;
  const { body } = await query('received_bytes', { limit: 1000 }, token);
  expect([body.data.length, body.meta]).toEqual([200, undefined]);
  expect((await query('received_bytes', { limit: 999 }, token)).status).toBe(400);
  sandbox.clock.advance(HOUR);
  expect((await query('received_bytes', { limit: 1000 }, token)).status).toBe(400);
});

test('a silent topic has a size but no traffic series, and gauges are averaged', async () => {
  const spike = (at) => (at < Date.parse('2026-06-09T01:00:00Z') ? 2400 : 0);
  const { query } = await setUp({ silent: { retainedBytes: spike } });
  expect((await query('received_bytes')).body.data).toEqual([]);
  expect((await query('retained_bytes')).body.data).toEqual([
    { timestamp: '2026-06-09T00:00:00Z', value: 100, 'metric.topic': 'silent' },
  ]);
});

test('only seven days are kept, and an older interval gives less data or a refusal', async () => {
  const { query, sandbox } = await setUp({ orders: { bytesIn: 1000 } });
  const month = { intervals: ['2026-05-10T00:00:00Z/2026-06-10T00:00:00Z'] };
  sandbox.quirks.expiredMetrics = 'less-data';
  expect((await query('received_bytes', month)).body.data.map(({ value }) => value)).toEqual([
    500,
    ...Array(6).fill(1000),
  ]);
  sandbox.quirks.expiredMetrics = 'refused';
  expect((await query('received_bytes', month)).status).toBe(400);
});

test('mirrored bytes are not received bytes, and an OR filter serves several clusters', async () => {
  const { org, cluster, query } = await setUp({ orders: { bytesIn: 1000 } });
  org.addCluster().addMirror(cluster, 'orders');
  const filters = org.clusters.map(({ id }) => ({ field: 'resource.kafka.id', op: 'EQ', value: id }));
  const both = { filter: { op: 'OR', filters }, group_by: ['resource.kafka.id'] };
  expect((await query('received_bytes', both)).body.data).toMatchObject([
    { 'resource.kafka.id': 'lkc-1', value: 1000 },
  ]);
  expect((await query('cluster_link_mirror_topic_bytes', both)).body.data).toMatchObject([
    { 'resource.kafka.id': 'lkc-2', value: 1000 },
  ]);
});

test('principals carry protocol overhead', async () => {
  const { query } = await setUp({ orders: { bytesIn: 1000, producer: 'sa-1' } });
  const { body } = await query('request_bytes', { group_by: ['metric.principal_id'] });
  expect(body.data).toMatchObject([{ 'metric.principal_id': 'sa-1', value: 1030 }]);
});

test.each([
  ['a label that the metric lacks', { group_by: ['metric.consumer_group_id'] }, 400],
  ['an interval too long for its granularity', { granularity: 'PT1M' }, 400],
  ['order_by without ALL', { order_by: [{ order: 'ASCENDING' }] }, 400],
  ['a filter that names no resource', { filter: { field: 'metric.topic', op: 'EQ', value: 'orders' } }, 400],
  ['an unknown cluster', { filter: { field: 'resource.kafka.id', op: 'EQ', value: 'lkc-9' } }, 403],
])('it refuses %s', async (_, overrides, status) => {
  const { query } = await setUp({});
  expect((await query('sent_bytes', overrides)).status).toBe(status);
});
