import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { type Estate, openEstate, said, statuses } from '../../../test/support/estate.ts';
import { DAY_MS } from '../../model/time.ts';
import { KiB } from '../../sandbox/index.ts';
import type { Flags } from '../../settings/settings.ts';
import {
  advanceRetirements,
  cancelRetirement,
  retirementStatus,
  startRetirement,
  tagTopics,
  undoRun,
} from '../changes/index.ts';
import { syncCost } from '../cost/index.ts';

/** The sandbox has no Kafka port, so no backup can be made there, and no lock can be shown to bind. */
const NO_BACKUP = { '--discard-data': 'true' };
const NO_PROOF = { '--include-quiet': 'true' };
const BOTH = { '--topics': 'orders-v1,legacy', ...NO_BACKUP };
const LEGACY = { '--topics': 'legacy', ...NO_BACKUP };

async function listenAsWebhook({ env }: Estate) {
  const webhook = { status: 200, messages: [] as string[] };
  const server = createServer(async (request, response) => {
    const { text } = (await json(request)) as { text: string };
    if (webhook.status === 200 && request.url === '/hooks/s3cret-path?thread=1') webhook.messages.push(text);
    response.writeHead(webhook.status).end('ok');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  env.RETIRE_WEBHOOK_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/hooks/s3cret-path?thread=1`;
  return webhook;
}

async function runNow({ apply }: Estate, flags: Flags = NO_PROOF) {
  const [report] = (await apply(advanceRetirements, flags)).reports;
  if (!report) throw new Error('No cluster has a retirement');
  return report;
}

/** As daily runs would, but for speed it leaves out some in the middle. */
async function runAfter(estate: Estate, days: number, flags?: Flags) {
  for (let day = 1; day < days; day++) {
    estate.sandbox.clock.advance(DAY_MS);
    if (day % 5 === 1 || day === days - 1) await estate.apply(advanceRetirements, flags ?? NO_PROOF);
  }
  estate.sandbox.clock.advance(Math.min(days, 1) * DAY_MS);
  return runNow(estate, flags);
}

async function stages({ ask }: Estate) {
  return Object.fromEntries((await ask(retirementStatus)).map(({ topic, stage }) => [topic, stage]));
}

function lockOn({ cluster }: Estate, topic: string) {
  const denials = cluster.acls
    .on('TOPIC', 'LITERAL', topic)
    .filter((acl) => acl.permission === 'DENY' && acl.principal === 'User:*');
  return denials.map(({ operation }) => operation);
}

test('notice, lock and deletion each wait their time, and the bill then confirms the saving', async () => {
  const estate = await openEstate({ now: Date.parse('2027-03-01T12:00:00Z'), metricsRetentionDays: 60 });
  const { apply, ask, cluster, registry } = estate;
  const webhook = await listenAsWebhook(estate);
  const before = estate.state();
  await ask(syncCost);
  await apply(startRetirement, { ...BOTH, '--owner': '<!channel>' });
  expect([...registry.catalog.metadata.values()][0]?.get('DecommissionInfo')).toEqual({
    decommissionDate: '2027-04-07',
    teamOwner: '<!channel>',
  });
  expect(webhook.messages).toEqual([
    expect.stringMatching(/orders-v1.*&lt;!channel&gt;.*locked from 2027-03-31.*\n.*legacy/),
  ]);

  expect(statuses(await runAfter(estate, 29))).toEqual({ 'orders-v1': 'unchanged', legacy: 'unchanged' });
  await runAfter(estate, 1);
  expect([lockOn(estate, 'legacy'), await stages(estate)]).toEqual([
    ['WRITE', 'READ'],
    { 'orders-v1': 'locked', legacy: 'locked' },
  ]);
  expect(statuses(await runAfter(estate, 6))).toEqual({ 'orders-v1': 'unchanged', legacy: 'unchanged' });
  await ask(syncCost);
  await runAfter(estate, 1);

  expect([...cluster.topics.keys()]).toEqual(['orders']);
  expect(
    cluster.acls
      .list()
      .map(({ principal }) => principal)
      .sort(),
  ).toEqual(['User:sa-audit', 'User:sa-banned', 'User:sa-team']);
  expect(estate.org.roleBindings.of('User:sa-app')).toHaveLength(2);
  expect(registry.subjects.get('legacy-value')).toMatchObject([{ deleted: true }]);
  expect(webhook.messages).toHaveLength(3);
  expect((await ask(retirementStatus))[0]).toMatchObject({ stage: 'deleted', confirmedMonthlySaving: undefined });

  estate.sandbox.clock.advance(6 * DAY_MS);
  await ask(syncCost);
  const { expectedMonthlySaving = 0, confirmedMonthlySaving = 0 } = (await ask(retirementStatus))[0] ?? {};
  expect(confirmedMonthlySaving / expectedMonthlySaving).toBeCloseTo(1, 1);

  await apply(cancelRetirement, BOTH);
  expect(estate.state()).toEqual(before);
});

describe('a sign of life cancels that one retirement, and unlocks the topic', () => {
  test.each<[string, (estate: Estate) => unknown, RegExp]>([
    ['a small write', ({ cluster }) => cluster.topic('legacy').write(KiB), /written to/],
    [
      'a new subscriber',
      ({ cluster }) => cluster.addGroup('monthly', { members: 1, reads: ['legacy'] }),
      /monthly has live members/,
    ],
    [
      'a failed task',
      ({ cluster }) => cluster.addConnector('s3', { tasks: ['FAILED'], config: { topics: 'legacy' } }),
      /s3.*failed task/,
    ],
    [
      'a removed tag',
      ({ registry }) => registry.catalog.tags.delete(`kafka_topic ${registry.id}:lkc-1:legacy`),
      /removed its tag/,
    ],
    [
      'a lifted lock',
      ({ cluster }) =>
        cluster.acls
          .on('TOPIC', 'LITERAL', 'legacy')
          .slice(-1)
          .map((acl) => cluster.acls.remove(acl)),
      /removed its lock/,
    ],
  ])('%s', async (_, stir, reason) => {
    const estate = await openEstate();
    await estate.apply(startRetirement, BOTH);
    await runAfter(estate, 30);
    await runAfter(estate, 6);
    estate.sandbox.clock.advance(DAY_MS);
    stir(estate);
    expect(said(await runAfter(estate, 0), 'legacy')).toMatch(reason);
    expect(await stages(estate)).toEqual({ 'orders-v1': 'deleted', legacy: 'cancelled' });
    expect([estate.cluster.topics.has('legacy'), lockOn(estate, 'legacy'), estate.state().tags]).toEqual([
      true,
      [],
      [],
    ]);
  });
});

test('forcing past one group does not waive the next', async () => {
  const estate = await openEstate();
  estate.cluster.addGroup('zombie', { reads: { legacy: { lag: 50 } } });
  await estate.apply(startRetirement, { ...LEGACY, '--force': 'true' });
  await runAfter(estate, 30);
  expect(await stages(estate)).toEqual({ legacy: 'locked' });
  estate.cluster.addGroup('alive', { members: 1, reads: ['legacy'] });
  await runAfter(estate, 1);
  expect(await stages(estate)).toEqual({ legacy: 'cancelled' });
});

test('a topic is unlocked even while the catalog is down, and its tag goes on the next run', async () => {
  const estate = await openEstate();
  const before = estate.state();
  await estate.apply(startRetirement, LEGACY);
  await runAfter(estate, 30);
  const subscriber = estate.cluster.addGroup('alive', { members: 1, reads: ['legacy'] });
  const lift = estate.sandbox.faults.add({ service: 'catalog', fault: 'server-error' });
  await runAfter(estate, 1);
  expect([lockOn(estate, 'legacy'), await stages(estate)]).toEqual([[], { legacy: 'cancelling' }]);
  lift();
  subscriber.members = 0;
  await runAfter(estate, 1);
  expect([estate.state(), await stages(estate)]).toEqual([before, { legacy: 'cancelled' }]);
});

test('missing evidence neither advances nor cancels', async () => {
  const estate = await openEstate();
  await estate.apply(startRetirement, BOTH);
  estate.sandbox.faults.add({ path: '/consumer-groups', fault: 'server-error' });
  expect(statuses(await runAfter(estate, 40))).toEqual({ 'orders-v1': 'refused', legacy: 'refused' });
  expect([await stages(estate), lockOn(estate, 'legacy')]).toEqual([{ 'orders-v1': 'notice', legacy: 'notice' }, []]);
});

test('the clock does not start until the notice has been delivered, and the address stays secret', async () => {
  const estate = await openEstate();
  const webhook = await listenAsWebhook(estate);
  webhook.status = 404;
  const report = await estate.apply(startRetirement, BOTH);
  expect([statuses(report).legacy, await stages(estate)]).toEqual(['failed', {}]);
  expect(JSON.stringify(report)).not.toContain('s3cret');
  webhook.status = 200;
  await estate.apply(startRetirement, BOTH);
  await estate.apply(startRetirement, BOTH);
  expect([webhook.messages.length, await stages(estate)]).toEqual([1, { 'orders-v1': 'notice', legacy: 'notice' }]);
});

test('it works without a catalog, and a topic that comes back has no saving', async () => {
  const estate = await openEstate();
  for (const name of Object.keys(estate.env)) if (name.includes('SCHEMA_REGISTRY')) delete estate.env[name];
  await estate.apply(startRetirement, {
    ...BOTH,
    '--notice-period': '0',
    '--lock-period': '1d',
    '--manual-notice': 'true',
  });
  await runAfter(estate, 0);
  await runAfter(estate, 1);
  estate.cluster.addTopic('legacy', { ageDays: 0 });
  expect(said(await runAfter(estate, 1), 'legacy')).toMatch(/no saving/);
  expect(await stages(estate)).toEqual({ 'orders-v1': 'deleted', legacy: 'recreated' });
  expect(estate.cluster.topics.has('legacy')).toBe(true);
});

test('a schema that another cluster still needs stays', async () => {
  const estate = await openEstate();
  estate.org.addCluster().addTopic('legacy', { retainedBytes: KiB });
  await estate.apply(startRetirement, LEGACY);
  await runAfter(estate, 30);
  expect(said(await runAfter(estate, 7))).toMatch(/Schema legacy-value:1 stays/);
  expect(estate.registry.subjects.get('legacy-value')).toMatchObject([{ deleted: false }]);
});

test('undoing a lock cancels the retirement, so that the next run does not lock it again', async () => {
  const estate = await openEstate();
  const before = estate.state();
  await estate.apply(startRetirement, BOTH);
  await runAfter(estate, 30);
  await estate.apply((run) => undoRun(run, undefined));
  expect([estate.state(), (await estate.apply(advanceRetirements)).reports]).toEqual([before, []]);
});

test.each<[string, (estate: Estate) => unknown]>([
  ['write', ({ cluster }) => cluster.topic('legacy').write(100)],
  ['read', ({ cluster }) => cluster.topic('legacy').read(100)],
])('one %s of a hundred bytes cancels it, whatever the threshold', async (_, stir) => {
  const estate = await openEstate();
  estate.env.ORPHAN_BYTES_THRESHOLD = '1048576';
  await estate.apply(startRetirement, BOTH);
  await runAfter(estate, 1);
  stir(estate);
  await runAfter(estate, 1);
  expect(await stages(estate)).toEqual({ 'orders-v1': 'notice', legacy: 'cancelled' });
});

test('it does not start where nobody would be told, even with --force', async () => {
  const estate = await openEstate();
  for (const name of Object.keys(estate.env)) if (name.includes('SCHEMA_REGISTRY')) delete estate.env[name];
  const report = await estate.apply(startRetirement, { ...LEGACY, '--force': 'true' });
  expect([said(report), await stages(estate)]).toEqual([expect.stringMatching(/Nobody would be told/), {}]);
  await estate.apply(startRetirement, { ...LEGACY, '--manual-notice': 'true' });
  expect(await stages(estate)).toEqual({ legacy: 'notice' });
});

test('with no way to back up or to test the lock, the start says so, and the topic stays until both are accepted', async () => {
  const estate = await openEstate();
  const start = await estate.apply(startRetirement, { '--topics': 'legacy' });
  expect(said(start, 'legacy')).toMatch(/neither locked nor deleted.*--discard-data[\s\S]*--include-quiet/);
  expect(said(await runAfter(estate, 30, { '--force': 'true' }))).toMatch(/cannot be backed up/);
  expect([await stages(estate), lockOn(estate, 'legacy')]).toEqual([{ legacy: 'notice' }, []]);
  await runNow(estate, NO_BACKUP);
  expect(said(await runAfter(estate, 7, {}))).toMatch(/not proven it unused/);
  expect(estate.cluster.topics.has('legacy')).toBe(true);
  await runNow(estate, NO_PROOF);
  expect(estate.cluster.topics.has('legacy')).toBe(false);
});

test('a workspace that does not know of the tags and locks on a cluster names their topics', async () => {
  const estate = await openEstate();
  await estate.apply(startRetirement, { ...LEGACY, '--notice-period': '0' });
  await runNow(estate);
  estate.registry.catalog.tags.clear();
  await estate.apply(tagTopics, { '--topics': 'orders-v1' });
  expect((await estate.apply(advanceRetirements, { '--dry-run': 'true' })).gaps).toEqual([]);
  estate.env.TOPICWISE_HOME = join(estate.folder, 'new');
  expect(await estate.apply(advanceRetirements)).toMatchObject({
    reports: [],
    gaps: [{ required: true, detail: expect.stringMatching(/2 topics: legacy.*orders-v1/) }],
  });
  await estate.apply(startRetirement, { '--topics': 'orders-v1' });
  expect((await estate.apply(advanceRetirements)).gaps).toMatchObject([
    { required: true, detail: expect.stringMatching(/1 topic: legacy/) },
  ]);
});
