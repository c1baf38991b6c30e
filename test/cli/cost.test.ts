import { existsSync, readdirSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { addDays, dayOf } from '../../src/model/time.ts';
import { GiB, largeOrganisation, Organisation, type Sandbox, startSandbox } from '../../src/sandbox/index.ts';
import { openCostBook } from '../../src/workflows/cost/index.ts';
import { readCsv, scratchFolder, startTopicwise, topicwise } from '../support/cli.ts';
import { costSandbox, dollarsBy, dollarsOf } from '../support/cost.ts';

const DAY = addDays(dayOf(Date.now()), -4);

describe('the cost commands', () => {
  const org = new Organisation();
  const cwd = scratchFolder();
  let sandbox: Sandbox;
  const cost = (...args: string[]) => topicwise(['cost', ...args], { cwd });

  beforeAll(async () => {
    const cluster = org.addCluster({ name: 'prod' });
    cluster.addTopic('orders', { bytesIn: 3 * GiB, retainedBytes: GiB, producer: 'sa-1' });
    cluster.addTopic('clicks', { bytesIn: GiB, retainedBytes: GiB, producer: 'sa-2' });
    cluster.addTopic('forgotten', { retainedBytes: 8 * GiB });
    org.bill.lines.push(
      { day: DAY, resourceId: cluster.id, lineType: 'KAFKA_NETWORK_WRITE', amount: 100 },
      { day: DAY, resourceId: cluster.id, lineType: 'KAFKA_STORAGE', amount: 10 },
      { day: DAY, lineType: 'SUPPORT', amount: 5 },
    );
    sandbox = await startSandbox(org);
    const { code, stdout } = await topicwise(['cost', 'sync'], { cwd, env: sandbox.env() });
    expect([code, stdout]).toEqual([
      0,
      expect.stringContaining('Bill $115.00 = $110.00 on topics + $5.00 unattributed'),
    ]);
    expect(sandbox.writes()).toEqual([]);
  });
  afterAll(() => sandbox.close());

  it('show, explain and export what is stored, with no credentials and under rules written since', async () => {
    writeFileSync(join(cwd, 'topicwise.yaml'), 'teams:\n  - team: shop\n    topics: [orders]\n');
    expect((await cost('show', '--by', 'team')).stdout).toMatch(
      /shop +\$76\.00 +66\.1%\nunowned +\$34\.00.*\nshared +\$5\.00/,
    );
    expect((await cost('show', '--zombies')).stdout).toMatch(/forgotten +prod +unowned +\$8\.00/);
    expect((await cost('show', '--by', 'day')).stdout).toMatch(/\$115\.00\n[\d-]+ +not billed yet/);
    expect(JSON.parse((await cost('show', '--principal', 'sa-1', '--json')).stdout).items).toMatchObject([
      { name: 'sa-1' },
    ]);
    expect((await cost('explain', 'orders')).stdout).toMatch(
      /KAFKA_NETWORK_WRITE +1 +\$100\.00 +3\.0 GiB of 4\.0 GiB +75\.0% +\$75\.00 +bytes_ratio +100%/,
    );
    expect((await cost('export', '--from', DAY, '--to', DAY, '--out', 'out/cost.csv')).code).toBe(0);
    expect(dollarsBy(readCsv(cwd, 'out/cost.csv'), 'team')).toEqual({ shop: 76, unowned: 34, shared: 5 });
  });

  it('warn of an override that matches no line type', async () => {
    writeFileSync(
      join(cwd, 'typo.yaml'),
      'cost:\n  cost_mapping_overrides: { KAFKA_BSAE: disabled, SUPPORT: disabled }\n',
    );
    const { stderr } = await cost('show', '--config', 'typo.yaml');
    expect(stderr.match(/names \w+/g)).toEqual(['names KAFKA_BSAE']);
  });

  it.each([
    [['show', '--team', 'nobody'], 2, 'no team called nobody'],
    [['show', '--by', 'principal', '--topic', 'orders'], 2, 'two separate splits'],
    [['sync', '--from', '2020-01-01'], 2, 'one year at most'],
    [['explain', 'absent'], 1, 'No cost is stored for a topic called absent'],
    [['export', '--month', '2020-01', '--out', 'old.csv'], 1, 'old.csv was not written'],
  ])('refuse %j', async (args, code, message) => {
    expect(await cost(...args)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
    expect(existsSync(join(cwd, 'old.csv'))).toBe(false);
  });

  it('name the missing role, and exit with 3 while money is pending', async () => {
    const noBilling = await topicwise(['cost', 'sync'], { env: sandbox.env(undefined, ['MetricsViewer']) });
    expect(noBilling).toMatchObject({ code: 1, stderr: expect.stringContaining('BillingAdmin') });
    const noMetrics = await topicwise(['cost', 'sync'], { env: sandbox.env(undefined, ['BillingAdmin']) });
    expect(noMetrics).toMatchObject({ code: 3, stdout: expect.stringMatching(/\$110\.00 pending.*MetricsViewer/s) });
  });
});

describe('a sync that is killed', () => {
  it('leaves whole days that reconcile, and the next one finishes the work', async () => {
    const org = largeOrganisation({ topics: 200, clusters: 2 });
    const { env, run, sync, rows } = await costSandbox(org, { metricsRetentionDays: 12 });
    const data = join(env.TOPICWISE_HOME ?? '', 'data');
    await sync({ from: DAY, to: DAY });
    org.bill.discount = 0.5;
    const dailyTotals = () =>
      run(async (one) => {
        const book = await openCostBook(one);
        const [{ reconciliation, total }, { amount }] = [await book.summary(), await book.items()];
        expect([reconciliation.difference, amount]).toEqual([0, total]);
        return (await book.daily()).map((day) => `${day.day} ${day.amount}`);
      });
    const before = await dailyTotals();

    const seen: string[][] = [];
    // Each moment is the first file of its kind: the bill, the rows, the month's totals, and the last before the commit.
    for (const moment of ['cost-bill', 'cost-split-topic-rows', 'cost-split-topic-months', 'cost-index']) {
      const old = new Set(readdirSync(data));
      const { child, done } = startTopicwise(['cost', 'sync'], { env });
      const watcher = watch(data, (_, name) => name?.startsWith(moment) && !old.has(name) && child.kill('SIGKILL'));
      await done.finally(() => watcher.close());
      expect(JSON.parse(readFileSync(join(data, '..', 'manifest.json'), 'utf8')).format).toBe(2);
      if (moment === 'cost-bill') expect(child.signalCode).toBe('SIGKILL');
      seen.push(await dailyTotals());
    }

    const { summary } = await sync();
    const after = await dailyTotals();
    expect(after.length).toBeGreaterThan(before.length);
    for (const totals of seen) expect([before, after]).toContainEqual(totals);
    expect(dollarsOf(await rows()) * 10_000).toBeCloseTo(summary?.reconciliation.billed ?? 0, 3);
  });
});
