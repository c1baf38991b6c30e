import { DAY_MS, dayOf, MINUTE_MS, startOfDay } from '../../model/time.ts';
import type { History } from '../../model/watch.ts';
import type { HttpReader } from '../http/reader.ts';
import {
  METRICS_RETENTION_DAYS,
  type MetricPoint,
  type MetricQuery,
  type MetricResult,
  queryMetric,
  unlessRefused,
} from './metrics.ts';

const CONNECTOR_ID = 'resource.connector.id';
const POOL_ID = 'resource.compute_pool.id';
const STATEMENT_NAME = 'resource.flink_statement.name';

/** How far back to ask. The service gives less where it keeps less. */
export interface HistorySpan {
  cycleDays: number;
  retentionDays: number;
  now: number;
}

export interface Histories {
  /** The start of the span that was really asked for. */
  from: number;
  /** By connector id or statement name. One that has no series is absent. */
  byName: Map<string, History>;
}

export interface ConnectorRecords extends Histories {
  /** The service reports every connector that exists, and not only those that move records. */
  reportsSilent: boolean;
}

type Selection = Pick<MetricQuery, 'anyOf' | 'groupBy'>;

/** The first day that the service reports can be a part of one, so a cycle takes two days more. */
function queryDays(api: HttpReader, metric: string, selection: Selection, span: HistorySpan): Promise<MetricResult> {
  const { cycleDays, retentionDays, now } = span;
  const from = now - Math.max(cycleDays + 2, METRICS_RETENTION_DAYS) * DAY_MS;
  return queryMetric(api, { metric, ...selection, granularity: 'P1D', from, now, retentionDays });
}

/** Counters give the records. Gauges are there for as long as the thing is, and so give the silent days. */
function historiesOf(counters: MetricResult[], gauges: (MetricResult | undefined)[]): Histories {
  const from = Math.max(...counters.map((counter) => counter.from));
  const byName = new Map<string, { from: number; recordsByDay: Map<number, number> }>();
  for (const result of [...counters, ...gauges.filter((gauge) => gauge !== undefined)]) {
    for (const {
      labels: [name = ''],
      points,
    } of result.series) {
      const history = byName.get(name) ?? { from, recordsByDay: new Map() };
      byName.set(name, history);
      for (const { at, value } of points) {
        const day = startOfDay(dayOf(at));
        history.recordsByDay.set(day, (history.recordsByDay.get(day) ?? 0) + (counters.includes(result) ? value : 0));
      }
    }
  }
  return { from, byName };
}

/** What sources sent and sinks received. */
export async function readConnectorRecords(
  api: HttpReader,
  ids: string[],
  span: HistorySpan,
): Promise<ConnectorRecords> {
  const selection: Selection = { anyOf: { label: CONNECTOR_ID, values: ids }, groupBy: [CONNECTOR_ID] };
  const daily = (name: string): Promise<MetricResult> =>
    queryDays(api, `io.confluent.kafka.connect/${name}`, selection, span);
  const [statuses, ...counters] = await Promise.all([
    // The Connect API gives no creation time, but this gauge is there for as long as the connector is.
    unlessRefused(daily('connector_status')),
    daily('sent_records'),
    daily('received_records'),
  ]);
  return { ...historiesOf(counters, [statuses]), reportsSilent: statuses !== undefined };
}

/** What the statements of one pool read and wrote. */
export async function readStatementHistories(api: HttpReader, poolId: string, span: HistorySpan): Promise<Histories> {
  const selection: Selection = { anyOf: { label: POOL_ID, values: [poolId] }, groupBy: [STATEMENT_NAME] };
  const daily = (name: string): Promise<MetricResult> => queryDays(api, `io.confluent.flink/${name}`, selection, span);
  const [cfus, backlog, ...counters] = await Promise.all([
    unlessRefused(daily('statement_utilization/current_cfus')),
    daily('pending_records'),
    daily('num_records_in'),
    daily('num_records_out'),
  ]);
  return historiesOf(counters, [cfus, backlog]);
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
