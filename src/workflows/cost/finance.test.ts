import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readCsv } from '../../../test/support/cli.ts';
import { billedMonths, NOVEMBER, OCTOBER, TEAMS } from '../../../test/support/closing.ts';
import { dollarsBy } from '../../../test/support/cost.ts';
import { DAY_MS, daysBetween, startOfDay } from '../../model/time.ts';
import { followingFiles } from '../../run/current-settings.ts';
import { withNextRun } from '../../run/open-run.ts';
import { GiB } from '../../sandbox/index.ts';
import { readView } from '../../views/index.ts';
import { findOrphanedTopics } from '../topics/orphaned.ts';
import { explainResource, exportCost, showMovers, syncCost } from './index.ts';

const SINCE_OCTOBER = { from: OCTOBER.from };

describe('money that no metrics explain', () => {
  it.each(['proportional', 'even'])(
    'reaches no team under the policy %s, nor does its part of the shared cost',
    async (policy) => {
      const { sync, configure, bill, rows, show, exported, folder, run } = await billedMonths({ metricsDays: 7 });
      bill('2026-10-05', 25, 'CONNECT_NUM_TASKS', 'lcc-1');
      bill('2026-10-05', 50, 'SUPPORT', '');
      configure({ teams: [...TEAMS, { team: 'etl', resources: 'lcc-1' }], cost: { shared_cost: policy } });
      await sync(SINCE_OCTOBER);
      expect(dollarsBy(await rows(OCTOBER), 'team')).toEqual({ etl: 35, '': 3140 });
      expect(await show('team', OCTOBER)).toMatchObject({
        totals: [{ key: 'etl', amount: 350_000 }],
        summary: { unmeasured: 31_400_000, pending: 0 },
      });
      const { statement } = await run((one) => readView(one, 'team', { team: 'etl', month: '2026-10' }));
      expect(statement?.summary).toMatchObject({ total: 350_000, unmeasured: 31_400_000 });
      await exported(OCTOBER, 'csv', 'team');
      expect(readCsv(folder, 'export')).toMatchObject([
        { team: 'etl', own: '25.0000', shared: '10.0000', rounded_amount: '35.00', complete: 'False' },
        { team: '', unmeasured: '3140.0000', amount: '3140.0000' },
      ]);
    },
  );

  it('is no team while it is pending', async () => {
    const { sync, show, env, sandbox } = await billedMonths({ metricsDays: 7 });
    Object.assign(env, sandbox.env(undefined, ['BillingAdmin']));
    await sync();
    expect(await show('team', { from: '2026-11-05', to: '2026-11-06' })).toMatchObject({
      totals: [],
      summary: { pending: 2_000_000, unmeasured: 0 },
    });
  });
});

describe('settings', () => {
  it('that differ from the stored ones are shown and exported, and leave the workspace as it was', async () => {
    const { sync, configure, rows, show, env } = await billedMonths();
    await sync(SINCE_OCTOBER);
    const home = env.TOPICWISE_HOME ?? '';
    const state = () => [readFileSync(join(home, 'manifest.json'), 'utf8'), readdirSync(join(home, 'data'))];
    const before = state();
    configure({ teams: [{ team: 'what-if', topics: '*' }] });
    expect(await show('team')).toMatchObject({ totals: [{ key: 'what-if', amount: 30_000_000 }] });
    expect(dollarsBy(await rows(OCTOBER), 'team')).toEqual({ 'what-if': 3100 });
    expect(state()).toEqual(before);
  });

  it("decide a long-lived process's cost and owners as the file is now, before and after its next sync", async () => {
    const { configure, run, env, folder, sandbox } = await billedMonths({ metricsDays: 7 });
    Object.assign(env, sandbox.env());
    env.OUTPUT_FILE = join(folder, 'topics.csv');
    await run(async (first) => {
      await syncCost(first);
      await findOrphanedTopics(first);
      const current = followingFiles(first);
      const seen = async () => ({
        teams: (await readView(current(), 'estate')).catalog.teams,
        owners: (await readView(current(), 'findings', { list: 'topic', sort: 'name' })).rows.map(({ owner }) => owner),
      });
      expect(await seen()).toEqual({ teams: ['risk', 'shop', 'unowned'], owners: ['shop', 'risk'] });
      configure({ teams: [{ team: 'store', topics: '*' }] });
      const renamed = { teams: ['store', 'unowned'], owners: ['store', 'store'] };
      expect(await seen()).toEqual(renamed);
      const { summary } = await withNextRun(first, (next) => syncCost(next));
      expect(summary?.total).toBeGreaterThan(0);
      expect(await seen()).toEqual(renamed);
      configure({ teams: 'half an edit', unknown_key: 1 });
      expect(await seen()).toEqual(renamed);
    });
    env.CONFIG_FILE = undefined;
    expect((await run((one) => readView(one, 'estate'))).catalog.teams).toContain('store');
  });
});

describe('what finance asks for', () => {
  it('is a row for each month or environment, which says whether it is final', async () => {
    const { sync, close, exported, folder, run, cluster, bill } = await billedMonths();
    bill('2026-10-05', 50, 'SUPPORT', '');
    await sync(SINCE_OCTOBER);
    await close('2026-10');
    await exported({ from: OCTOBER.from, to: NOVEMBER.to }, 'csv', 'month');
    expect(readCsv(folder, 'export')).toMatchObject([
      { month: '2026-10', amount: '3150.0000', closed: 'True', complete: 'True' },
      { month: '2026-11', amount: '700.0000', closed: 'False', complete: 'False' },
    ]);
    await exported(OCTOBER, 'csv', 'environment');
    expect(dollarsBy(readCsv(folder, 'export'), 'environment_id')).toEqual({ [cluster.environment.id]: 3100, '': 50 });
    const isComplete = async (period: object) =>
      (await run((one) => exportCost(one, join(folder, 'rows.csv'), 'csv', period))).complete;
    expect([await isComplete(OCTOBER), await isComplete(NOVEMBER)]).toEqual([true, false]);
  });

  it('is who pays for a cluster or a connector', async () => {
    const { sync, run, cluster, bill } = await billedMonths();
    bill('2026-10-05', 25, 'CONNECT_NUM_TASKS', 'lcc-1');
    await sync(SINCE_OCTOBER);
    const explain = (name: string) => run((one) => explainResource(one, name, OCTOBER));
    expect(await explain('lcc-1')).toMatchObject([
      { amount: 250_000, lines: [{ team: 'unowned', reason: 'owner_unknown' }] },
    ]);
    expect(await explain(cluster.name)).toMatchObject([
      {
        resourceId: cluster.id,
        lines: [
          { team: 'shop', amount: 23_250_000 },
          { team: 'risk', amount: 7_750_000 },
        ],
      },
    ]);
  });

  it('is which rise is new spend, and which is fixed cost that another team used to pay', async () => {
    const { sync, run, cluster, bill } = await billedMonths();
    const [before, after] = [daysBetween('2026-10-01', '2026-10-05'), daysBetween('2026-10-06', '2026-10-10')];
    cluster.addTopic('gone', {
      bytesIn: GiB,
      createdAt: startOfDay(OCTOBER.from) - 9 * DAY_MS,
      deletedAt: startOfDay('2026-10-06') - 1,
    });
    for (const day of before) bill(day, 90, 'KAFKA_BASE');
    for (const day of after) bill(day, 110, 'KAFKA_BASE');
    await sync(SINCE_OCTOBER);
    const filter = { from: '2026-10-06', to: '2026-10-10', lineTypes: ['KAFKA_BASE'] };
    // Each of two teams goes from a third of $90 to half of $110: $15 a day came from the third, and $10 is new.
    const rise = { change: 1_250_000, moved: 750_000, newSpend: 500_000 };
    expect((await run((one) => showMovers(one, 'team', filter))).movers).toMatchObject([
      { key: 'unowned', change: -1_500_000, moved: -1_500_000, newSpend: 0 },
      { key: 'risk', ...rise },
      { key: 'shop', ...rise },
    ]);
    expect((await run((one) => showMovers(one, 'topic', { ...filter, teams: ['shop'] }, 1))).movers).toMatchObject([
      rise,
    ]);
  });
});
