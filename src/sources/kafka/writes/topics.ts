import {
  ConfigResourceTypes,
  createTopicsV4,
  deleteTopicsV3,
  deleteTopicsV6,
  IncrementalAlterConfigOperationTypes,
  incrementalAlterConfigsV0,
} from '@platformatic/kafka';
import { demand, valueIfMeasured } from '../../../model/evidence.ts';
import { readTopicConfigs } from '../configs.ts';
import type { KafkaConnection } from '../connection.ts';
import { readOffsets } from '../offsets.ts';
import {
  type Asked,
  answerOf,
  checked,
  errorNameOf,
  hasCode,
  orThrow,
  refusal,
  TOPIC_BEING_DELETED,
} from '../refusals.ts';
import { indexBy } from '../routing.ts';
import { findTopics, uuidOfTopicId } from '../topics.ts';
import { brokerTimeoutMs, doneUnless, sendWrite, type Written, waitUntilVisible, writeToController } from './write.ts';

export interface NewTopic {
  name: string;
  partitionCount: number;
  /** The cluster's default where undefined. */
  replicationFactor: number | undefined;
  configs: ReadonlyMap<string, string>;
}

export interface DoomedTopic {
  name: string;
  /** With an id, a topic that was created anew under the same name is left alone, and gives `UNKNOWN_TOPIC_ID`. */
  id: string | undefined;
}

export interface ConfigChange {
  topic: string;
  /** Undefined puts a key back to its default. Other keys are untouched. */
  changes: ReadonlyMap<string, string | undefined>;
}

export async function createTopics(kafka: KafkaConnection, topics: readonly NewTopic[]): Promise<Written[]> {
  const answers = await writeToController(kafka, topics, async (controller, chunk) => {
    const wanted = chunk.map(({ name, partitionCount, replicationFactor, configs }) => ({
      name,
      numPartitions: partitionCount,
      replicationFactor: replicationFactor ?? -1,
      assignments: [],
      configs: [...configs].map(([key, value]) => ({ name: key, value })),
    }));
    const reply = await sendWrite(kafka, controller, [createTopicsV4.api], wanted, brokerTimeoutMs(kafka), false);
    const results = indexBy(reply.topics, (topic) => topic.name);
    const taken = reply.topics.filter(({ errorCode }) => errorNameOf(errorCode) === 'TOPIC_ALREADY_EXISTS');
    const holders = await findTopics(kafka, namesOf(taken));
    return ({ name }) => {
      const asked = { action: `create topic ${name}`, needs: `Create on topic ${name}` };
      const holder = holders.get(name);
      // Under ZooKeeper a name stays taken for a while after its topic has gone from the metadata.
      if (holder?.measured && !holder.value) return refusal(TOPIC_BEING_DELETED, asked, 'It is still being deleted');
      return doneUnless(checked(results.get(name), asked));
    };
  });
  return waitUntilVisible(kafka, topics, answers, async (created) => {
    // A leader can take seconds more to open a new partition than to list it.
    const offsets = await readOffsets(kafka, namesOf(created));
    return [...offsets.values()].every((topic) => topic.measured || topic.cause === 'denied');
  });
}

export async function deleteTopics(kafka: KafkaConnection, topics: readonly DoomedTopic[]): Promise<Written[]> {
  const answers = await writeToController(kafka, topics, async (controller, chunk) => {
    const targets = chunk.map(({ name, id }) =>
      id === undefined ? { name } : { name: null, topicId: uuidOfTopicId(id) },
    );
    const reply = await answerOf(sendWrite(kafka, controller, [deleteTopicsV6.api], targets, brokerTimeoutMs(kafka)));
    if (hasCode(reply, 'UNSUPPORTED_VERSION')) return deleteByName(kafka, controller, chunk);
    const byName = indexBy(orThrow(reply).responses, (result) => result.name);
    const byId = indexBy(orThrow(reply).responses, (result) => result.topicId);
    return ({ name, id }) =>
      doneUnless(checked(id === undefined ? byName.get(name) : byId.get(uuidOfTopicId(id)), deleting(name)));
  });
  return waitUntilVisible(kafka, topics, answers, async (deleted) => {
    const found = await findTopics(kafka, namesOf(deleted));
    return [...found.values()].every((topic) => demand(topic) === undefined);
  });
}

/** For brokers that cannot delete by id. Comparing the ids just before is the next best thing. */
async function deleteByName(
  kafka: KafkaConnection,
  controller: number,
  topics: DoomedTopic[],
): Promise<(topic: DoomedTopic) => Written> {
  const found = await findTopics(kafka, namesOf(topics));
  const isSame = ({ name, id }: DoomedTopic): boolean =>
    id === undefined || id === valueIfMeasured(found.get(name))?.id;
  const reply = await sendWrite(kafka, controller, [deleteTopicsV3.api], topics.filter(isSame), brokerTimeoutMs(kafka));
  const results = indexBy(reply.responses, (result) => result.name);
  return (topic) =>
    isSame(topic)
      ? doneUnless(checked(results.get(topic.name), deleting(topic.name)))
      : refusal('UNKNOWN_TOPIC_ID', deleting(topic.name));
}

export async function alterTopicConfigs(kafka: KafkaConnection, topics: readonly ConfigChange[]): Promise<Written[]> {
  const { SET, DELETE } = IncrementalAlterConfigOperationTypes;
  const answers = await writeToController(kafka, topics, async (controller, chunk) => {
    const resources = chunk.map(({ topic, changes }) => ({
      resourceType: ConfigResourceTypes.TOPIC,
      resourceName: topic,
      configs: [...changes].map(([name, value]) => ({
        name,
        value: value ?? null,
        configOperation: value === undefined ? DELETE : SET,
      })),
    }));
    const reply = await sendWrite(kafka, controller, [incrementalAlterConfigsV0.api], resources, false);
    const results = indexBy(reply.responses, (result) => result.resourceName);
    return ({ topic }) =>
      doneUnless(
        checked(results.get(topic), {
          action: `change the configs of topic ${topic}`,
          needs: `AlterConfigs on topic ${topic}`,
        }),
      );
  });
  return waitUntilVisible(kafka, topics, answers, async (altered) => {
    const configs = await readTopicConfigs(
      kafka,
      altered.map(({ topic }) => topic),
    );
    return altered.every(({ topic, changes }) => {
      const overrides = valueIfMeasured(configs.get(topic))?.overrides;
      return !overrides || [...changes].every(([key, value]) => overrides.get(key) === value);
    });
  });
}

function namesOf(topics: { name: string }[]): string[] {
  return topics.map(({ name }) => name);
}

function deleting(topic: string): Asked {
  return { action: `delete topic ${topic}`, needs: `Delete on topic ${topic}` };
}
