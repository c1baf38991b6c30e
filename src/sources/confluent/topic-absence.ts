import { z } from 'zod';
import { SourceError } from '../../model/errors.ts';
import { MINUTE_MS } from '../../model/time.ts';
import type { HttpReader } from '../http/reader.ts';
import { route } from '../http/service.ts';
import { queryMetric } from './metrics.ts';

const UNKNOWN_TOPIC = 40403;
const LOOK_BACK_MS = 15 * MINUTE_MS;

/** True only for the unknown-topic answer. A topic that the key may not see gives 403, whether or not it exists. */
export async function isUnknownTopic(rest: HttpReader, topic: string): Promise<boolean> {
  try {
    await rest.get(route`/topics/${topic}`, { schema: z.unknown() });
    return false;
  } catch (error) {
    if (error instanceof SourceError && error.code === UNKNOWN_TOPIC) return true;
    throw error;
  }
}

/** All of a cluster's partitions a few minutes ago, whoever may see their topics. */
export async function latestPartitionCount(
  metrics: HttpReader,
  clusterId: string,
  now: number,
): Promise<number | undefined> {
  const label = 'resource.kafka.id';
  const { series } = await queryMetric(metrics, {
    metric: 'io.confluent.kafka.server/partition_count',
    anyOf: { label, values: [clusterId] },
    groupBy: [label],
    granularity: 'PT1M',
    from: now - LOOK_BACK_MS,
    now,
  });
  return series.flatMap(({ points }) => points).sort((a, b) => b.at - a.at)[0]?.value;
}
