import { type Evidence, type Gap, gapsOf } from '../../model/evidence.ts';
import type { GroupSnapshot } from '../../model/snapshot.ts';

/** A scan can do without lag that it has no way to read. A command that is asked for lag cannot. */
export function groupGaps(snapshot: GroupSnapshot, { isAskedForLag = false } = {}): Gap[] {
  const { clusterId, listing, allTopicsVisible, recentTraffic, windowStarts, connectorGaps } = snapshot;
  const gap = (subject: string, required: boolean, evidence: Evidence<unknown>): Gap[] =>
    gapsOf(evidence, { subject, clusterId, required });
  // Offsets by time are the other sign of whether a group read, so metrics are required only without them.
  const needsMetrics = !windowStarts.measured;
  const isConfigured = listing.whole.measured || listing.whole.cause !== 'not_configured';
  return [
    // A group that may be hidden changes no verdict on those that are seen.
    ...gap('lag', !listing.mayHideGroups && (isConfigured || isAskedForLag), listing.whole),
    ...gap('topics', true, allTopicsVisible),
    ...gap(needsMetrics ? 'traffic' : 'metrics', needsMetrics, recentTraffic),
    ...connectorGaps,
  ];
}
