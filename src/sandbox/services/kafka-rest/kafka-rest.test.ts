import { expect, test } from 'vitest';
import { bareClients, sandboxFor } from '../../../../test/support/sandbox-client.ts';
import { KiB, Organisation } from '../../index.ts';
import { DAY } from '../../state/clock.ts';

async function setUp(spec = {}) {
  const org = new Organisation({ now: Date.parse('2026-06-10T12:00:00Z') });
  const cluster = org.addCluster(spec);
  cluster.addTopic('orders', { partitions: 1, bytesIn: 100 * KiB, configs: { 'retention.ms': '-1' } });
  cluster.addTopic('legacy');
  cluster.addGroup('stalled', { reads: { orders: { stoppedAt: org.clock.daysAgo(2) } } });
  const sandbox = await sandboxFor(org);
  return { org, cluster, sandbox, kafka: bareClients(sandbox).kafka };
}

test('a stalled group falls further behind as the clock moves', async () => {
  const { kafka, sandbox } = await setUp();
  const lag = async () => (await kafka('/consumer-groups/stalled/lags')).body.data[0].lag;
  expect(await lag()).toBe(200);
  sandbox.clock.advance(DAY);
  expect(await lag()).toBe(300);
});

test('only a Dedicated cluster reports lag', async () => {
  const { kafka } = await setUp({ kind: 'Standard' });
  expect((await kafka('/consumer-groups/stalled/lags')).status).toBe(404);
});

test('the bulk call gives every config of every topic', async () => {
  const { body } = await (await setUp()).kafka('/topics/-/configs');
  expect(body.data.filter(({ name }) => name === 'retention.ms')).toMatchObject([
    { topic_name: 'orders', value: '-1', is_default: false },
    { topic_name: 'legacy', value: '604800000', is_default: true },
  ]);
});

test('a DENY for everyone hides the topic from our own key', async () => {
  const { cluster, kafka } = await setUp();
  cluster.acls.add({ resourceName: 'legacy', principal: 'User:*', operation: 'ALL', permission: 'DENY' });
  expect((await kafka('/topics')).body.data).toMatchObject([{ topic_name: 'orders' }]);
  expect((await kafka('DELETE /topics/legacy')).body.error_code).toBe(40301);
  expect((await kafka('/topics/absent')).body.error_code).toBe(40403);
});

test('service accounts are numeric in ACLs unless the filter says UserV2', async () => {
  const { org, cluster, kafka } = await setUp();
  cluster.acls.add({ resourceName: 'orders', principal: `User:${org.addServiceAccount('shop').id}` });
  expect((await kafka('/acls')).body.data[0].principal).toMatch(/^User:\d+$/);
  expect((await kafka('/acls?principal=UserV2:*')).body.data[0].principal).toBe('UserV2:sa-1');
});

test.each([
  ['resource_name=orders&pattern_type=LITERAL', ['orders']],
  ['resource_name=orders&pattern_type=MATCH', ['orders', '*', 'ord']],
  ['resource_name=&pattern_type=LITERAL', ['orders', 'legacy', '*']],
])('deleting ACLs by %s removes %s', async (filter, removed) => {
  const { cluster, kafka } = await setUp();
  for (const resourceName of ['orders', 'legacy', '*']) cluster.acls.add({ resourceName, principal: 'User:sa-1' });
  cluster.acls.add({ resourceName: 'ord', patternType: 'PREFIXED', principal: 'User:sa-1' });
  const { body } = await kafka(`DELETE /acls?resource_type=TOPIC&operation=ANY&permission=ANY&${filter}`);
  expect(body.data.map((acl) => acl.resource_name)).toEqual(removed);
  expect(cluster.acls.list()).toHaveLength(4 - removed.length);
});

test('the minimum roles read but change nothing', async () => {
  const { kafka } = bareClients((await setUp()).sandbox, 'minimum');
  const statuses = await Promise.all(
    ['/topics', '/acls', 'DELETE /topics/legacy'].map(async (path) => (await kafka(path)).status),
  );
  expect(statuses).toEqual([200, 403, 403]);
});
