import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { costSandbox, dollarsBy, dollarsOf } from '../../../test/support/cost.ts';
import { groupBy, sumOf } from '../../model/collections.ts';
import { type Finding, judge } from '../../model/finding.ts';
import { addDays, DAY_MS, HOUR_MS, startOfDay } from '../../model/time.ts';
import { during, GiB, Organisation, rhythm } from '../../sandbox/index.ts';
import { readBillLines } from '../../store/cost/documents.ts';
import { parquet, query } from '../../store/database.ts';
import { explainCost, exportCost, openCostBook, priceFindings } from './index.ts';

const TODAY = '2026-12-20';
const NOW = startOfDay(TODAY) + 10 * HOUR_MS;

function estate() {
  const org = new Organisation({ now: NOW, bill: { discount: 0.13, supportPerMonth: 730, creditPerDay: 1 } });
  const [prod, test] = [
    org.addCluster({ name: 'prod' }),
    org.addCluster({ name: 'test', kind: 'Standard', paysPerPartition: true }),
  ];
  prod.addTopic('orders', {
    bytesIn: rhythm(50 * GiB),
    bytesOut: rhythm(90 * GiB),
    retainedBytes: 300 * GiB,
    producer: 'sa-1',
  });
  prod.addTopic('launch', { bytesIn: during(900 * GiB, { from: NOW - 5 * DAY_MS }), retainedBytes: GiB });
  prod.addTopic('whisper', { bytesOut: 1, retainedBytes: 500 * GiB });
  prod.addTopic('forgotten', { retainedBytes: 20 * GiB });
  test.addTopic('orders', { retainedBytes: 100 * GiB, partitions: 10 });
  test.addTopic('=1+1', { bytesIn: GiB });
  return { org, prod, test };
}

const TEAMS = {
  teams: [
    { team: 'shop', topics: 'orders', groups: 'shop-*', resources: 'sink' },
    { team: 'growth', topics: 'launch', principals: 'sa-flink' },
  ],
  cost: { shared_cost: 'proportional' },
};

async function synced(org: Organisation, metricsRetentionDays = 7) {
  const workspace = await costSandbox(org, { metricsRetentionDays });
  workspace.configure(TEAMS);
  await workspace.sync();
  return workspace;
}

describe('the cost book', () => {
  it('agrees with the exported rows for any period, whichever totals it reads them from', async () => {
    const { run, rows } = await synced(estate().org, 60);
    const all = await rows({ from: addDays(TODAY, -60), to: TODAY });
    const day = fc.integer({ min: -62, max: 1 }).map((offset) => addDays(TODAY, offset));
    await run(async (one) => {
      const book = await openCostBook(one);
      const check = fc.asyncProperty(day, day, fc.subarray(['shop', 'unowned']), async (a, b, teams) => {
        const [from, to] = [a, b].sort();
        const filter = { from, to, teams };
        const wanted = all.filter(
          (row) => from <= row.date && row.date <= to && (teams.length === 0 || teams.includes(row.team)),
        );
        const [summary, { items }, days, tree] = await Promise.all([
          book.summary(filter),
          book.items(filter),
          book.daily(filter),
          book.tree(filter, 2),
        ]);
        const byReceiver = items.map((item) => [`${item.clusterId} ${item.name}`, item.amount / 10_000]);
        expect(Object.fromEntries(byReceiver)).toEqual(
          dollarsBy(
            wanted.map((row) => ({ ...row, topic_name: row.topic_name.replace(/^'/, '') })),
            'resource_id',
            'topic_name',
          ),
        );
        const totals = [summary.total, sumOf(days, ({ amount = 0 }) => amount), sumOf(tree, ({ amount }) => amount)];
        expect(totals.map((total) => total / 10_000)).toEqual(totals.map(() => dollarsOf(wanted)));
        expect(summary.reconciliation.difference).toBe(0);
      });
      await fc.assert(check, { numRuns: 20 });

      const statement = await book.statement('shop', '2026-11');
      const own = all.filter((row) => row.date.startsWith('2026-11') && row.team === 'shop');
      expect(statement.direct / 10_000).toBe(dollarsOf(own.filter((row) => row.topic_name === 'orders')));
      expect(statement.shared / 10_000).toBe(dollarsOf(own.filter((row) => row.topic_name === '__UNATTRIBUTED__')));
      expect(statement.shared).toBeGreaterThan(0);
    });
  });

  it('keeps equal names on two clusters apart, and finds zombies by bytes and not by cents (pitfall 14)', async () => {
    const { show, run } = await synced(estate().org);
    expect(await show('zombies')).toMatchObject({
      count: 2,
      items: [
        { name: 'orders', clusterName: 'test' },
        { name: 'forgotten', clusterName: 'prod' },
      ],
    });
    const explained = await run((one) => explainCost(one, 'orders', { from: '2026-12-16', to: '2026-12-17' }));
    expect(explained.map(({ clusterName }) => clusterName).sort()).toEqual(['prod', 'test']);
    const storage = explained
      .find(({ clusterName }) => clusterName === 'prod')
      ?.lines.find(({ lineType }) => lineType === 'KAFKA_STORAGE');
    expect(storage).toMatchObject({
      days: 2,
      usage: 300 * GiB * 48,
      totalUsage: 821 * GiB * 48,
      unit: 'byte-hours',
      coverage: 1,
    });
    expect(storage?.amount).toBeCloseTo(((storage?.lineAmount ?? 0) * 300) / 821, -1);
  });

  it('ranks before it cuts the list short, and names the movers (pitfall 17)', async () => {
    const { run } = await synced(estate().org, 20);
    await run(async (one) => {
      const book = await openCostBook(one);
      const [all, top] = [await book.items(), await book.items({}, { limit: 2 })];
      expect(top).toEqual({ ...all, items: all.items.toSorted((a, b) => b.amount - a.amount).slice(0, 2) });
      expect(top.count).toBeGreaterThan(2);
      const { movers, previousPeriod } = await book.movers({ from: '2026-12-16', to: '2026-12-18' }, 2);
      const teams = await book.movingTotals('team', { from: '2026-12-16', to: '2026-12-18' }, 1);
      expect(teams.movers).toMatchObject([{ key: 'growth' }]);
      expect(previousPeriod).toEqual({ from: '2026-12-13', to: '2026-12-15' });
      expect(movers.map(({ name, change }) => [name, Math.sign(change)])).toEqual([
        ['launch', 1],
        ['orders', -1],
      ]);
    });
  });
});

describe('exports', () => {
  it('hold the same money in every format, with list prices that add up and names that stay text', async () => {
    const { run, rows, env } = await synced(estate().org);
    const period = { from: '2026-12-15', to: '2026-12-18' };
    const [csv, focus] = [await rows(period), await rows(period, 'focus')];
    expect(Object.keys(csv[0]).join()).toBe(
      'date,environment_id,resource_id,topic_name,product,line_type,attribution_method,reason,usage,share,amount,team',
    );
    expect(csv.map((row) => row.topic_name)).toContain("'=1+1");
    expect(dollarsOf(focus, 'BilledCost')).toBe(dollarsOf(csv));
    for (const line of groupBy(
      focus,
      (row) => `${row.ChargePeriodStart} ${row.ResourceId} ${row.ChargeDescription}`,
    ).values()) {
      expect(sumOf(line, (row) => Number(row.x_AllocatedRatio))).toBeCloseTo(1, 8);
    }
    expect(new Set(focus.map((row) => row.PricingUnit))).toEqual(
      new Set(['', 'GiB', 'GiB-Hours', 'CKU-Hours', 'Hours', 'Partition-Hours']),
    );

    await run(async (one) => {
      const listed =
        sumOf(await readBillLines(one.workspace, await one.workspace.view(), period), (line) => line.listAmount) /
        10_000;
      expect(dollarsOf(focus, 'ListCost')).toBe(listed);
      const path = join(env.TOPICWISE_HOME ?? '', 'rows.parquet');
      await exportCost(one, path, 'parquet', period);
      const sql = `SELECT count(*) AS count, sum(amount)::DOUBLE AS amount, min(topic_name) AS first FROM ${parquet('path')}`;
      expect(await query(one.workspace, sql, { path })).toEqual([
        { count: csv.length, amount: dollarsOf(csv), first: '=1+1' },
      ]);
    });
  });
});

describe('prices of findings', () => {
  const finding = (kind: Finding['kind'], clusterId: string, name: string, more = {}): Finding => ({
    ...judge([]),
    kind,
    clusterId,
    name,
    ...more,
  });
  const orders = finding('topic', 'lkc-2', 'orders', { retainedBytes: 100 * GiB, partitionCount: 10 });
  const HOURS = 30.44 * 24;
  const near = (dollars: number) => expect.closeTo(dollars * 10_000, -3);

  it("come from the bill's own rates, with avoidable and allocated cost apart", async () => {
    const { org, prod } = estate();
    const connector = prod.addConnector('sink', { tasks: ['RUNNING', 'RUNNING'] });
    const pool = org.addPool();
    pool.addStatement('idle', { cfus: 2 });
    pool.addStatement('busy', { cfus: 5 });
    const registry = org.addRegistry();
    const { run } = await synced(org);
    const priced = await run((one) =>
      priceFindings(one, [
        orders,
        finding('connector', 'lkc-1', 'sink', { connectorId: connector.id, state: 'RUNNING' }),
        finding('statement', 'env-1', 'idle', {
          poolId: pool.id,
          principal: 'sa-flink',
          cfuMinutes: 120,
          windowHours: 1,
        }),
        finding('group', 'lkc-1', 'shop-app'),
        finding('schema', registry.id, 'orders-value:1', {
          topic: 'orders',
          topicClusterIds: ['lkc-1'],
          unlistedOnClusterIds: [],
        }),
        finding('topic', 'lkc-1', 'unsized'),
      ]),
    );
    const [storage, partitions] = [100 * 3 * 0.00011 * HOURS * 0.87, 10 * 0.0015 * HOURS * 0.87];
    expect(priced).toMatchObject([
      { owner: 'shop', cost: { storageMonthly: near(storage), avoidableMonthly: near(storage + partitions) } },
      { owner: 'shop', cost: { avoidableMonthly: near(2 * 0.125 * HOURS * 0.87) } },
      { owner: 'growth', cost: { avoidableMonthly: near(120 * 0.0035 * HOURS * 0.87) } },
      { owner: 'shop', cost: { avoidableMonthly: 0 } },
      { owner: 'shop', cost: { avoidableMonthly: 0, basis: expect.stringContaining('free allowance') } },
      { owner: undefined, cost: { avoidableMonthly: undefined, allocatedMonthly: undefined } },
    ]);
    expect(priced[0].cost?.allocatedMonthly).toEqual(near(storage + (16 * 0.0015 + 1.5) * 0.5 * HOURS * 0.87));
  });

  it('count no more partitions than the cluster is billed for', async () => {
    const { run } = await synced(estate().org);
    const unused = (name: string, partitionCount: number) =>
      finding('topic', 'lkc-2', name, { verdict: 'unused', retainedBytes: 0, partitionCount });
    const priced = await run((one) => priceFindings(one, [unused('wide', 300), unused('narrow', 100)]));
    expect(priced.map(({ cost }) => cost?.avoidableMonthly)).toEqual(
      [12, 4].map((ofSixteen) => near(ofSixteen * 0.0015 * HOURS * 0.87)),
    );
  });

  it('take STORAGE_COST_PER_GB_MONTH first, and 0.08 last', async () => {
    const { run, sync, env } = await costSandbox(estate().org);
    const storage = async () => (await run((one) => priceFindings(one, [orders])))[0].cost?.storageMonthly;
    expect(await storage()).toBe(80_000);
    await sync();
    env.STORAGE_COST_PER_GB_MONTH = '0.5';
    expect(await storage()).toBe(500_000);
  });
});
