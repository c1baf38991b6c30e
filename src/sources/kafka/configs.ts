import { ConfigResourceTypes, ConfigSources, describeConfigsV2 } from '@platformatic/kafka';
import { SourceError } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { TopicPolicy } from '../../model/inventory.ts';
import { POLICY_KEYS, policyOf } from '../../model/topic-policy.ts';
import { ANY_BROKER, type KafkaConnection } from './connection.ts';
import { type Answer, checked, evidenceByKey, mapAnswer } from './refusals.ts';
import { anyBroker, indexBy, route, withRetries, zip } from './routing.ts';

export interface TopicConfigs {
  /** What is set on the topic itself, and so must be given to create it again. */
  overrides: Map<string, string>;
  /** Every value that applies, defaults included. */
  effective: Map<string, string>;
}

export async function readTopicPolicies(
  kafka: KafkaConnection,
  topics: readonly string[],
): Promise<Map<string, Evidence<TopicPolicy>>> {
  return evidenceByKey(await describeConfigs(kafka, topics, POLICY_KEYS, toPolicy));
}

export async function readTopicConfigs(
  kafka: KafkaConnection,
  topics: readonly string[],
): Promise<Map<string, Evidence<TopicConfigs>>> {
  return evidenceByKey(await describeConfigs(kafka, topics, null, (configs) => configs));
}

/** Each broker answers from its own view of the cluster, which can trail a change. */
export async function everyBrokerShows(
  kafka: KafkaConnection,
  topics: readonly string[],
  key: string,
  value: string,
): Promise<boolean> {
  const resources = topics.map((resourceName) => ({
    resourceType: ConfigResourceTypes.TOPIC,
    resourceName,
    configurationKeys: [key],
  }));
  const replies = await Promise.all(
    [...kafka.brokers.keys()].map((id) => kafka.send(id, [describeConfigsV2.api], resources, false, false)),
  );
  return replies.every(({ results }) =>
    results.every(({ configs }) => toConfigs(configs).overrides.get(key) === value),
  );
}

async function describeConfigs<Value>(
  kafka: KafkaConnection,
  topics: readonly string[],
  configurationKeys: string[] | null,
  convert: (configs: TopicConfigs, topic: string) => Answer<Value>,
): Promise<Map<string, Answer<Value>>> {
  const unique = [...new Set(topics)];
  const answers = await route(kafka, unique, {
    locate: anyBroker,
    itemsPerRequest: 500,
    async ask(_, names) {
      const resources = names.map((resourceName) => ({
        resourceType: ConfigResourceTypes.TOPIC,
        resourceName,
        configurationKeys,
      }));
      const reply = await kafka.send(ANY_BROKER, [describeConfigsV2.api], resources, false, false);
      const results = indexBy(reply.results, (result) => result.resourceName);
      return (name) => {
        const asked = { action: `read the configs of topic ${name}`, needs: `DescribeConfigs on topic ${name}` };
        return mapAnswer(checked(results.get(name), asked), ({ configs }) => convert(toConfigs(configs), name));
      };
    },
  });
  return zip(unique, answers);
}

function toConfigs(entries: describeConfigsV2.DescribeConfigsResponseConfig[]): TopicConfigs {
  const configs: TopicConfigs = { overrides: new Map(), effective: new Map() };
  for (const { name, value, configSource } of entries) {
    if (typeof value !== 'string') continue;
    configs.effective.set(name, value);
    if (configSource === ConfigSources.DYNAMIC_TOPIC_CONFIG) configs.overrides.set(name, value);
  }
  return configs;
}

function toPolicy({ effective }: TopicConfigs, topic: string): Answer<TopicPolicy> {
  const message = `Kafka did not tell the cleanup policy and retention of topic ${topic}.`;
  return policyOf(effective) ?? new SourceError('failed', message, 'Check them with kafka-configs.sh.');
}

/** The configs of one live broker. Sensitive and unset ones are null, and a broker leaves out those that it has no name for. */
export function readBrokerConfigs(kafka: KafkaConnection): Promise<Map<string, string | null>> {
  return withRetries(kafka, async () => {
    await kafka.refreshMetadata([]);
    const [brokerId = ANY_BROKER] = kafka.brokers.keys();
    const resource = {
      resourceType: ConfigResourceTypes.BROKER,
      resourceName: String(brokerId),
      configurationKeys: null,
    };
    const { results } = await kafka.send(brokerId, [describeConfigsV2.api], [resource], false, false);
    const asked = { action: "read a broker's configs", needs: 'DescribeConfigs on the cluster' };
    return mapAnswer(
      checked(results[0], asked),
      ({ configs }) => new Map(configs.map(({ name, value }) => [name, value ?? null])),
    );
  });
}
