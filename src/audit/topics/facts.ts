import { addTo, groupBy, sumOf } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import { hasMembers, type PartitionOffsets, type Topic, type TopicPolicy } from '../../model/inventory.ts';
import type { TopicObservation } from '../../model/observations.ts';
import { type GroupWithLag, type TopicSnapshot, totalUnread } from '../../model/snapshot.ts';
import { DAY_MS } from '../../model/time.ts';
import type { TopicCriteria } from './criteria.ts';
import { foldTraffic, type TopicTraffic, type TrafficWindow } from './traffic.ts';

export interface Reader {
  groupId: string;
  /** A live member subscribes to this topic. */
  subscribed: boolean;
  lag: number | undefined;
}

/** What holds for all topics of a cluster. */
export interface ClusterFacts {
  snapshot: TopicSnapshot;
  criteria: TopicCriteria;
  traffic: TrafficWindow;
  /** Whether metrics or offsets have to show the silence. */
  judgedBy: 'metrics' | 'offsets';
  windowStart: number;
  readers: Map<string, Reader[]>;
  /** Live groups that show no topic and have committed nothing, so they may be waiting on any. */
  unplacedGroups: string[];
}

/** The snapshot, as it concerns one topic. Undefined means not measured. */
export interface TopicFacts extends Omit<ClusterFacts, 'readers'> {
  topic: Topic;
  usage: TopicTraffic | undefined;
  partitions: PartitionOffsets[] | undefined;
  holdsData: boolean | undefined;
  lastWriteAt: number | undefined;
  policy: TopicPolicy | undefined;
  seen: TopicObservation | undefined;
  readers: Reader[];
}

export function clusterFactsOf(snapshot: TopicSnapshot, criteria: TopicCriteria): ClusterFacts {
  const traffic = foldTraffic(snapshot, criteria);
  const { usageSource: source } = snapshot;
  // A broker's counters add to what offsets show. They take over only once they span the window.
  const byOffsets = source.measured ? source.value === 'jmx' && !traffic.sufficient : source.cause === 'not_configured';
  const groups = valueIfMeasured(snapshot.groups)?.groups ?? [];
  return {
    snapshot,
    criteria,
    traffic,
    judgedBy: byOffsets ? 'offsets' : 'metrics',
    windowStart: snapshot.takenAt - criteria.observationDays * DAY_MS,
    readers: readersByTopic(groups),
    unplacedGroups: groups.filter(isUnplaced).map(({ id }) => id),
  };
}

export function topicFactsOf(cluster: ClusterFacts, topic: Topic): TopicFacts {
  const { snapshot, criteria, traffic, judgedBy, windowStart, unplacedGroups } = cluster;
  const partitions = valueIfMeasured(snapshot.offsets)?.get(topic.name);
  return {
    snapshot,
    criteria,
    traffic,
    judgedBy,
    windowStart,
    unplacedGroups,
    topic,
    usage: traffic.byTopic.get(topic.name),
    partitions,
    holdsData: partitions && sumOf(partitions, ({ start, end }) => end - start) > 0,
    lastWriteAt: valueIfMeasured(snapshot.lastWrites)?.get(topic.name),
    policy: valueIfMeasured(snapshot.policies)?.get(topic.name),
    seen: snapshot.observations.topics.get(topic.name),
    readers: cluster.readers.get(topic.name) ?? [],
  };
}

function isUnplaced(group: GroupWithLag): boolean {
  const isLiveConsumer = hasMembers(group) && group.protocolType === 'consumer';
  return isLiveConsumer && group.positions.measured && group.subscribedTopics.length === 0;
}

function readersByTopic(groups: GroupWithLag[]): Map<string, Reader[]> {
  const readers = new Map<string, Reader[]>();
  for (const group of groups) {
    const positions = groupBy(valueIfMeasured(group.positions) ?? [], ({ topic }) => topic);
    const subscribed = new Set(hasMembers(group) ? group.subscribedTopics : []);
    for (const topic of new Set([...positions.keys(), ...subscribed])) {
      addTo(readers, topic, {
        groupId: group.id,
        subscribed: subscribed.has(topic),
        lag: totalUnread(positions.get(topic) ?? []),
      });
    }
  }
  return readers;
}
