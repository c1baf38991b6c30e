import { DAY, MINUTE, overlap, type Span } from '../../state/clock.ts';
import type { Connector } from '../../state/connector.ts';
import type { ComputePool, Statement } from '../../state/flink.ts';
import { type Flow, scaled } from '../../state/traffic.ts';
import { spanOf } from '../../state/world.ts';
import { ALWAYS, counter, gauge, type Metric, type Series } from './series.ts';

function connectorMetric(name: string, kind: Metric['kind'], seriesOf: (connector: Connector) => Series[]): Metric {
  return {
    name: `io.confluent.kafka.connect/${name}`,
    resourceType: 'connector',
    kind,
    unit: name.endsWith('bytes') ? 'By' : '1',
    labels: [],
    resources: (org) =>
      org.clusters.flatMap((cluster) =>
        [...cluster.connectors.values()].map((connector) => ({
          id: connector.id,
          crn: `${cluster.crn}/connector=${connector.name}`,
          series: () => (connector.hasMetrics ? seriesOf(connector) : []),
        })),
      ),
  };
}

function connectorCounter(name: string, type: Connector['type'], flowOf: (connector: Connector) => Flow): Metric {
  return connectorMetric(name, 'counter', (connector) =>
    connector.type === type ? [counter({}, spanOf(connector), flowOf(connector))] : [],
  );
}

function bytesOf({ records, recordBytes }: Connector): Flow {
  return scaled(records, recordBytes);
}

function runningSpan({ createdAt, endedAt = Infinity }: Statement): Span {
  return { from: createdAt, until: endedAt };
}

function poolMetric(name: string, kind: Metric['kind'], seriesOf: (pool: ComputePool) => Series[]): Metric {
  return {
    name: `io.confluent.flink/${name}`,
    resourceType: 'compute_pool',
    kind,
    unit: '1',
    labels: [],
    resources: (org) =>
      org.pools.map((pool) => ({ id: pool.id, crn: pool.crn, series: () => (pool.hasMetrics ? seriesOf(pool) : []) })),
  };
}

/** The first table named after `keyword`, as `catalog.database.table`. */
function tableAfter(keyword: 'FROM' | 'INTO', { sql, properties }: Statement): string {
  const [, name = ''] = new RegExp(`${keyword}\\s+((?:\`[^\`]+\`|[\\w.])+)`, 'i').exec(sql) ?? [];
  const parts = (name.match(/`[^`]+`|\w+/g) ?? []).map((part) => part.replaceAll('`', ''));
  const current = [properties['sql.current-catalog'] ?? 'default', properties['sql.current-database'] ?? 'cluster_0'];
  return parts.length === 0 ? '' : [...current.slice(0, 3 - parts.length), ...parts].join('.');
}

type StatementSeries = (statement: Statement, labels: Series['labels'], alive: Span) => Series;

function statementMetric(
  name: string,
  kind: Metric['kind'],
  seriesOf: StatementSeries,
  table?: 'FROM' | 'INTO',
): Metric {
  const ofPool = (pool: ComputePool): Series[] =>
    pool.everyStatementEver().map((statement) => {
      const labels = {
        'resource.flink_statement.name': statement.name,
        'resource.flink_statement.uid': statement.uid,
        ...(table && { 'metric.table_name': tableAfter(table, statement) }),
      };
      return seriesOf(statement, labels, runningSpan(statement));
    });
  return { ...poolMetric(name, kind, ofPool), resourceType: 'flink_statement', labels: table ? ['table_name'] : [] };
}

export function cfuMinutes(pool: ComputePool, span: Span): number {
  return pool.everyStatementEver().reduce((total, statement) => {
    const running = overlap(runningSpan(statement), span);
    return running ? total + (statement.cfus * (running.until - running.from)) / MINUTE : total;
  }, 0);
}

function poolSeries(valueIn: Series['valueIn']): Series[] {
  return [{ labels: {}, alive: ALWAYS, valueIn }];
}

export const OTHER_METRICS: Metric[] = [
  connectorMetric('connector_status', 'gauge', (connector) => [gauge({}, spanOf(connector), 1)]),
  connectorCounter('sent_records', 'source', ({ records }) => records),
  connectorCounter('sent_bytes', 'source', bytesOf),
  connectorCounter('received_records', 'sink', ({ records }) => records),
  connectorCounter('received_bytes', 'sink', bytesOf),
  connectorCounter('dead_letter_queue_records', 'sink', ({ deadLetters }) => deadLetters),

  statementMetric('num_records_in', 'counter', ({ recordsIn }, ...rest) => counter(...rest, recordsIn), 'FROM'),
  statementMetric('num_records_out', 'counter', ({ recordsOut }, ...rest) => counter(...rest, recordsOut), 'INTO'),
  statementMetric('pending_records', 'gauge', ({ pendingRecords }, ...rest) => gauge(...rest, pendingRecords), 'FROM'),
  statementMetric('statement_utilization/current_cfus', 'gauge', ({ cfus }, ...rest) => gauge(...rest, cfus)),
  statementMetric('statement_utilization/cfu_minutes_consumed', 'counter', ({ cfus }, ...rest) =>
    counter(...rest, (cfus * DAY) / MINUTE),
  ),
  poolMetric('compute_pool_utilization/current_cfus', 'gauge', (pool) =>
    poolSeries((from, until) => cfuMinutes(pool, { from, until }) / ((until - from) / MINUTE)),
  ),
  poolMetric('compute_pool_utilization/cfu_minutes_consumed', 'counter', (pool) =>
    poolSeries((from, until) => cfuMinutes(pool, { from, until })),
  ),
  poolMetric('compute_pool_utilization/cfu_limit', 'gauge', (pool) => poolSeries(() => pool.maxCfu)),

  {
    name: 'io.confluent.kafka.schema_registry/schema_count',
    resourceType: 'schema_registry',
    kind: 'gauge',
    unit: '1',
    labels: [],
    resources: (org) =>
      org.environments
        .flatMap(({ registry }) => registry ?? [])
        .map((registry) => ({
          id: registry.id,
          crn: registry.crn,
          series: () => [gauge({}, ALWAYS, registry.versions().length)],
        })),
  },
];
