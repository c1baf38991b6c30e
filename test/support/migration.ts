import { HOUR_MS } from '../../src/model/time.ts';
import { burst, combined, GiB, MiB, nightly, Organisation } from '../../src/sandbox/index.ts';

const PER_DAY = MiB * 86_400;

/** A Dedicated cluster of 4 CKUs: steady, nightly and shared workloads, one that has to stay, and an unused topic. */
export function clusterToMigrate(kind: 'Dedicated' | 'Enterprise' = 'Dedicated') {
  const org = new Organisation();
  const cluster = org.addCluster({ kind, units: 4 });
  const account = (name: string) => org.addServiceAccount(name).id;
  const [shop, batch, strict] = [account('shop'), account('=HYPERLINK("x")'), account('strict')];
  const spike = burst(60 * 500 * MiB, org.clock.now() - 30 * HOUR_MS);
  cluster.clients.push(
    { principal: shop, requestBytes: combined(100 * PER_DAY, spike), requests: 86_400 * 50, connections: 40 },
    { principal: batch, responseBytes: nightly(30 * PER_DAY, { minutes: 60 }) },
    { principal: strict, requestBytes: 10 * PER_DAY },
    { principal: 'u-1', responseBytes: PER_DAY },
  );
  const busy = { bytesIn: GiB, bytesOut: GiB, retainedBytes: 10 * GiB };
  cluster.addTopic('orders-in', { ...busy, partitions: 12 });
  cluster.addTopic('orders-out', { ...busy, partitions: 3, configs: { 'cleanup.policy': 'compact' } });
  cluster.addTopic('checked', { ...busy, partitions: 6, configs: { 'confluent.value.schema.validation': 'true' } });
  cluster.addTopic('007', { ...busy, bytesIn: 2 * GiB, partitions: 1 });
  cluster.addTopic('forgotten', { partitions: 16_000, retainedBytes: 500 * GiB });
  cluster.acls.add({ resourceName: 'orders-', patternType: 'PREFIXED', principal: `User:${shop}`, operation: 'WRITE' });
  org.roleBindings.add({
    principal: `User:${batch}`,
    role: 'DeveloperWrite',
    crn: cluster.crnOf('topic', 'orders-out'),
  });
  cluster.addConnector('feed', {
    type: 'source',
    records: 1000,
    config: { 'kafka.topic': 'checked', 'kafka.service.account.id': strict },
  });
  cluster.addGroup('reporting', { members: 1, reads: { checked: {}, '007': {} } });
  org.addRegistry().addSubject('checked-value', [10]);
  return org;
}
