import { consumerGroupDescribeV0, describeGroupsV2, describeGroupsV5, Reader } from '@platformatic/kafka';
import { SourceError } from '../../../model/errors.ts';
import type { KafkaConnection } from '../connection.ts';
import { type DescribedGroup, SHARE_GROUP_DESCRIBE, STREAMS_GROUP_DESCRIBE } from './newer-apis.ts';

export const DESCRIBE_GROUPS = [describeGroupsV5.api, describeGroupsV2.api] as const;

/** Each type of group has its own call. The classic one shows a live group of another type as dead. */
export async function describeMembers(
  kafka: KafkaConnection,
  coordinator: number,
  type: string,
  ids: string[],
): Promise<DescribedGroup[]> {
  switch (type) {
    case 'classic':
      return (await kafka.send(coordinator, DESCRIBE_GROUPS, ids, false)).groups.map(fromClassic);
    case 'consumer':
      return (await kafka.send(coordinator, [consumerGroupDescribeV0.api], ids, false)).groups.map(fromConsumer);
    case 'share':
      return kafka.send(coordinator, SHARE_GROUP_DESCRIBE, ids);
    case 'streams':
      return kafka.send(coordinator, STREAMS_GROUP_DESCRIBE, ids);
    default:
      throw new SourceError(
        'failed',
        `Topicwise cannot read groups of type "${type}".`,
        'Check those groups with kafka-groups.sh.',
      );
  }
}

function fromConsumer(group: consumerGroupDescribeV0.ConsumerGroupDescribeResponseGroup): DescribedGroup {
  // A subscription by pattern shows in the assignments alone.
  const topics = group.members.flatMap(({ subscribedTopicNames, assignment, targetAssignment }) => [
    ...subscribedTopicNames,
    ...[...assignment.topicPartitions, ...targetAssignment.topicPartitions].map(({ topicName }) => topicName),
  ]);
  return { ...group, topics };
}

function fromClassic(group: describeGroupsV5.DescribeGroupsResponseGroup): DescribedGroup {
  // Connect workers and Schema Registry use groups too, with payloads of their own.
  const consumers = group.protocolType === 'consumer' ? group.members : [];
  const topics = consumers.flatMap(({ memberMetadata, memberAssignment }) => [
    ...topicsIn(memberMetadata, (reader) => reader.readString(false)),
    ...topicsIn(memberAssignment, readAssignedTopic),
  ]);
  return { ...group, topics };
}

/** Both payloads open with a version and a list. They are empty during a rebalance, and clients write them freely. */
function topicsIn(payload: Buffer, readTopic: (reader: Reader) => string): string[] {
  try {
    return Reader.from(payload).skip(2).readArray(readTopic, false, false);
  } catch {
    return [];
  }
}

function readAssignedTopic(reader: Reader): string {
  const topic = reader.readString(false);
  reader.readArray(() => reader.readInt32(), false, false);
  return topic;
}
