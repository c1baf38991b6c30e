import { DAY } from '../state/clock.ts';
import { burst, combined, GiB, KiB, rhythm } from '../state/traffic.ts';
import { accountOf, type Estate, plant } from './estate.ts';
import { addSilentTopic } from './waste.ts';
import { addWorkload } from './workloads.ts';

function addQuietButUsed(estate: Estate): void {
  const { core, analytics, org } = estate;
  addSilentTopic(estate, analytics, ['clicks', 700, 24, 90, 'web-tracker'], {
    bytesOut: rhythm((40 * GiB) / 6),
    consumers: [accountOf('lake-loader')],
  });
  plant(estate, 'topic', analytics, 'clicks', ['in_use', 'A reader that has no group reads 40 GiB a week.']);

  const trickle = Math.round((150 * KiB) / 7);
  core.addTopic('identity.breach.notified', {
    partitions: 3,
    bytesIn: trickle,
    bytesOut: trickle,
    retainedBytes: 150 * KiB,
  });
  core.addGroup('breach-notifier', { members: 2, reads: ['identity.breach.notified'] });
  plant(estate, 'topic', core, 'identity.breach.notified', [
    'in_use',
    'It moved only 300 KB, but it is written and read every day.',
  ]);

  core.addTopic('checkout.subscription.renewed', { ageDays: 1, endOffset: 0 });
  plant(estate, 'topic', core, 'checkout.subscription.renewed', ['held', 'It was created yesterday.']);

  const runs = combined(...[19, 49, 80].map((days) => burst(18 * GiB, org.clock.daysAgo(days))));
  addSilentTopic(estate, core, ['month-end-ledger', 210, 12, 19, 'ledger-writer'], { bytesIn: runs, bytesOut: runs });
  plant(estate, 'topic', core, 'month-end-ledger', ['held', 'A monthly job used it 19 days ago.', 'usage history']);
}

function addMisleadingGroups(estate: Estate): void {
  const { core, analytics } = estate;
  analytics.addGroup('flink-enrich', { reads: { 'lake.sessions.raw': { lag: 120 } } });
  plant(estate, 'group', analytics, 'flink-enrich', [
    'in_use',
    'It has no members, but its offsets move.',
    'an earlier scan',
  ]);

  addSilentTopic(estate, core, ['payments.settlement.batches', 2, 6, 70, 'ledger-writer']);
  core.addGroup('settlement-reconciler', { members: 1, reads: { 'payments.settlement.batches': { lag: 1 } } });
  plant(estate, 'group', core, 'settlement-reconciler', [
    'held',
    'Its lag of 1 on each partition is a transaction marker.',
  ]);
  plant(estate, 'topic', core, 'payments.settlement.batches', ['held', 'A live group is subscribed.']);
}

function addStreamsState(estate: Estate): void {
  const { core } = estate;
  core.addGroup('billing', { members: 3, reads: ['payments.invoice.issued'] });
  addSilentTopic(estate, core, ['billing-totals-changelog', 45, 12, 60, 'invoice-service'], {
    configs: { 'cleanup.policy': 'compact' },
  });
  addSilentTopic(estate, core, ['billing-join-repartition', 0, 12, 60, 'invoice-service']);
  for (const name of ['billing-totals-changelog', 'billing-join-repartition']) {
    plant(estate, 'topic', core, name, ['held', 'It is state of the Streams application billing.']);
  }
}

function addHeldByServices(estate: Estate): void {
  const { core, analytics, recovery } = estate;
  addSilentTopic(estate, core, ['orders-archive', 320, 12, 140, 'order-router']);
  recovery.addMirror(core, 'orders-archive', { link: 'core-to-recovery' });
  for (const cluster of [core, recovery]) {
    plant(estate, 'topic', cluster, 'orders-archive', ['held', 'The link core-to-recovery mirrors it.']);
  }

  addSilentTopic(estate, analytics, ['lake.returns.history', 150, 6, 100, 'lake-loader']);
  for (const name of ['lake.returns.history', 'lake.orders.enriched']) analytics.addTableflow(name);
  plant(estate, 'topic', analytics, 'lake.returns.history', ['held', 'Tableflow materialises it.']);
}

function addUncheckable(estate: Estate): void {
  const { staging } = estate;
  addSilentTopic(estate, staging, ['checkout.order.load-test', 90, 48, 75, 'checkout-api']);
  plant(estate, 'topic', staging, 'checkout.order.load-test', ['quiet', 'A Standard cluster gives no lag over REST.']);
}

/** The topics that the schema and connector traps are about. */
function addOlderTopics(estate: Estate): void {
  const { core, analytics } = estate;
  addWorkload(estate, core, 'orders', {
    perDay: 45 * GiB,
    writer: 'checkout-api',
    readers: ['order-router', 'warehouse-sync'],
  });
  addWorkload(estate, core, 'customers', {
    perDay: 2 * GiB,
    writer: 'account-service',
    readers: ['consent-service'],
    configs: { 'cleanup.policy': 'compact', 'retention.ms': String(7 * DAY) },
    retainedBytes: 85 * GiB,
  });
  addWorkload(estate, analytics, 'payments', { perDay: 12 * GiB, writer: 'payment-gateway', readers: ['lake-loader'] });
}

/** Topics and groups that a simple rule would get wrong. */
export function addTraps(estate: Estate): void {
  addQuietButUsed(estate);
  addMisleadingGroups(estate);
  addStreamsState(estate);
  addHeldByServices(estate);
  addUncheckable(estate);
  addOlderTopics(estate);
}
