import { attempt, demand, valueIfMeasured } from '../model/evidence.ts';
import { collector } from '../run/run.ts';
import { latestPartitionCount } from '../sources/confluent/totals.ts';
import { metricsApi } from './cloud.ts';
import type { Cluster } from './cluster.ts';

/** Every live cluster reports it, so it is undefined only where the Metrics API does not show us the cluster. */
export const collectPartitionTotal = collector(async (run, cluster: Cluster): Promise<number | undefined> => {
  if (cluster.platform !== 'confluent') return undefined;
  return valueIfMeasured(await attempt(() => latestPartitionCount(demand(metricsApi(run)), cluster.id, run.now())));
});
