import { CLUSTER_ADMINS } from '../../access.ts';
import { json, type Reply, streamedList } from '../../http/reply.ts';
import { type Call, parseBody, type Service } from '../../http/service.ts';
import { type Cursor, Cursors } from './cursors.ts';
import { type Bucket, bucketsOf, groupSeries, type SeriesGroup, valuesOf } from './evaluate.ts';
import { KAFKA_METRICS } from './kafka-metrics.ts';
import { OTHER_METRICS } from './other-metrics.ts';
import { conditionsOf, passes, Query } from './query.ts';
import { type Metric, RESOURCE_LABELS, type Series } from './series.ts';

const METRICS = [...KAFKA_METRICS, ...OTHER_METRICS];
const VIEWERS = [...CLUSTER_ADMINS, 'MetricsViewer', 'Operator'];

interface Row {
  group: SeriesGroup;
  /** Parallel to the buckets. */
  values: number[];
}

function isPoint(value: number): boolean {
  return !Number.isNaN(value);
}

function checkedMetric(call: Call, query: Query): Metric {
  const [{ metric: name, agg }] = query.aggregations;
  const metric = METRICS.find((candidate) => candidate.name === name);
  if (!metric) throw call.refuse(400, `Unknown metric '${name}'`);
  if (metric.sumOnly && agg !== 'SUM') throw call.refuse(400, `Metric '${name}' supports only SUM`);
  if (query.order_by && query.granularity !== 'ALL') throw call.refuse(400, 'order_by needs granularity ALL');
  if (query.format === 'GROUPED' && query.group_by.length === 0) throw call.refuse(400, 'GROUPED needs group_by');
  const fields = conditionsOf(query.filter).map(({ field }) => field);
  if (fields.length > call.quirks.longestMetricsFilter) throw call.refuse(400, 'The filter has too many conditions');
  if (!fields.some((field) => field.startsWith('resource.'))) throw call.refuse(400, 'The filter must name a resource');
  const known = [
    ...RESOURCE_LABELS[metric.resourceType].map((label) => `resource.${label}`),
    ...metric.labels.map((label) => `metric.${label}`),
  ];
  // A misspelt resource label in a filter is no error: it matches nothing.
  const checked = [...query.group_by, ...fields.filter((field) => !field.startsWith('resource.'))];
  const invalid = checked.find((label) => !known.includes(label));
  if (invalid) throw call.refuse(400, `Invalid label '${invalid}' for metric '${name}'`);
  return metric;
}

function matchingSeries(call: Call, query: Query, metric: Metric): Series[] {
  const { org, quirks, caller } = call;
  const idLabel = `resource.${RESOURCE_LABELS[metric.resourceType][0]}`;
  const conditions = conditionsOf(query.filter);
  const labels = new Set([...query.group_by, ...conditions.map(({ field }) => field)]);
  const ids = new Set(conditions.filter(({ field }) => field === idLabel).map(({ value }) => String(value)));
  const resources = new Map(metric.resources(org).map((resource) => [resource.id, resource]));
  return [...ids].flatMap((id) => {
    const resource = resources.get(id);
    if (!resource || !caller.has(VIEWERS, resource.crn)) {
      throw call.refuse(403, `Query must filter by at least one of your authorized resources; '${id}' is not one`);
    }
    const series = resource.series({ org, quirks, labels });
    for (const one of series) one.labels[idLabel] = id;
    return series.filter((one) => passes(query.filter, one.labels));
  });
}

/** `ALL` cannot be paged: it keeps the largest groups, and drops the rest without a word. */
function largestRows(rows: Row[], query: Query): Row[] {
  const direction = query.order_by?.[0]?.order === 'ASCENDING' ? 1 : -1;
  const size = ({ values }: Row): number => values.find(isPoint) ?? 0;
  return rows.sort((first, second) => direction * (size(first) - size(second))).slice(0, query.limit ?? 1000);
}

/** Put together from pieces, since a year has millions of points and `JSON.stringify` takes twice as long over them. */
function* rowTexts(rows: Row[], buckets: Bucket[], format: Query['format']): Generator<string> {
  const openings = buckets.map(({ timestamp }) => `{"timestamp":"${timestamp}","value":`);
  for (const { group, values } of rows) {
    const labels = JSON.stringify(group.labels).slice(1, -1);
    const closing = format === 'FLAT' && labels ? `,${labels}}` : '}';
    const points: string[] = [];
    for (let at = 0; at < values.length; at++)
      if (isPoint(values[at] ?? 0)) points.push(`${openings[at]}${values[at]}`);
    const text = points.join(`${closing},`) + closing;
    yield format === 'FLAT' ? text : `{${labels && `${labels},`}"points":[${text}]}`;
  }
}

function runQuery(call: Call, cursors: Cursors, retentionDays: number): Reply {
  const query = parseBody(call, Query);
  const metric = checkedMetric(call, query);
  const buckets = bucketsOf(call, query, retentionDays);
  const token = call.query.get('page_token');
  if (token && query.intervals.some((interval) => interval.includes('now'))) {
    throw call.refuse(400, 'A page token cannot be used with a relative interval');
  }
  const { groups, next: first }: Cursor = token
    ? cursors.resume(call, token)
    : { groups: groupSeries(matchingSeries(call, query, metric), query.group_by), next: 0 };
  const paged = query.granularity !== 'ALL';
  const pageSize = query.limit ?? 100;
  const keepZeros = metric.kind === 'gauge' || call.quirks.silentSeries === 'zero';
  const rows: Row[] = [];
  let nextToken: string | undefined;
  for (let next = first; next < groups.length && !nextToken; next++) {
    const group = groups[next];
    const values = group ? valuesOf(group, buckets, query.aggregations[0].agg, keepZeros) : [];
    if (!group || !values.some(isPoint)) continue;
    if (paged && rows.length === pageSize) nextToken = cursors.save(call, { groups, next });
    else rows.push({ group, values });
  }
  const meta = nextToken && { pagination: { page_size: pageSize, next_page_token: nextToken } };
  return streamedList({ meta }, rowTexts(paged ? rows : largestRows(rows, query), buckets, query.format));
}

function descriptorPage(call: Call, descriptors: object[]): Reply {
  const size = Number(call.query.get('page_size') ?? 100);
  const start = Number(call.query.get('page_token') ?? 0);
  if (!(size >= 1 && size <= 1000 && start >= 0)) throw call.refuse(400, 'Invalid page_size or page_token');
  const next = start + size < descriptors.length ? String(start + size) : undefined;
  const pagination = { page_size: size, total_size: descriptors.length, next_page_token: next };
  return json({ data: descriptors.slice(start, start + size), meta: { pagination }, links: {} });
}

function describeLabels(keys: readonly string[]): object[] {
  return keys.map((key) => ({ key, description: key, exportable: key !== 'partition' }));
}

function describeMetrics(call: Call): Reply {
  const type = call.query.get('resource_type');
  const descriptors = METRICS.filter(({ resourceType }) => !type || resourceType === type).map((metric) => ({
    name: metric.name,
    description: metric.name,
    type: metric.kind === 'counter' ? 'COUNTER_INT64' : 'GAUGE_DOUBLE',
    unit: metric.unit,
    lifecycle_stage: 'GENERAL_AVAILABILITY',
    exportable: true,
    resources: [metric.resourceType],
    labels: describeLabels(metric.labels),
  }));
  return descriptorPage(call, descriptors);
}

function describeResources(call: Call): Reply {
  const types = Object.entries(RESOURCE_LABELS);
  return descriptorPage(
    call,
    types.map(([type, labels]) => ({ type, description: type, labels: describeLabels(labels) })),
  );
}

export function metricsService(retentionDays: number): Service {
  const cursors = new Cursors();
  return {
    name: 'metrics',
    host: 'telemetry',
    error: (status, detail) => json({ errors: [{ status: String(status), detail }] }, status),
    routes: {
      'POST /v2/metrics/cloud/query': (call) => runQuery(call, cursors, retentionDays),
      'GET /v2/metrics/cloud/descriptors/metrics': describeMetrics,
      'GET /v2/metrics/cloud/descriptors/resources': describeResources,
    },
  };
}
