import { DAY_MS, MINUTE_MS } from '../../model/time.ts';
import type { HttpReader } from '../http/reader.ts';
import {
  METRICS_RETENTION_DAYS,
  type MetricPoint,
  type MetricResult,
  queryMetric,
  totalOf,
  unlessRefused,
} from './metrics.ts';

const CONNECTOR_ID = 'resource.connector.id';
const POOL_ID = 'resource.compute_pool.id';
const STATEMENT_NAME = 'resource.flink_statement.name';

export interface ConnectorRecords {
  /** By connector id. One that has no series is absent. */
  records: Map<string, number>;
  windowDays: number;
  /** By connector id, the start of the first day for which it has a point of any metric, and so existed. */
  firstDays: Map<string, number>;
}

/** What sources sent and sinks received, for as long as the service remembers. */
export async function readConnectorRecords(api: HttpReader, ids: string[], now: number): Promise<ConnectorRecords> {
  const daily = (name: string): Promise<MetricResult> =>
    queryMetric(api, {
      metric: `io.confluent.kafka.connect/${name}`,
      anyOf: { label: CONNECTOR_ID, values: ids },
      groupBy: [CONNECTOR_ID],
      granularity: 'P1D',
      from: now - METRICS_RETENTION_DAYS * DAY_MS,
      now,
    });
  const [statuses, ...results] = await Promise.all([
    // The Connect API gives no creation time, but this gauge is there for as long as the connector is.
    unlessRefused(daily('connector_status')),
    daily('sent_records'),
    daily('received_records'),
  ]);
  const records = new Map<string, number>();
  for (const series of results.flatMap((result) => result.series)) {
    const [id = ''] = series.labels;
    records.set(id, (records.get(id) ?? 0) + totalOf(series));
  }
  const firstDays = new Map<string, number>();
  for (const { labels, points } of [statuses, ...results].flatMap((result) => result?.series ?? [])) {
    const [id = ''] = labels;
    firstDays.set(id, Math.min(firstDays.get(id) ?? now, ...points.map(({ at }) => at)));
  }
  return {
    records,
    windowDays: Math.round((now - Math.max(...results.map(({ from }) => from))) / DAY_MS),
    firstDays,
  };
}

export interface PoolMetric {
  /** Hourly points, by statement name. A metric of the whole pool has the empty name. */
  points: Map<string, MetricPoint[]>;
  /** The start of the span that was really asked for. */
  from: number;
}

/** `name` follows `io.confluent.flink/`. */
export async function readPoolMetric(
  api: HttpReader,
  poolId: string,
  name: string,
  window: { from: number; to: number },
): Promise<PoolMetric> {
  const ofPool = name.startsWith('compute_pool_utilization/');
  const { series, from } = await queryMetric(api, {
    metric: `io.confluent.flink/${name}`,
    anyOf: { label: POOL_ID, values: [poolId] },
    groupBy: [ofPool ? POOL_ID : STATEMENT_NAME],
    granularity: 'PT1H',
    from: window.from,
    now: window.to,
  });
  return { points: new Map(series.map(({ labels, points }) => [ofPool ? '' : (labels[0] ?? ''), points])), from };
}

export interface MeteredTable {
  poolId: string;
  name: string;
  /** `catalog.database.table`, unquoted, though each part may hold dots. */
  label: string;
}

/** The tables that running statements read and write. The backlog is a gauge, so a silent input shows too. */
export async function readStatementTables(api: HttpReader, poolIds: string[], now: number): Promise<MeteredTable[]> {
  const results = await Promise.all(
    ['pending_records', 'num_records_out'].map((name) =>
      queryMetric(api, {
        metric: `io.confluent.flink/${name}`,
        anyOf: { label: POOL_ID, values: poolIds },
        groupBy: [POOL_ID, STATEMENT_NAME, 'metric.table_name'],
        granularity: 'PT15M',
        from: now - 15 * MINUTE_MS,
        now,
      }),
    ),
  );
  return results
    .flatMap(({ series }) => series)
    .map(({ labels: [poolId = '', name = '', label = ''] }) => ({ poolId, name, label }));
}
