import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { costSandbox, costWorkspace, dollarsBy, dollarsOf } from '../../../test/support/cost.ts';
import { inRun } from '../../../test/support/run.ts';
import { EMPTY_LEDGER } from '../../model/ledger.ts';
import { addDays, DAY_MS, dayOf, HOUR_MS, startOfDay } from '../../model/time.ts';
import { GiB, Organisation } from '../../sandbox/index.ts';
import { storedLedger } from '../../store/cost/documents.ts';
import { showCost, syncCost } from './index.ts';

const TODAY = '2026-12-20';
const NOW = startOfDay(TODAY) + 10 * HOUR_MS;
const DAY = '2026-12-17';

function estate() {
  const org = new Organisation({ now: NOW });
  const cluster = org.addCluster();
  cluster.addTopic('big', {
    bytesIn: 3 * GiB,
    bytesOut: GiB,
    retainedBytes: 9 * GiB,
    partitions: 1,
    producer: 'sa-1',
    consumers: ['sa-2'],
  });
  cluster.addTopic('small', {
    bytesIn: GiB,
    bytesOut: 3 * GiB,
    retainedBytes: GiB,
    partitions: 499,
    producer: 'sa-2',
    consumers: ['sa-2'],
  });
  const bill = (lineType: string, amount = 100, resourceId: string | undefined = cluster.id, day = DAY) => {
    const line = { day, lineType, amount, resourceId: resourceId || undefined };
    org.bill.lines.push(line);
    return line;
  };
  return { org, cluster, bill };
}

describe('the split of a bill', () => {
  it('splits each line type by its own driver', async () => {
    const { org, bill } = estate();
    for (const type of ['NETWORK_WRITE', 'NETWORK_READ', 'NUM_CKUS', 'STORAGE', 'BASE']) bill(`KAFKA_${type}`);
    const { sync, rows } = await costSandbox(org);
    expect((await sync()).gaps.filter(({ required }) => required)).toEqual([]);
    expect(dollarsBy(await rows({ names: ['big'] }), 'line_type', 'attribution_method', 'share')).toEqual({
      'KAFKA_NETWORK_WRITE bytes_ratio 0.7500000000': 75,
      'KAFKA_NETWORK_READ bytes_ratio 0.2500000000': 25,
      'KAFKA_NUM_CKUS bytes_ratio 0.5000000000': 50,
      'KAFKA_STORAGE retained_bytes_ratio 0.9000000000': 90,
      'KAFKA_BASE even_split 0.5000000000': 50,
    });
  });

  it('has a row for every billed dollar, in both views (pitfall 6)', async () => {
    const { org, bill } = estate();
    bill('KAFKA_NUM_CKUS', 1800);
    bill('KAFKA_NUM_CKUS', 900, org.addCluster().id);
    bill('KAFKA_REST_PRODUCE', 100);
    bill('KAFKA_BASE', 40, 'lkc-deleted');
    bill('SUPPORT', 30, '');
    bill('PROMO_CREDIT', -20.0001, '');
    bill('NEVER_SEEN', 7, 'lnew-1');
    const { sync, rows } = await costSandbox(org);
    const { summary } = await sync();
    expect(dollarsBy(await rows(), 'topic_name', 'line_type', 'reason')).toEqual({
      'big KAFKA_NUM_CKUS measured': 900,
      'small KAFKA_NUM_CKUS measured': 900,
      '__UNATTRIBUTED__ KAFKA_NUM_CKUS no_receivers': 900,
      '__UNATTRIBUTED__ KAFKA_REST_PRODUCE no_driver': 100,
      '__UNATTRIBUTED__ KAFKA_BASE not_covered': 40,
      '__UNATTRIBUTED__ SUPPORT organisation_wide': 30,
      '__UNATTRIBUTED__ PROMO_CREDIT organisation_wide': -20.0001,
      ' NEVER_SEEN owner_unknown': 7,
    });
    expect(dollarsOf(await rows({ view: 'principal' }))).toBe(2856.9999);
    expect(summary?.reconciliation).toMatchObject({ billed: 28_569_999, onResources: 70_000, difference: 0 });
  });

  it('charges a topic nothing before it exists or after it is gone (pitfall 8)', async () => {
    const { org, cluster, bill } = estate();
    cluster.addTopic('new', { createdAt: NOW - HOUR_MS, bytesIn: GiB });
    cluster.addTopic('gone', { deletedAt: startOfDay(DAY) - HOUR_MS, retainedBytes: GiB });
    cluster.addTopic('__consumer_offsets', { internal: true, retainedBytes: GiB });
    bill('KAFKA_BASE', 90);
    bill('KAFKA_BASE', 100, cluster.id, addDays(DAY, -1));
    const { sync, rows } = await costSandbox(org, { clusterKey: true });
    await sync();
    expect(dollarsBy(await rows({ from: DAY }), 'topic_name')).toEqual({ __consumer_offsets: 30, big: 30, small: 30 });
    expect(dollarsBy(await rows(), 'topic_name').gone).toBe(25);
  });

  it('splits partitions by their count on a day that a sync saw (pitfall 12)', async () => {
    const { org, cluster, bill } = estate();
    bill('KAFKA_PARTITION');
    const { sandbox, sync, rows } = await costSandbox(org, { clusterKey: true });
    await sync();
    sandbox.clock.advance(2 * DAY_MS);
    cluster.topic('big').partitions = 499;
    bill('KAFKA_PARTITION', 100, cluster.id, TODAY);
    await sync();
    expect(dollarsBy(await rows({ names: ['big'] }), 'date', 'attribution_method', 'reason')).toEqual({
      [`${DAY} even_split partitions_unknown`]: 50,
      [`${TODAY} partition_ratio measured`]: 0.2,
    });
  });

  it.each([
    { billShape: 'legacy' },
    { billRows: 'whole-range' },
    { stableBillIds: false, silentSeries: 'zero', expiredMetrics: 'refused', largestCloudPage: 3 },
  ] as const)('gives the same rows where the service has %o (pitfall 11)', async (quirks) => {
    const rowsWith = async (given: object) => {
      const { org } = estate();
      Object.assign(org.bill, { readTierGb: 1, discount: 0.1, creditPerDay: 2 });
      const { sync, rows } = await costSandbox(org, { quirks: given });
      await sync();
      return rows();
    };
    const usual = await rowsWith({});
    expect(usual.filter((row) => row.topic_name === 'big' && row.environment_id === 'env-1')).toHaveLength(5 * 4);
    expect(await rowsWith(quirks)).toEqual(usual);
  });

  it('adds up price tiers', async () => {
    const { org, bill } = estate();
    Object.assign(bill('KAFKA_NETWORK_READ', 60), { tier: { lower_bound: '0' } });
    Object.assign(bill('KAFKA_NETWORK_READ', 40), { tier: { lower_bound: '9' } });
    const { sync, rows } = await costSandbox(org);
    await sync();
    expect(dollarsBy(await rows(), 'topic_name')).toEqual({ big: 25, small: 75 });
  });

  it('puts connectors and statements on their owners, and keeps them there once they are deleted', async () => {
    const { org, cluster, bill } = estate();
    org.addServiceAccount('ingest', { id: 'sa-1' });
    const connector = cluster.addConnector('sink', { config: { 'kafka.service.account.id': 'sa-1' } });
    const pool = org.addPool();
    pool.addStatement('heavy', { principal: 'sa-1', cfus: 3 });
    pool.addStatement('light', { principal: 'sa-2', cfus: 1 });
    bill('CONNECT_NUM_TASKS', 10, connector.id);
    bill('FLINK_NUM_CFUS', 40, pool.id);
    bill('KAFKA_NETWORK_WRITE');
    const { sync, rows, configure } = await costSandbox(org, { clusterKey: true });
    configure({ teams: [{ team: 'data', principals: 'ingest' }] });
    await sync();
    cluster.connectors.clear();
    pool.statements.clear();
    await sync();
    expect(dollarsBy(await rows({ view: 'principal' }), 'principal', 'attribution_method', 'team')).toEqual({
      'sa-1 resource_owner data': 10,
      'sa-1 cfu_ratio data': 30,
      'sa-2 cfu_ratio unowned': 10,
      'sa-1 bytes_ratio data': expect.closeTo(75, 1),
      'sa-2 bytes_ratio unowned': expect.closeTo(25, 1),
    });
    expect(dollarsBy(await rows(), 'team')).toEqual({ data: 40, unowned: 110 });
  });
});

describe('a ksqlDB application', () => {
  it('goes to the account that it runs as', async () => {
    const { org, cluster } = estate();
    org.bill.lines.push({
      day: DAY,
      lineType: 'KSQL_NUM_CSUS',
      amount: 12,
      resourceId: 'lksqlc-1',
      environmentId: 'env-1',
    });
    const { sandbox, env, sync, rows } = await costSandbox(org);
    const spec = { kafka_cluster: { id: cluster.id }, credential_identity: { id: 'sa-7' } };
    // The sandbox has no ksqlDB, so a server in front of it answers that one call.
    const front = createServer(async ({ url = '', headers: { authorization = '' } }, response) => {
      if (url.includes('/ksqldbcm/v2/clusters?'))
        return response.end(JSON.stringify({ data: [{ id: 'lksqlc-1', spec }] }));
      const reply = await fetch(sandbox.url + url, { headers: { authorization } });
      response.writeHead(reply.status).end(await reply.text());
    }).listen(0, '127.0.0.1');
    onTestFinished(() => void front.close());
    await once(front, 'listening');
    env.CONFLUENT_CLOUD_URL = env.CONFLUENT_CLOUD_URL?.replace(
      sandbox.url,
      `http://127.0.0.1:${(front.address() as AddressInfo).port}`,
    );
    await sync();
    expect(dollarsBy(await rows({ view: 'principal', clusters: [cluster.id] }), 'principal')).toEqual({ 'sa-7': 12 });
  });
});

describe('a change of settings', () => {
  it('takes effect on stored days with no call to any source, and moves no money to other topics (pitfall 9)', async () => {
    const { org, cluster, bill } = estate();
    cluster.addTopic('_confluent-metrics', { bytesIn: 396 * GiB });
    bill('KAFKA_NETWORK_WRITE');
    bill('KAFKA_BASE', 30);
    const idle = org.addCluster();
    idle.addTopic('quiet', { retainedBytes: GiB });
    bill('KAFKA_NETWORK_READ', 5, idle.id);
    const { sandbox, sync, rows, configure } = await costSandbox(org);
    await sync();
    expect(dollarsBy(await rows(), 'topic_name')).toEqual({
      '_confluent-metrics': 109,
      big: 10.75,
      small: 10.25,
      quiet: 5,
    });

    sandbox.requests.length = 0;
    configure({
      cost: { exclude_topic_patterns: ['_confluent-*'], cost_mapping_overrides: { KAFKA_BASE: 'disabled' } },
      clusters: [{ id: idle.id, cost: { missing_metrics_behavior: 'skip' } }],
    });
    expect(dollarsBy(await rows(), 'topic_name', 'reason')).toEqual({
      'big measured': 0.75,
      'small measured': 0.25,
      '__UNATTRIBUTED__ excluded': 99,
      '__UNATTRIBUTED__ disabled': 30,
      '__UNATTRIBUTED__ skipped': 5,
    });
    expect(sandbox.requests).toEqual([]);
  });

  it('is not undone by a run that has no settings file', async () => {
    const { org, cluster, bill } = estate();
    bill('KAFKA_NETWORK_WRITE');
    const { env, sync, rows, configure, revision } = await costSandbox(org);
    configure({
      teams: [{ team: 'shop', topics: 'big' }],
      cost: { shared_cost: 'proportional' },
      clusters: [{ id: cluster.id, cost: { exclude_topic_patterns: ['small'] } }],
    });
    await sync();
    const [file, before] = [env.CONFIG_FILE, await revision()];
    const byTeam = async () => dollarsBy(await rows(), 'topic_name', 'team');
    env.CONFIG_FILE = undefined;
    expect(await byTeam()).toEqual({ 'big shop': 75, '__UNATTRIBUTED__ shop': 25 });
    expect(await revision()).toBe(before);

    env.COST_SHARED_COST = 'separate';
    expect(await byTeam()).toEqual({ 'big shop': 75, '__UNATTRIBUTED__ shared': 25 });
    env.COST_SHARED_COST = undefined;
    bill('KAFKA_NETWORK_WRITE', 100, cluster.id, '2026-12-16');
    await sync();
    expect(await byTeam()).toEqual({ 'big shop': 150, '__UNATTRIBUTED__ shop': 50 });

    env.CONFIG_FILE = file;
    configure({});
    expect(await byTeam()).toEqual({ 'big unowned': 150, 'small unowned': 50 });
  });

  it('leaves earlier days with their earlier owner (pitfall 15)', async () => {
    const { org, cluster, bill } = estate();
    bill('KAFKA_NETWORK_WRITE', 100, cluster.id, '2026-12-16');
    bill('KAFKA_NETWORK_WRITE');
    const { sync, rows, configure } = await costSandbox(org);
    await sync();
    configure({
      teams: [
        { team: 'new', topics: 'b*', from: DAY },
        { team: 'old', topics: 'b*', clusters: cluster.name },
      ],
    });
    expect(dollarsBy(await rows(), 'date', 'team')).toEqual({
      '2026-12-16 old': 75,
      '2026-12-16 unowned': 25,
      [`${DAY} new`]: 75,
      [`${DAY} unowned`]: 25,
    });
  });
});

describe('a long retention', () => {
  it("gives a young cluster's first day, and is not searched again month by month", async () => {
    const org = new Organisation({ now: NOW });
    const cluster = org.addCluster({ ageDays: 60 });
    cluster.addTopic('only', { bytesIn: GiB, retainedBytes: GiB, ageDays: 60 });
    const born = addDays(TODAY, -60);
    org.bill.lines.push({ day: born, lineType: 'KAFKA_NETWORK_WRITE', amount: 100, resourceId: cluster.id });
    const { sandbox, sync, rows } = await costSandbox(org, { metricsRetentionDays: 364 });
    const queries = () => sandbox.requests.filter(({ service }) => service === 'metrics').length;
    await sync();
    expect(dollarsBy(await rows({ from: born, to: born }), 'topic_name')).toEqual({ only: 100 });
    const before = queries();
    await sync();
    // Two for the first day, and today's seven metrics.
    expect(queries() - before).toBe(9);
  });
});

describe('a monthly total', () => {
  it.each([{}, { clusters: [{ id: 'first', kafka: { brokers: '127.0.0.1:1' } }] }])(
    'prices only the cluster that it is given with, under the settings %j',
    async (settings) => {
      const { env, run, rows, configure } = costWorkspace({}, () => NOW);
      const priced = { from: DAY, to: DAY };
      const rateCards = [{ monthlyTotal: 3100, storageShare: 0 }];
      const clusters = ['first', 'second'].map((id) => ({
        id,
        name: id,
        provider: 'self-managed',
        failedSyncs: {},
        priced,
        rateCards,
      }));
      await run(({ workspace }) => storedLedger.write(workspace, [['current', { ...EMPTY_LEDGER, clusters }]]));
      configure(settings);
      Object.assign(env, { CONFLUENT_CLUSTER_ID: 'second', COST_MONTHLY_TOTAL: '310' });
      expect(dollarsBy(await rows(), 'resource_id')).toEqual({ first: 100, second: 10 });
    },
  );

  it('is refused as a flag that could mean either of two clusters, and works where there is one', async () => {
    const { env, run, configure } = costWorkspace({}, () => NOW);
    const flagged = { env, now: () => NOW, flags: { '--monthly-total': '310' } };
    const price = (...ids: string[]) => {
      const rateCards = [{ monthlyTotal: 3100, storageShare: 0 }];
      const clusters = ids.map((id) => ({
        id,
        name: id,
        provider: 'self-managed',
        failedSyncs: {},
        priced: { from: DAY, to: DAY },
        rateCards,
      }));
      return run(({ workspace }) => storedLedger.write(workspace, [['current', { ...EMPTY_LEDGER, clusters }]]));
    };
    await price('first');
    expect((await inRun(flagged, (one) => showCost(one, 'day', {}))).summary.reconciliation.billed).toBe(100_000);
    await price('first', 'second');
    await expect(inRun(flagged, (one) => showCost(one, 'day', {}))).rejects.toThrow(/not clear which/);
    configure({ clusters: [1, 2].map((port) => ({ id: `own-${port}`, kafka: { brokers: `127.0.0.1:${port}` } })) });
    await expect(inRun(flagged, syncCost)).rejects.toThrow(/not clear which/);
  });

  it('is refused as a flag that reaches only a Confluent Cloud cluster, whose price is its bill', async () => {
    const { env } = await costSandbox(estate().org, { clusterKey: true });
    const flagged = { env, now: () => NOW, flags: { '--monthly-total': '310' } };
    await expect(inRun(flagged, syncCost)).rejects.toThrow(/one self-managed cluster/);
  });

  it('does not pass for the whole bill on a day whose Confluent part was never read', async () => {
    const { org, bill } = estate();
    bill('KAFKA_BASE');
    const { run, sync, show } = await costSandbox(org);
    const early = { from: '2026-12-01', to: '2026-12-01' };
    const rateCards = [{ monthlyTotal: 3100, storageShare: 0 }];
    const clusters = [{ id: 'own', name: 'own', provider: 'self-managed', failedSyncs: {}, priced: early, rateCards }];
    await run(({ workspace }) => storedLedger.write(workspace, [['current', { ...EMPTY_LEDGER, clusters }]]));
    const growing = async (more = {}) => (await show('day', { ...early, ...more })).summary.provisionalDays;
    await sync();
    expect([await growing(), await growing({ clusters: ['own'] })]).toEqual([[early.from], []]);
    await sync(early);
    expect(await growing()).toEqual([]);
  });
});

describe('later syncs', () => {
  it('change nothing where nothing has changed', async () => {
    const { sync, revision } = await costSandbox(estate().org, { clusterKey: true, quirks: { stableBillIds: false } });
    expect((await sync()).splitDays).toBe(5);
    const before = await revision();
    expect((await sync()).splitDays).toBe(0);
    expect(await revision()).toBe(before);
  });

  it('replace a revised day whole, in the export too (pitfall 7)', async () => {
    const { org, bill } = estate();
    const revised = bill('KAFKA_NETWORK_WRITE');
    bill('KAFKA_BASE');
    const { sandbox, sync, rows } = await costSandbox(org);
    await sync();
    expect(dollarsOf(await rows())).toBe(200);
    sandbox.clock.advance(14 * DAY_MS);
    org.bill.lines = [{ ...revised, amount: 80 }];
    await sync();
    expect(dollarsBy(await rows(), 'topic_name', 'attribution_method')).toEqual({
      'big bytes_ratio': 60,
      'small bytes_ratio': 20,
    });
  });

  it("do not keep a pool's users from a day that was still running", async () => {
    const { org, bill } = estate();
    const pool = org.addPool();
    pool.addStatement('all-day', { principal: 'sa-1', cfus: 1 });
    bill('FLINK_NUM_CFUS', 40, pool.id, TODAY);
    const { sandbox, sync, rows } = await costSandbox(org, { clusterKey: true });
    await sync();
    pool.addStatement('afternoon', { principal: 'sa-2', cfus: 6, createdAt: NOW + 2 * HOUR_MS });
    sandbox.clock.advance(2 * DAY_MS);
    await sync();
    expect(dollarsBy(await rows({ view: 'principal' }), 'principal')).toEqual({ 'sa-1': 10, 'sa-2': 30 });
  });

  it('read the last three months again, and older days only when they are asked for', async () => {
    const { org, bill } = estate();
    const line = bill('KAFKA_BASE');
    const { sandbox, sync, rows } = await costSandbox(org);
    await sync();
    sandbox.clock.advance(20 * DAY_MS);
    await sync();
    sandbox.clock.advance(65 * DAY_MS);
    line.amount = 80;
    await sync();
    expect(dollarsOf(await rows())).toBe(80);
    sandbox.clock.advance(10 * DAY_MS);
    line.amount = 70;
    await sync();
    expect(dollarsOf(await rows())).toBe(80);
    await sync({ from: DAY, to: DAY });
    expect(dollarsOf(await rows())).toBe(70);
  });

  it('split a late bill from the usage that was stored before the metrics expired (pitfall 4)', async () => {
    const { org, cluster, bill } = estate();
    bill('KAFKA_BASE', 10, cluster.id, '2026-12-16');
    const { sandbox, sync, rows, show } = await costSandbox(org);
    await sync();
    expect(await show('day', { from: DAY, to: DAY })).toMatchObject({
      days: [{ status: 'not_billed', amount: undefined }],
    });
    sandbox.clock.advance(9 * DAY_MS);
    bill('KAFKA_NETWORK_WRITE');
    await sync();
    expect(dollarsBy(await rows({ from: DAY }), 'topic_name')).toEqual({ big: 75, small: 25 });
  });

  it('leave a cluster pending while its source is down, give up after the limit, and heal (pitfall 5)', async () => {
    const { org, bill } = estate();
    const other = org.addCluster();
    other.addTopic('elsewhere', { bytesIn: GiB });
    bill('KAFKA_NETWORK_WRITE');
    bill('KAFKA_NETWORK_WRITE', 7, other.id);
    const { sandbox, sync, rows } = await costSandbox(org, { logBodies: true });
    const lift = sandbox.faults.add({
      service: 'metrics',
      fault: 'forbidden',
      when: ({ body }) => JSON.stringify(body).includes('lkc-1'),
    });
    for (const row of [
      '__PENDING__ PENDING',
      '__PENDING__ PENDING',
      '__UNATTRIBUTED__ ATTRIBUTION_FAILED',
      '__UNATTRIBUTED__ ATTRIBUTION_FAILED',
    ]) {
      const { gaps, summary } = await sync();
      expect(gaps.filter(({ required }) => required)).toMatchObject([{ subject: 'usage', clusterId: 'lkc-1' }]);
      expect(summary?.reconciliation.difference).toBe(0);
      expect(dollarsBy(await rows(), 'topic_name', 'attribution_method')).toEqual({
        [row]: 100,
        'elsewhere bytes_ratio': 7,
      });
    }
    lift();
    await sync();
    const healed = await rows();
    expect(dollarsBy(healed, 'topic_name')).toEqual({ big: 75, small: 25, elsewhere: 7 });

    sandbox.faults.add({ service: 'metrics', fault: 'server-error' });
    sandbox.faults.add({ path: '/billing', fault: 'server-error' });
    expect((await sync()).missingBills).toHaveLength(1);
    expect(await rows()).toEqual(healed);
  });

  it('give days from before the metrics to nobody', async () => {
    const { org, cluster, bill } = estate();
    const old = dayOf(NOW - 40 * DAY_MS);
    bill('KAFKA_BASE', 100, cluster.id, old);
    const { sync, rows } = await costSandbox(org, { clusterKey: true });
    expect((await sync()).summary).toBeUndefined();
    await sync({ from: old });
    expect(dollarsBy(await rows(), 'topic_name', 'reason')).toEqual({ '__UNATTRIBUTED__ not_covered': 100 });
  });

  it("refuse another organisation's bill", async () => {
    const { org, bill } = estate();
    bill('KAFKA_BASE');
    const first = await costSandbox(org);
    await first.sync();
    const stranger = new Organisation({ name: 'Other', now: NOW });
    stranger.addCluster({ id: 'lkc-9' });
    const second = await costSandbox(stranger);
    second.env.TOPICWISE_HOME = first.env.TOPICWISE_HOME;
    expect((await second.sync()).missingBills[0].nextStep).toContain('its own workspace');
    second.env.CONFLUENT_CLUSTER_ID = 'lkc-9';
    for (const path of ['/org/', '/cmk/']) second.sandbox.faults.add({ path, fault: 'forbidden' });
    expect((await second.sync()).missingBills).toHaveLength(1);
    expect(dollarsOf(await first.rows())).toBe(100);
  });

  it.each([
    { start_date: DAY, end_date: '2026-12-18', original_amount: '12' },
    { start_date: 'soon', end_date: DAY, original_amount: 12 },
    { start_date: DAY, end_date: '2026-12-18', original_amount: 1e300 },
  ])('store nothing of a bill with the line %o', async (row) => {
    const { org, bill } = estate();
    bill('KAFKA_BASE');
    const { sandbox, sync, rows } = await costSandbox(org);
    await sync();
    sandbox.faults.add({ path: '/billing', fault: { status: 200, body: { data: [row] } } });
    expect((await sync()).missingBills[0].detail).toContain('unexpected shape');
    expect(dollarsOf(await rows())).toBe(100);
  });
});
