import { DEFAULT_LIMITS } from '../../model/capacity.ts';
import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { DAY_MS } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readCkuCount } from '../../sources/confluent/metrics-load.ts';
import type { Capacity, Cluster } from '../provider.ts';
import { metricsApi } from './cloud.ts';

/** Only Dedicated clusters are bought in units. The metric serves where the key may not describe the cluster. */
export async function capacity(run: Run, { id, cloud }: Cluster): Promise<Capacity | undefined> {
  if (cloud && cloud.kind !== 'Dedicated') return undefined;
  const scope = { clusterId: id, from: run.now() - DAY_MS, now: run.now() };
  const units = cloud?.cku ?? valueIfMeasured(await attempt(() => readCkuCount(demand(metricsApi(run)), scope)));
  if (units === undefined) return undefined;
  return { units, limitOf: (dimension) => DEFAULT_LIMITS[`dedicated_${dimension}`].value };
}
