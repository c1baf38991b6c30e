import { describeLogDirsV1, describeLogDirsV2 } from '@platformatic/kafka';
import { sumOf } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { KafkaConnection, TopicMetadata } from './connection.ts';
import { lookUpIn, type TopicPartition } from './partitions.ts';
import { type Answer, allOf, evidenceOf, mapAnswer, refusal } from './refusals.ts';
import { askEveryBroker } from './routing.ts';
import { describeTopics } from './topics.ts';

/** Bytes on the brokers' own disks, as compressed. Tiered storage is not counted. */
export interface TopicSize {
  /** One copy of the data. */
  leaderBytes: number;
  /** All copies. Unknown if a follower did not report. */
  replicaBytes: number | undefined;
}

type SizeOf = (partition: TopicPartition) => { partitionSize: bigint } | undefined;

const ASKED = { action: 'tell the sizes of its logs', needs: 'Describe on the cluster' };

export async function readTopicSizes(
  kafka: KafkaConnection,
  topics: readonly string[],
): Promise<Map<string, Evidence<TopicSize>>> {
  const described = await describeTopics(kafka, topics);
  const brokers = await askEveryBroker(kafka, (brokerId) => readLogDirs(kafka, brokerId));
  return new Map(
    [...described].map(([name, topic]) => [name, evidenceOf(mapAnswer(topic, (found) => sizeOf(found, brokers)))]),
  );
}

/** Gives the size of each partition of these topics at its leader, where the brokers tell it. */
export async function readLeaderSizes(
  kafka: KafkaConnection,
  topics: readonly string[],
): Promise<(partition: TopicPartition) => number | undefined> {
  const described = await describeTopics(kafka, topics);
  const brokers = await askEveryBroker(kafka, (brokerId) => readLogDirs(kafka, brokerId));
  const sizes = new Map<string, number>();
  for (const [topic, found] of described) {
    for (const { leaderId, partitionIndex: partition } of found instanceof SourceError ? [] : found.partitions) {
      const lookUp = brokers.get(leaderId);
      const log = lookUp instanceof SourceError ? undefined : lookUp?.({ topic, partition });
      if (log) sizes.set(`${topic}/${partition}`, Number(log.partitionSize));
    }
  }
  return ({ topic, partition }) => sizes.get(`${topic}/${partition}`);
}

async function readLogDirs(kafka: KafkaConnection, brokerId: number): Promise<Answer<SizeOf>> {
  const { results } = await kafka.send(brokerId, [describeLogDirsV2.api, describeLogDirsV1.api], null);
  // These versions have no error field. Every broker has a log directory, so an empty list is a denial.
  if (results.length === 0) return refusal('CLUSTER_AUTHORIZATION_FAILED', ASKED);
  const topics = results.flatMap((directory) => directory.topics);
  // A future replica is a second copy that is on its way to another disk.
  return lookUpIn(
    topics.map(({ name, partitions }) => ({ name, partitions: partitions.filter((log) => !log.isFutureKey) })),
  );
}

function sizeOf({ name, partitions }: TopicMetadata, brokers: Map<number, Answer<SizeOf>>): Answer<TopicSize> {
  const topic = name ?? '';
  const bytesOn = (brokerId: number, partition: number): Answer<number> => {
    const log = mapAnswer(brokers.get(brokerId), (lookUp) => lookUp?.({ topic, partition }));
    if (log === undefined)
      return refusal('REPLICA_NOT_AVAILABLE', ASKED, `No live broker reports partition ${partition} of ${topic}`);
    return mapAnswer(log, ({ partitionSize }) => Number(partitionSize));
  };
  const leaders = allOf(partitions.map(({ leaderId, partitionIndex }) => bytesOn(leaderId, partitionIndex)));
  return mapAnswer(leaders, (sizes) => {
    const replicas = allOf(
      partitions.flatMap(({ replicaNodes, partitionIndex }) => replicaNodes.map((id) => bytesOn(id, partitionIndex))),
    );
    return {
      leaderBytes: sumOf(sizes, Number),
      replicaBytes: replicas instanceof SourceError ? undefined : sumOf(replicas, Number),
    };
  });
}
