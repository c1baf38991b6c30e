import type { Cluster } from '../state/cluster.ts';
import type { ConnectorSpec } from '../state/connector.ts';
import type { StatementSpec } from '../state/flink.ts';
import { during, type Flow, GiB, rhythm, scaled } from '../state/traffic.ts';
import { accountOf, type Estate, idFor, plant } from './estate.ts';
import { addSilentTopic } from './waste.ts';
import { addWorkload } from './workloads.ts';

const CLASS_SETTINGS: Record<string, Record<string, string>> = {
  S3_SINK: { 's3.bucket.name': 'example-shop-lake', 'aws.secret.access.key': 'simulated', 'time.interval': 'HOURLY' },
  SnowflakeSink: { 'snowflake.database.name': 'ANALYTICS', 'snowflake.private.key': 'simulated' },
  ElasticsearchSink: { 'connection.url': 'https://search.example.com:9243', 'connection.password': 'simulated' },
  PostgresSink: { 'connection.url': 'jdbc:postgresql://reports.example.com:5432/finance?password=hunter2' },
  HttpSink: { 'http.api.url': 'https://crm.example.com/events' },
  PostgresCdcSourceV2: { 'database.hostname': 'db.example.com', 'database.password': 'simulated' },
};

function recordsOf(cluster: Cluster, topic: string): Flow {
  const { bytesIn, recordBytes } = cluster.topic(topic);
  return scaled(bytesIn, 1 / recordBytes);
}

function addConnector(cluster: Cluster, name: string, connectorClass: string, spec: ConnectorSpec): string {
  const config = {
    'connector.class': connectorClass,
    'kafka.auth.mode': 'SERVICE_ACCOUNT',
    'kafka.service.account.id': accountOf('connect-runner'),
    ...CLASS_SETTINGS[connectorClass],
    ...spec.config,
  };
  return cluster.addConnector(name, { id: idFor('lcc', name), ...spec, config }).id;
}

function addSink(
  cluster: Cluster,
  name: string,
  connectorClass: string,
  topic: string,
  spec: ConnectorSpec = {},
): void {
  const { tasks = ['RUNNING', 'RUNNING'], records = recordsOf(cluster, topic) } = spec;
  const id = addConnector(cluster, name, connectorClass, {
    ...spec,
    tasks,
    records,
    config: { topics: topic, ...spec.config },
  });
  const members = tasks.filter((state) => state === 'RUNNING').length;
  if (members > 0) cluster.addGroup(`connect-${id}`, { members, reads: [topic] });
}

function addWorkingConnectors(estate: Estate): void {
  const { core, analytics } = estate;
  addSink(core, 'orders-to-s3', 'S3_SINK', 'orders', {
    config: { 'errors.deadletterqueue.topic.name': 'orders-errors' },
  });
  core.addTopic('orders-errors', { partitions: 1, endOffset: 0 });
  plant(estate, 'topic', core, 'orders-errors', ['held', 'It is the dead-letter topic of orders-to-s3.']);
  addSink(core, 'ledger-to-reporting', 'PostgresSink', 'payments.ledger.entries');
  plant(estate, 'connector', core, 'ledger-to-reporting', ['in_use', 'It moves records. Its URL hides a password.']);
  addSink(core, 'products-to-search', 'ElasticsearchSink', 'catalogue.product.updated');
  addSink(analytics, 'sessions-to-snowflake', 'SnowflakeSink', 'lake.sessions.stitched');
  addSink(analytics, 'page-views-to-s3', 'S3_SINK', 'growth.page.viewed', {
    tasks: ['RUNNING', 'RUNNING', 'FAILED'],
    trace: 'Timed out.',
  });

  addWorkload(estate, analytics, 'cdc.shop.public.orders', {
    perDay: 14 * GiB,
    writer: 'connect-runner',
    readers: ['lake-loader'],
  });
  const records = recordsOf(analytics, 'cdc.shop.public.orders');
  addConnector(analytics, 'shop-db-cdc', 'PostgresCdcSourceV2', {
    type: 'source',
    records,
    config: { 'topic.prefix': 'cdc.shop' },
  });
}

function addIdleConnectors(estate: Estate): void {
  const { core, analytics, org } = estate;
  addSilentTopic(estate, analytics, ['campaign-sms-receipts', 38, 6, 120, 'campaign-service']);
  addSink(analytics, 'sms-receipts-to-snowflake', 'SnowflakeSink', 'campaign-sms-receipts', {
    tasks: new Array(4).fill('RUNNING'),
  });
  plant(estate, 'connector', analytics, 'sms-receipts-to-snowflake', [
    'unused',
    'Its topic has been silent for 120 days.',
  ]);

  addSilentTopic(estate, analytics, ['cdc.loyalty.public.members', 26, 6, 10, 'connect-runner']);
  addConnector(analytics, 'loyalty-db-cdc', 'PostgresCdcSourceV2', {
    type: 'source',
    records: during(400_000, { until: org.clock.daysAgo(10) }),
    config: { 'topic.prefix': 'cdc.loyalty', 'slot.name': 'loyalty_cdc' },
  });
  plant(estate, 'connector', analytics, 'loyalty-db-cdc', [
    'held',
    'It moved records 10 days ago, which is within the cycle.',
  ]);
  plant(estate, 'topic', analytics, 'cdc.loyalty.public.members', [
    'held',
    'The idle connector loyalty-db-cdc writes to it.',
  ]);

  const broken = { state: 'FAILED', tasks: ['FAILED'], trace: 'The endpoint answered 410 Gone.', records: 0 };
  addSink(core, 'accounts-to-crm', 'HttpSink', 'identity.account.registered', broken);
  addSink(core, 'reviews-to-s3', 'S3_SINK', 'catalogue.review.submitted', {
    state: 'PAUSED',
    tasks: ['PAUSED', 'PAUSED'],
    records: 0,
  });
  plant(estate, 'connector', core, 'reviews-to-s3', ['unused', 'It has been paused for months, and is still billed.']);
}

function addStatement(estate: Estate, name: string, from: string, into: string | undefined, spec: StatementSpec): void {
  const select = `SELECT * FROM \`${from}\`;`;
  estate.pool.addStatement(name, {
    sql: into ? `INSERT INTO \`${into}\` ${select}` : select,
    properties: { 'sql.current-catalog': 'production', 'sql.current-database': estate.analytics.name },
    principal: accountOf('flink-runner'),
    ageDays: 180,
    ...spec,
  });
}

function addStatements(estate: Estate): void {
  const { analytics, pool, org } = estate;
  const busy = (perDay: number, cfus: number): StatementSpec => ({
    recordsIn: rhythm(perDay),
    recordsOut: rhythm(perDay / 3),
    cfus,
  });
  addStatement(estate, 'stitch-sessions', 'lake.sessions.raw', 'lake.sessions.stitched', busy(4e7, 5));
  addStatement(estate, 'enrich-orders', 'cdc.shop.public.orders', 'lake.orders.enriched', busy(9e6, 3));
  addStatement(estate, 'revenue-by-minute', 'payments', 'lake.revenue.by-minute', busy(8e6, 2));
  addStatement(estate, 'shopper-features', 'search.result.clicked', 'search.feature.shopper', {
    ...busy(2e7, 3),
    phase: 'DEGRADED',
  });
  plant(estate, 'statement', pool, 'shopper-features', ['in_use', 'It is degraded, but still moves records.']);
  addStatement(estate, 'hourly-orders-v1', 'lake.orders.enriched', 'lake.orders.hourly', {
    phase: 'STOPPED',
    endedAt: org.clock.daysAgo(21),
  });

  addSilentTopic(estate, analytics, ['growth.voucher.scanned', 12, 6, 80, 'campaign-service']);
  addSilentTopic(estate, analytics, ['growth.voucher.totals', 1, 6, 80, 'flink-runner']);
  addStatement(estate, 'voucher-totals', 'growth.voucher.scanned', 'growth.voucher.totals', { cfus: 2 });
  plant(estate, 'statement', pool, 'voucher-totals', [
    'unused',
    'An idle INSERT INTO, which can be resumed after a stop.',
  ]);
  addStatement(estate, 'workspace-7f3a-scratch', 'growth.voucher.scanned', undefined, { ageDays: 41 });
  plant(estate, 'statement', pool, 'workspace-7f3a-scratch', [
    'quiet',
    'An idle SELECT that is younger than the cycle, and cannot be resumed after a stop.',
  ]);
  for (const name of ['growth.voucher.scanned', 'growth.voucher.totals']) {
    plant(estate, 'topic', analytics, name, ['held', 'The idle statement voucher-totals uses it.']);
  }
  addStatement(estate, 'forecast-inventory', 'lake.inventory.snapshots', 'lake.inventory.forecast', {
    pendingRecords: 3_200_000,
    cfus: 4,
  });
  plant(estate, 'statement', pool, 'forecast-inventory', ['quiet', 'It is stuck: records wait, and none moves.']);
}

/** Connectors and Flink statements, working and idle. */
export function addPipelines(estate: Estate): void {
  addWorkingConnectors(estate);
  addIdleConnectors(estate);
  addStatements(estate);
}
