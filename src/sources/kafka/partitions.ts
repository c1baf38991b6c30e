import { groupBy } from '../../model/collections.ts';
import type { KafkaConnection, TopicMetadata } from './connection.ts';
import { type Answer, type Asked, checked, hasCode, mapAnswer, refusal } from './refusals.ts';
import { indexBy } from './routing.ts';
import { describeTopics, describing } from './topics.ts';

export interface TopicPartition {
  topic: string;
  partition: number;
}

const leadersByMetadata = new WeakMap<TopicMetadata, Map<number, number>>();

export function partitionsOf(topic: TopicMetadata): TopicPartition[] {
  return topic.partitions.map((_, partition) => ({ topic: topic.name ?? '', partition }));
}

/** The leader of each partition, from cached metadata unless that is missing or `refresh` is set. */
export async function locateLeaders(
  kafka: KafkaConnection,
  partitions: TopicPartition[],
  refresh: boolean,
): Promise<(partition: TopicPartition) => Answer<number>> {
  const isCached = ({ topic, partition }: TopicPartition): boolean =>
    partition < (kafka.knownTopics.get(topic)?.partitions.length ?? 0);
  const stale = refresh ? partitions : partitions.filter((partition) => !isCached(partition));
  const fresh = await describeTopics(
    kafka,
    stale.map(({ topic }) => topic),
  );
  return ({ topic, partition }) =>
    mapAnswer(fresh.get(topic) ?? checked(kafka.knownTopics.get(topic), describing(topic)), (metadata) => {
      const leader = leadersOf(metadata).get(partition);
      if (leader !== undefined && leader >= 0) return leader;
      const asked = { ...describing(topic), action: `reach partition ${partition} of ${topic}` };
      if (leader === undefined) return refusal('UNKNOWN_TOPIC_OR_PARTITION', asked, 'The topic has no such partition');
      return refusal('LEADER_NOT_AVAILABLE', asked, 'It has no leader');
    });
}

function leadersOf(topic: TopicMetadata): Map<number, number> {
  const leaders =
    leadersByMetadata.get(topic) ??
    new Map(topic.partitions.map(({ partitionIndex, leaderId }) => [partitionIndex, leaderId]));
  leadersByMetadata.set(topic, leaders);
  return leaders;
}

/** Requests nest partitions under their topic. */
export function nestByTopic<Item extends { topic: string }, Entry>(
  items: readonly Item[],
  toEntry: (item: Item) => Entry,
): { name: string; partitions: Entry[] }[] {
  return [...groupBy(items, (item) => item.topic)].map(([name, share]) => ({ name, partitions: share.map(toEntry) }));
}

/** And so do replies. */
export function lookUpIn<Entry extends { partitionIndex: number }>(
  topics: { name: string; partitions: Entry[] }[],
): (partition: TopicPartition) => Entry | undefined {
  const entries = new Map(
    [...groupBy(topics, (topic) => topic.name)].map(([name, parts]) => [
      name,
      indexBy(
        parts.flatMap((part) => part.partitions),
        (entry) => entry.partitionIndex,
      ),
    ]),
  );
  return ({ topic, partition }) => entries.get(topic)?.get(partition);
}

/** A leader that has not yet heard of a new topic calls it unknown. Fresh metadata tells that from a deleted one. */
export function checkedAtLeader<Entry extends { errorCode: number }>(
  entry: Entry | undefined,
  asked: Asked,
): Answer<Entry> {
  const answer = checked(entry, asked);
  return hasCode(answer, 'UNKNOWN_TOPIC_OR_PARTITION') ? refusal('NOT_LEADER_OR_FOLLOWER', asked) : answer;
}
