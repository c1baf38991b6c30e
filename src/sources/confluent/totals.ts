import { MINUTE_MS } from '../../model/time.ts';
import type { HttpReader } from '../http/reader.ts';
import { queryMetric } from './metrics.ts';

const LOOK_BACK_MS = 15 * MINUTE_MS;

/** All of a cluster's partitions a few minutes ago, whoever may see their topics. */
export function latestPartitionCount(metrics: HttpReader, clusterId: string, now: number): Promise<number | undefined> {
  return latestValue(metrics, 'io.confluent.kafka.server/partition_count', 'resource.kafka.id', clusterId, now);
}

export function latestSchemaCount(metrics: HttpReader, registryId: string, now: number): Promise<number | undefined> {
  return latestValue(
    metrics,
    'io.confluent.kafka.schema_registry/schema_count',
    'resource.schema_registry.id',
    registryId,
    now,
  );
}

async function latestValue(
  metrics: HttpReader,
  metric: string,
  label: string,
  id: string,
  now: number,
): Promise<number | undefined> {
  const { series } = await queryMetric(metrics, {
    metric,
    anyOf: { label, values: [id] },
    groupBy: [label],
    granularity: 'PT1M',
    from: now - LOOK_BACK_MS,
    now,
  });
  return series.flatMap(({ points }) => points).sort((a, b) => b.at - a.at)[0]?.value;
}
