import { expect, it, onTestFinished } from 'vitest';
import { costSandbox, dollarsBy } from '../../test/support/cost.ts';
import { ACME_CLUSTER, acme, type Invoice } from '../../test/support/third-provider/index.ts';
import { everyCluster } from '../collect/clusters.ts';
import { SourceError } from '../model/errors.ts';
import { daysBetween } from '../model/time.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { readView } from '../views/index.ts';
import { scanWithoutReport } from '../workflows/scan.ts';
import { declaredLineTypes, PROVIDERS } from './registry.ts';

const [DAY, NEXT_DAY] = ['2026-12-15', '2026-12-16'];

async function twoProviders(more = {}) {
  const org = new Organisation({ now: Date.parse('2026-12-20T10:00:00Z') });
  const [theirs, ours] = [org.addCluster(), { id: ACME_CLUSTER }];
  theirs.addTopic('orders', { bytesIn: GiB, retainedBytes: GiB });
  const traffic = {
    big: { bytesIn: GiB, bytesOut: GiB, retainedBytes: 3 * GiB },
    small: { bytesIn: 3 * GiB, bytesOut: GiB, retainedBytes: GiB },
    ...more,
  };
  org.bill.lines.push({ day: DAY, lineType: 'KAFKA_STORAGE', amount: 100, resourceId: theirs.id });
  const invoices: Invoice[] = [
    ['east', DAY, 'ACME_DISK', 40, ours.id],
    ['east', DAY, 'ACME_IN', 8, ours.id],
    ['west', DAY, 'ACME_REFUND', -5, ''],
  ];
  const provider = acme(traffic, invoices);
  PROVIDERS.unshift(provider);
  onTestFinished(() => void PROVIDERS.shift());
  const workspace = await costSandbox(org);
  const byAccount = async () =>
    dollarsBy(await workspace.rows({}, 'focus').then(withAmounts), 'ProviderName', 'BillingAccountId');
  return { org, theirs, ours, invoices, provider, byAccount, ...workspace };
}

function withAmounts(rows) {
  return rows.map((row) => ({ ...row, amount: row.BilledCost }));
}

it("splits a third provider's bill by its charges, and exports it as its own", async () => {
  const { org, sync, rows, show, run, byAccount } = await twoProviders();
  await sync();
  expect(dollarsBy(await rows(), 'topic_name', 'line_type')).toEqual({
    'orders KAFKA_STORAGE': 100,
    'big ACME_DISK': 30,
    'small ACME_DISK': 10,
    'big ACME_IN': 2,
    'small ACME_IN': 6,
    '__UNATTRIBUTED__ ACME_REFUND': -5,
  });
  expect(await byAccount()).toEqual({ [`Confluent ${org.id}`]: 100, 'Acme east': 48, 'Acme west': -5 });
  expect(dollarsBy(withAmounts(await rows({}, 'focus')), 'ServiceName', 'ChargeCategory')).toEqual({
    'Confluent Cloud Usage': 100,
    'Acme Streams Usage': 48,
    'Acme Streams Credit': -5,
  });
  expect((await show('topic')).items.find(({ name }) => name === 'big').storageAmount).toBe(300_000);
  expect((await run((one) => readView(one, 'estate'))).lineTypeLabels).toContainEqual({
    lineType: 'ACME_DISK',
    label: 'Acme disks',
  });
});

it("revises one account's day, and keeps a provider's bill while it cannot be read", async () => {
  const { org, ours, invoices, provider, sync, byAccount, revision } = await twoProviders();
  await sync();
  const before = await revision();
  await sync();
  expect(await revision()).toBe(before);

  invoices.splice(0, 3, ['east', DAY, 'ACME_DISK', 60, ours.id]);
  await sync();
  expect(await byAccount()).toEqual({ [`Confluent ${org.id}`]: 100, 'Acme east': 60, 'Acme west': -5 });

  provider.billing.read = () => Promise.reject(new SourceError('failed', 'Acme is down.', 'Wait.'));
  org.bill.lines[0].amount = 120;
  expect((await sync()).missingBills).toMatchObject([{ detail: 'Acme is down.' }]);
  expect(await byAccount()).toEqual({ [`Confluent ${org.id}`]: 120, 'Acme east': 60, 'Acme west': -5 });
});

it("does not take a day for whole while one provider's part of it is late", async () => {
  const { org, theirs, ours, sync, show } = await twoProviders();
  org.bill.lines.push({ day: NEXT_DAY, lineType: 'KAFKA_STORAGE', amount: 100, resourceId: theirs.id });
  await sync();
  const statuses = async (clusters) =>
    (await show('day', { from: DAY, to: NEXT_DAY, clusters })).days.map(({ status }) => status);
  expect(await statuses([])).toEqual(['billed', 'provisional']);
  expect(await statuses([theirs.id])).toEqual(['billed', 'billed']);
  expect(await statuses([ours.id])).toEqual(['billed', 'not_billed']);
});

it('counts a bill once where its account is only learnt later', async () => {
  const { org, invoices, sync, byAccount } = await twoProviders();
  invoices.splice(1);
  invoices[0][0] = '';
  await sync();
  expect(await byAccount()).toEqual({ [`Confluent ${org.id}`]: 100, 'Acme unknown': 40 });
  invoices[0][0] = 'east';
  await sync();
  expect(await byAccount()).toEqual({ [`Confluent ${org.id}`]: 100, 'Acme east': 40 });
});

it("discovers a third provider's cluster, and judges and prices its topics beside Confluent's", async () => {
  const { org, theirs, ours, invoices, configure, folder, run } = await twoProviders({
    forgotten: { retainedBytes: 4 * GiB },
  });
  invoices.length = 0;
  org.bill.lines.length = 0;
  for (const day of daysBetween('2026-11-01', '2026-12-19')) {
    invoices.push(['east', day, 'ACME_DISK', 2, ours.id]);
    org.bill.lines.push({ day, lineType: 'KAFKA_STORAGE', amount: 3, resourceId: theirs.id });
  }
  configure({ report_folder: folder });
  const { clusters, findings } = await run((one) => scanWithoutReport(one, { simulated: true }));
  expect(clusters.map(({ id }) => id)).toEqual([ours.id, theirs.id]);
  // A month is 30.44 days. Acme's $2 a day is for 8 GiB, and Confluent's $3 for one topic.
  expect(
    findings.map(({ clusterId, name, verdict, cost }) => [clusterId, name, verdict, cost.avoidableMonthly]),
  ).toEqual([
    [theirs.id, 'orders', 'in_use', 913_200],
    [ours.id, 'forgotten', 'quiet', 304_400],
    [ours.id, 'big', 'in_use', 228_300],
    [ours.id, 'small', 'in_use', 76_100],
  ]);
});

it('gives the units of a cluster that is bought in them, and what one carries', async () => {
  const org = new Organisation();
  org.addCluster({ kind: 'Dedicated', units: 3 });
  org.addCluster({ kind: 'Standard' });
  const { run } = await costSandbox(org);
  const [dedicated, standard] = await run(async (one) =>
    Promise.all(
      (await everyCluster(one)).map((cluster) =>
        Promise.all([cluster.provider.units(one, cluster), cluster.provider.unitLimits(cluster).egress_mbps]),
      ),
    ),
  );
  expect([dedicated, standard]).toEqual([
    [3, 180],
    [undefined, 75],
  ]);
});

it('gives each line type to one provider', () => {
  const codes = declaredLineTypes().map(([code]) => code);
  expect(codes).toEqual([...new Set(codes)]);
});
