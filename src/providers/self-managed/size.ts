import type { ClusterSize } from '../../model/cluster-size.ts';
import { unique } from '../../model/collections.ts';
import { plural } from '../../text/format.ts';
import type { SizeRequest } from '../provider.ts';

/** Nothing tells a broker's hardware, so these are what a small one carries, with its share of replication. */
const SMALL_BROKER = { ingress_mbps: 10, egress_mbps: 30, partitions: 500 };
const FEWEST_BROKERS = 3;

export async function brokersOf({ brokerRacks }: SizeRequest): Promise<ClusterSize | undefined> {
  const racks = await brokerRacks();
  if (!racks?.length) return undefined;
  return {
    unit: 'broker',
    units: racks.length,
    minimumUnits: FEWEST_BROKERS,
    limits: SMALL_BROKER,
    machines: { zones: unique(racks).length },
    howToShrink: (to) =>
      `Move the replicas off ${plural(racks.length - to, 'broker')} with \`kafka-reassign-partitions.sh\`, keeping the racks even. Then stop one at a time, and run \`kafka-cluster.sh unregister\` for it.`,
    howToDelete: 'Stop the brokers and controllers, and give their machines back.',
  };
}
