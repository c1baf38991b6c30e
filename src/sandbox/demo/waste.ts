import type { Cluster } from '../state/cluster.ts';
import type { Topic, TopicSpec } from '../state/topic.ts';
import { during, GiB, rhythm } from '../state/traffic.ts';
import { accountOf, type Estate, plant } from './estate.ts';

/** Name, GiB retained, partitions, days since the last write, and the service that wrote it. */
type Leftover = [string, number, number, number, string];

const CORE_LEFTOVERS: Leftover[] = [
  ['orders-v1', 1850, 48, 210, 'checkout-api'],
  ['fulfilment.vehicle.positions-v1', 1420, 60, 52, 'route-planner'],
  ['risk.signal.replay-2', 960, 36, 130, 'fraud-scorer'],
  ['pim-full-export', 610, 24, 340, 'product-service'],
  ['cart-events-old', 380, 24, 400, 'checkout-api'],
  ['wms-migration-backfill', 295, 30, 160, 'warehouse-sync'],
  ['fraud-shadow-scores', 170, 12, 95, 'fraud-scorer'],
  ['payments.authorization.requested-copy', 120, 24, 75, 'payment-gateway'],
  ['catalogue.image.resized-v0', 64, 12, 280, 'media-pipeline'],
  ['sso-audit-legacy', 22, 6, 500, 'account-service'],
  ['checkout.wishlist.shared', 3, 6, 190, 'checkout-api'],
  ['tmp-load', 240, 120, 66, 'checkout-api'],
  ['perf-test-200p', 0, 200, 120, 'checkout-api'],
  ['perf-test-96p', 0, 96, 120, 'checkout-api'],
  ['identity.passkey.pilot', 0, 6, 150, 'account-service'],
  ['test', 0, 6, 600, 'checkout-api'],
];

const ANALYTICS_LEFTOVERS: Leftover[] = [
  ['growth.page.viewed-v1', 2300, 72, 56, 'web-tracker'],
  ['solr-reindex-full', 1240, 48, 240, 'indexer'],
  ['lake.sessions.backfill', 880, 36, 110, 'lake-loader'],
  ['search.feature.embeddings-trial', 540, 24, 85, 'ranker'],
  ['campaign-spring-sale', 130, 12, 270, 'campaign-service'],
  ['cdc.legacy-crm.contacts', 75, 6, 310, 'connect-runner'],
  ['growth.survey.answered', 4, 6, 180, 'campaign-service'],
  ['hackathon-ideas', 0, 12, 220, 'lake-loader'],
];

/** Silence cannot show that nothing reads these at its next restart. */
const TABLES = ['pim-full-export', 'solr-reindex-full', 'cdc.legacy-crm.contacts'];

/** A topic that keeps its data for ever, and that nothing has touched for a while. */
export function addSilentTopic(estate: Estate, cluster: Cluster, leftover: Leftover, spec: TopicSpec = {}): Topic {
  const [name, gib, partitions, silentDays, writer] = leftover;
  const traffic = during(rhythm((gib * GiB) / 40), { until: estate.org.clock.daysAgo(silentDays) });
  cluster.acls.add({ principal: `User:${accountOf(writer)}`, resourceName: name, operation: 'WRITE' });
  return cluster.addTopic(name, {
    partitions,
    configs: gib > 0 ? { 'retention.ms': '-1' } : {},
    retainedBytes: gib * GiB,
    bytesIn: traffic,
    bytesOut: traffic,
    producer: accountOf(writer),
    ...spec,
  });
}

function addLeftovers(estate: Estate, cluster: Cluster, leftovers: Leftover[]): void {
  for (const leftover of leftovers) {
    const [name, , , silentDays] = leftover;
    const isTable = TABLES.includes(name);
    addSilentTopic(estate, cluster, leftover, isTable ? { configs: { 'cleanup.policy': 'compact' } } : {});
    const why = `Nothing has written or read it for ${silentDays} days${isTable ? ', but it is a table' : ''}.`;
    plant(estate, 'topic', cluster, name, [isTable ? 'quiet' : 'unused', why]);
  }
}

/** What a retirement of `orders-v1` has to find: its companions, and grants that are and are not its own. */
function addOrdersV1Ties(estate: Estate): void {
  const { core, org, registry } = estate;
  const router = `User:${accountOf('order-router')}`;
  core.acls.add({ principal: router, resourceName: 'orders-v1' });
  core.acls.add({ principal: router, resourceName: 'orders-', patternType: 'PREFIXED' });
  core.acls.add({ principal: `User:${accountOf('lake-loader')}`, resourceName: '*' });
  org.roleBindings.add({ principal: router, role: 'DeveloperRead', crn: core.crnOf('topic', 'orders-v1') });
  org.roleBindings.add({ principal: router, role: 'DeveloperWrite', crn: core.crnOf('topic', 'orders*') });
  registry.addSubject('orders-v1-value', [700]);
  // A group that Kafka has not expired would keep `orders-v1` from being proven unused.
  core.addGroup('pim-archiver', { reads: ['pim-full-export'] });
  plant(estate, 'group', core, 'pim-archiver', ['quiet', 'It has no members, and its only topic is silent.']);
}

/** Groups that stopped while their topics went on being written. */
function addStalledGroups(estate: Estate): void {
  const { core, analytics, org } = estate;
  const stalled: [Cluster, string, string, number][] = [
    [core, 'loyalty-points-v1', 'checkout.order.completed', 34],
    [core, 'console-consumer-48213', 'payments.refund.settled', 16],
    [analytics, 'attribution-poc', 'growth.email.opened', 58],
  ];
  for (const [cluster, id, topic, days] of stalled) {
    cluster.addGroup(id, { reads: { [topic]: { stoppedAt: org.clock.daysAgo(days) } } });
    plant(estate, 'group', cluster, id, [
      'quiet',
      `It has no members, and stopped ${days} days ago, but scans have watched it for only a week.`,
      'an earlier scan',
    ]);
  }
}

export function addWaste(estate: Estate): void {
  addLeftovers(estate, estate.core, CORE_LEFTOVERS);
  addLeftovers(estate, estate.analytics, ANALYTICS_LEFTOVERS);
  addOrdersV1Ties(estate);
  addStalledGroups(estate);
}
