import { randomUUID } from 'node:crypto';
import { isTopicName } from '../../model/access.ts';
import { compareText } from '../../model/collections.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Topic } from '../../model/inventory.ts';
import type { KafkaConnection, TopicMetadata } from './connection.ts';
import { type Answer, type Asked, checked, evidenceOf, hasCode, mapAnswer, refusal } from './refusals.ts';
import { anyBroker, indexBy, route, withRetries, zip } from './routing.ts';

export const NO_TOPIC_ID = '00000000-0000-0000-0000-000000000000';

/** Every topic that this principal may describe, by name. `seesAllTopics` tells whether others may be hidden. */
export async function listTopics(kafka: KafkaConnection): Promise<Topic[]> {
  const topics = await withRetries(kafka, () => kafka.refreshMetadata(null));
  return topics.map(toTopic).sort((a, b) => compareText(a.name, b.name));
}

/** Measured as undefined means that the topic does not exist. One that we may not see is `denied`, even if absent. */
export async function findTopics(
  kafka: KafkaConnection,
  names: readonly string[],
): Promise<Map<string, Evidence<Topic | undefined>>> {
  const answers = [...(await describeTopics(kafka, names))];
  return new Map(
    answers.map(([name, answer]) => [name, evidenceOf(isAbsent(answer) ? undefined : mapAnswer(answer, toTopic))]),
  );
}

/** Whether this principal may describe a topic of any name. Even then, a DENY can hide single topics. */
export async function seesAllTopics(kafka: KafkaConnection): Promise<boolean> {
  const name = randomUUID();
  return isAbsent((await describeTopics(kafka, [name])).get(name));
}

/** Fresh metadata for each name. */
export async function describeTopics(
  kafka: KafkaConnection,
  names: readonly string[],
): Promise<Map<string, Answer<TopicMetadata>>> {
  const unique = [...new Set(names)];
  const answers = await route(kafka, unique, {
    locate: anyBroker,
    async ask(_, chunk) {
      const topics = indexBy(await kafka.refreshMetadata(chunk.filter(isTopicName)), (topic) => topic.name);
      return (name) =>
        isTopicName(name)
          ? checked(topics.get(name), describing(name))
          : refusal('INVALID_TOPIC_EXCEPTION', describing(name));
    },
  });
  return zip(unique, answers);
}

export function describing(topic: string): Asked {
  return { action: `describe topic ${topic}`, needs: `Describe on topic ${topic}` };
}

function isAbsent(answer: Answer<TopicMetadata> | undefined): boolean {
  return hasCode(answer, 'UNKNOWN_TOPIC_OR_PARTITION') || hasCode(answer, 'INVALID_TOPIC_EXCEPTION');
}

function toTopic({ name, topicId, partitions, isInternal }: TopicMetadata): Topic {
  // A partition that is being moved lists its old and new replicas together.
  const fewestReplicas = partitions.reduce(
    (fewest, { replicaNodes }) => Math.min(fewest, replicaNodes.length),
    Infinity,
  );
  return {
    name: name ?? '',
    partitionCount: partitions.length,
    replicationFactor: partitions.length > 0 ? fewestReplicas : undefined,
    id: topicIdFromUuid(topicId),
    internal: isInternal,
  };
}

/** In the spelling of Kafka's own tools. */
function topicIdFromUuid(uuid: string): string | undefined {
  return uuid === NO_TOPIC_ID ? undefined : Buffer.from(uuid.replaceAll('-', ''), 'hex').toString('base64url');
}

export function uuidOfTopicId(id: string): string {
  return Buffer.from(id, 'base64url')
    .toString('hex')
    .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}
