import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { costSandbox, costWorkspace, dollarsOf } from '../../../test/support/cost.ts';
import { inRun } from '../../../test/support/run.ts';
import { outlookLines, renderOutlook } from '../../cli/render/outlook.ts';
import { formatMoney } from '../../model/money.ts';
import { DAY_MS, HOUR_MS, startOfDay } from '../../model/time.ts';
import { during, GiB, Organisation, rhythm } from '../../sandbox/index.ts';
import { renderMetrics } from '../../server/metrics.ts';
import { budgetSettings, dollars } from '../../settings/budgets.ts';
import { showOutlook } from './index.ts';

const NOW = startOfDay('2026-12-20') + 10 * HOUR_MS;
const DECEMBER = { from: '2026-12-01', to: '2026-12-31' };

/** On one Dedicated cluster `clicks` quadruples. On another a large topic stops, and its capacity falls on `ledger`. */
function estate() {
  const org = new Organisation({ now: NOW });
  const [web, books] = [org.addCluster({ name: 'web' }), org.addCluster({ name: 'books' })];
  const [before, after] = [
    during(500 * GiB, { to: startOfDay('2026-12-10') }),
    during(2000 * GiB, { from: startOfDay('2026-12-10') }),
  ];
  web.addTopic('clicks', { bytesIn: (from, to) => before(from, to) + after(from, to) });
  web.addTopic('orders', { bytesIn: rhythm(5000 * GiB) });
  books.addTopic('ledger', { bytesIn: 50 * GiB });
  books.addTopic('import', { bytesIn: during(900 * GiB, { to: NOW - 12 * DAY_MS }) });
  return org;
}

const SETTINGS = {
  teams: [
    { team: 'growth', topics: 'clicks' },
    { team: 'shop', topics: ['orders', 'ledger', 'import'] },
  ],
  team_details: { growth: { monthly_budget: 100 }, shop: { monthly_budget: '$90,000' }, shopp: { monthly_budget: 5 } },
  cost: { monthly_budget: 100_000, commitment: { amount: 900_000, from: '2026-11-01' } },
};

describe('the outlook of a synced bill', () => {
  it('agrees with the exported rows, names the one anomaly, and stores nothing', async () => {
    const { env, configure, sync, run, rows, revision } = await costSandbox(estate(), { metricsRetentionDays: 55 });
    configure(SETTINGS);
    await sync();
    const stored = await revision();
    const outlook = await run((one) => showOutlook(one));
    const { total, teams, commitment, anomalies } = outlook;
    expect(await revision()).toBe(stored);
    const elsewhere = { env: { ...env, CONFIG_FILE: undefined }, now: () => NOW, withoutFile: true };
    expect(await inRun(elsewhere, (one) => showOutlook(one))).toEqual(outlook);

    const december = await rows(DECEMBER);
    expect((total.spent ?? 0) / 10_000).toBe(dollarsOf(december));
    expect((commitment?.spent ?? 0) / 10_000).toBe(dollarsOf(await rows({ from: '2026-11-01', to: DECEMBER.to })));
    expect([total.status, commitment?.outcome, commitment?.term.to]).toEqual(['on_track', 'shortfall', '2027-10-31']);
    expect(teams.map(({ team, status }) => `${team} ${status}`)).toEqual([
      'growth over',
      'shopp unknown',
      'shop on_track',
    ]);

    expect(anomalies.found).toMatchObject([
      {
        name: 'clicks',
        clusterName: 'web',
        teams: ['growth'],
        lineType: 'KAFKA_NETWORK_WRITE',
        from: '2026-12-10',
        ongoing: true,
      },
    ]);
    const clicksOn = (day: string) =>
      dollarsOf(december.filter((row) => row.topic_name === 'clicks' && row.date === day));
    const [{ extra, days }] = anomalies.found;
    expect(extra / 10_000 / days / (clicksOn('2026-12-10') - clicksOn('2026-12-03'))).toBeCloseTo(1, 0.7);

    expect(renderOutlook(outlook, { everyTeam: false })).toMatch(
      /clicks +web +KAFKA_NETWORK_WRITE +growth +since 2026-12-10/,
    );
    expect(outlookLines(outlook).join('\n')).toMatch(/likely to be: growth\..*\n1 cost anomaly: clicks \(growth\)/);
    const metrics = await run((one) =>
      renderMetrics(one, { nextAt: undefined, runningSince: undefined, failure: undefined }),
    );
    expect(metrics).toContain('topicwise_team_budget_status{team="growth",status="over"} 1');
    expect(metrics).toContain('topicwise_cost_anomalies{state="ongoing"} 1');
    expect(metrics).toContain(`topicwise_month_cost_dollars ${dollarsOf(december)}`);
    expect(metrics).not.toContain('topicwise_team_month_cost_dollars{team="shopp"}');
  });

  it('gives no good news for a month whose start is unbilled or unmeasured', async () => {
    const { configure, sync, run } = await costSandbox(estate(), { metricsRetentionDays: 10 });
    configure({ ...SETTINGS, team_details: { growth: { monthly_budget: 6000 } } });
    await sync();
    const unbilled = await run((one) => showOutlook(one));
    expect([unbilled.total.status, unbilled.commitment?.outcome]).toEqual(['unknown', 'unknown']);
    expect(renderOutlook(unbilled, { everyTeam: false })).toMatch(
      /missing or incomplete for \d+ past days of the month/,
    );

    await sync({ from: '2026-11-01' });
    const unmeasured = await run((one) => showOutlook(one));
    expect([unmeasured.total.status, unmeasured.teams[0].team, unmeasured.teams[0].status]).toEqual([
      'on_track',
      'growth',
      'unknown',
    ]);
    expect(unmeasured.anomalies).toMatchObject({ found: [], unjudgedDays: 30 });
    expect(renderOutlook(unmeasured, { everyTeam: false })).toContain('is pending or unmeasured');
  });
});

describe('the settings of budgets', () => {
  it.each([
    [{ monthly_budget: '12.000' }, 'expected dollars'],
    [{ monthly_budget: '12,5' }, 'expected dollars'],
    [{ monthly_budget: '-5' }, 'expected dollars'],
    [{ commitment: { amount: '5k', from: '2026-01-01' } }, 'at amount: expected dollars'],
    [{ commitment: { amount: 5, from: '2026-02-30' } }, 'at from: expected a date'],
    [{ commitment: { amount: 5, from: 'soon' } }, 'at from: expected a date'],
    [{ commitment: { amount: 5, from: '2026-02-01', to: '2026-01-01' } }, '"from" is after "to"'],
    [{ commitment: { amount: 5, from: '2026-02-01', to: '2099-01-01' } }, 'at most 5 years'],
  ])('refuse %j', async (cost, message) => {
    const { configure, run } = costWorkspace({});
    configure({ cost });
    await expect(run(async ({ settings }) => settings.read(budgetSettings))).rejects.toThrow(message);
  });

  it('read back any amount as it is printed', () => {
    fc.assert(
      fc.property(
        fc.integer({ min: 0, max: 1e12 }),
        (cents) => dollars.parse(formatMoney(cents * 100)) === cents * 100,
      ),
    );
  });
});
