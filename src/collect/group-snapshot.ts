import { unique } from '../model/collections.ts';
import { type Evidence, mapEvidence, measured } from '../model/evidence.ts';
import type { GroupListing, GroupSnapshot } from '../model/snapshot.ts';
import { HOUR_MS } from '../model/time.ts';
import type { Run } from '../run/run.ts';
import { readOffsetsAtTime } from '../sources/kafka/offsets.ts';
import type { Cluster } from './cluster.ts';
import { collectConnectors } from './connectors/connectors.ts';
import { overProtocol } from './either-api.ts';
import { collectGroupListing } from './groups.ts';
import { collectObservations } from './observations.ts';
import { collectTopicVisibility, measuredOnly } from './topics.ts';
import { collectLastHours } from './usage.ts';

export async function collectGroupSnapshot(
  run: Run,
  cluster: Cluster,
  windowHours: number,
): Promise<Evidence<GroupSnapshot>> {
  const listing = await collectGroupListing(run, cluster);
  if (!listing.measured) return listing;
  const hasOffsets = listing.value.groups.some(({ offsets }) => offsets.length > 0);
  const [allTopicsVisible, recentTraffic, windowStarts, observations, { connectors, gaps: connectorGaps }] =
    await Promise.all([
      listing.value.groups.length > 0 ? collectTopicVisibility(run, cluster) : measured(true as const),
      hasOffsets ? collectLastHours(run, cluster, windowHours) : measured(new Map()),
      windowStartsOf(run, cluster, listing.value, run.startedAt - windowHours * HOUR_MS),
      collectObservations(run, cluster),
      collectConnectors(run, cluster),
    ]);
  const connectorGroups = connectors.flatMap(({ name, id, config }) =>
    [`connect-${id ?? name}`, config.get('consumer.override.group.id') ?? []]
      .flat()
      .map((group): [string, string] => [group, name]),
  );
  return measured({
    clusterId: cluster.id,
    takenAt: run.startedAt,
    listing: listing.value,
    allTopicsVisible,
    recentTraffic,
    windowStarts,
    observations,
    connectors: new Map(connectorGroups),
    connectorGaps,
  });
}

async function windowStartsOf(
  run: Run,
  cluster: Cluster,
  listing: GroupListing,
  time: number,
): Promise<GroupSnapshot['windowStarts']> {
  const topics = unique(listing.groups.flatMap(({ offsets }) => offsets.map(({ topic }) => topic)));
  const starts = await overProtocol(run, cluster, async (kafka) =>
    measuredOnly(await readOffsetsAtTime(kafka, topics, time)),
  );
  return mapEvidence(
    starts,
    (byTopic) =>
      new Map(
        [...byTopic].map(([topic, found]) => [
          topic,
          new Map(found.map(({ partition, offset }) => [partition, offset ?? null])),
        ]),
      ),
  );
}
