import { type Gap, gapsOf } from '../../model/evidence.ts';
import type { GroupSnapshot } from '../../model/snapshot.ts';

export function groupGaps(snapshot: GroupSnapshot): Gap[] {
  const { clusterId, listing, allTopicsVisible, recentTraffic, windowStarts, connectorGaps } = snapshot;
  // Offsets by time are the other sign of whether a group read, so metrics are required only without them.
  const required = !windowStarts.measured;
  return [
    ...gapsOf(listing.whole, { subject: 'lag', clusterId, required: true }),
    ...gapsOf(allTopicsVisible, { subject: 'topics', clusterId, required: true }),
    ...gapsOf(recentTraffic, { subject: required ? 'traffic' : 'metrics', clusterId, required }),
    ...connectorGaps,
  ];
}
