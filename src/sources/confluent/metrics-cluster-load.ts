import type { Loads, RecentLoad } from '../../model/cluster-size.ts';
import type { HttpReader } from '../http/reader.ts';
import { type MetricPoint, type MetricResult, unlessRefused } from './metrics.ts';
import { type KafkaMetricScope, queryKafkaMetric } from './metrics-usage.ts';

const SECONDS_PER_HOUR = 3600;
const BYTES_PER_HOUR_AT_ONE_MBPS = 2 ** 20 * SECONDS_PER_HOUR;

/** Each limit's metric, and what an hour's point is divided by. */
const LOADS = [
  ['ingress_mbps', 'request_bytes', BYTES_PER_HOUR_AT_ONE_MBPS],
  ['egress_mbps', 'response_bytes', BYTES_PER_HOUR_AT_ONE_MBPS],
  ['requests_per_sec', 'request_count', SECONDS_PER_HOUR],
  ['connections', 'active_connection_count', 1],
] as const;

function pointsOf(result: MetricResult | undefined): MetricPoint[] {
  return (result?.series ?? []).flatMap(({ points }) => points).sort((a, b) => a.at - b.at);
}

/** One small query for each limit. Undefined where the service covers no hour. Only Dedicated has a utilisation. */
export async function readClusterLoad(
  api: HttpReader,
  scope: KafkaMetricScope,
  withUtilisation: boolean,
): Promise<RecentLoad | undefined> {
  const hourly = (name: string): Promise<MetricResult> => queryKafkaMetric(api, scope, name, 'PT1H');
  const ofBusiestBroker = async (): Promise<MetricPoint[]> => {
    const points = pointsOf(await unlessRefused(hourly('cluster_load_percent_max')));
    return points.length > 0 ? points : pointsOf(await unlessRefused(hourly('cluster_load_percent')));
  };
  const [partitions, utilisation, results] = await Promise.all([
    hourly('partition_count').then(pointsOf),
    withUtilisation ? ofBusiestBroker() : [],
    Promise.all(LOADS.map(([, name]) => hourly(name))),
  ]);
  const latest = partitions.at(-1);
  if (!latest) return undefined;
  const hours = new Map(partitions.map(({ at }): [number, Loads] => [at, {}]));
  for (const [index, [dimension, , divisor]] of LOADS.entries()) {
    for (const { at, value } of pointsOf(results[index])) {
      hours.set(at, { ...hours.get(at), [dimension]: value / divisor });
    }
  }
  return {
    hours: [...hours.values()],
    partitions: Math.round(latest.value),
    utilisation: utilisation.length === 0 ? undefined : Math.max(...utilisation.map(({ value }) => value)),
  };
}
