import type { UnitLimits } from '../../model/binding-limit.ts';
import { DEFAULT_LIMITS } from '../../model/capacity.ts';
import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { DAY_MS } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readCkuCount } from '../../sources/confluent/metrics-load.ts';
import type { Cluster } from '../provider.ts';
import { metricsApi } from './cloud.ts';

function limitsOf(tier: 'enterprise' | 'dedicated'): UnitLimits {
  return {
    ingress_mbps: DEFAULT_LIMITS[`${tier}_ingress_mbps`].value,
    egress_mbps: DEFAULT_LIMITS[`${tier}_egress_mbps`].value,
    partitions: DEFAULT_LIMITS[`${tier}_partitions`].value,
  };
}

/** Of one CKU or eCKU, by the cluster's type. No source confirms a Freight unit's partitions. */
const UNIT_LIMITS = new Map<string | undefined, UnitLimits>([
  ['Basic', { ingress_mbps: 5, egress_mbps: 15, partitions: 30 }],
  ['Standard', { ingress_mbps: 25, egress_mbps: 75, partitions: 250 }],
  ['Enterprise', limitsOf('enterprise')],
  ['Dedicated', limitsOf('dedicated')],
  ['Freight', { ingress_mbps: 60, egress_mbps: 180 }],
]);

export function unitLimits({ cloud }: Cluster): UnitLimits | undefined {
  return UNIT_LIMITS.get(cloud?.kind);
}

/** Only Dedicated clusters are bought in units. The metric serves where the key may not describe the cluster. */
export async function units(run: Run, { id, cloud }: Cluster): Promise<number | undefined> {
  if (cloud && cloud.kind !== 'Dedicated') return undefined;
  const scope = { clusterId: id, from: run.now() - DAY_MS, now: run.now() };
  return cloud?.cku ?? valueIfMeasured(await attempt(() => readCkuCount(demand(metricsApi(run)), scope)));
}
