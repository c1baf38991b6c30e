import { z } from 'zod';
import type { KafkaOperation } from '../../access.ts';
import { json, noContent, type Reply } from '../../http/reply.ts';
import { parseBody } from '../../http/service.ts';
import type { Topic } from '../../state/topic.ts';
import {
  authorise,
  CLUSTER_NAME,
  type ClusterCall,
  type ClusterRoutes,
  list,
  may,
  related,
  resource,
  textList,
} from './cluster-call.ts';
import { configRows, isEditable } from './topic-configs.ts';

const Setting = z.object({ name: z.string(), value: z.string().nullish(), operation: z.string().nullish() });
type Setting = z.infer<typeof Setting>;

const NewTopic = z.object({
  topic_name: z.string(),
  partitions_count: z.int().min(1).default(6),
  replication_factor: z.int().default(3),
  configs: z.array(Setting).default([]),
  validate_only: z.boolean().default(false),
});

function render(call: ClusterCall, topic: Pick<Topic, 'name' | 'internal' | 'partitions'>): object {
  const path = `/topics/${encodeURIComponent(topic.name)}`;
  return {
    ...resource(call, 'KafkaTopic', path),
    topic_name: topic.name,
    is_internal: topic.internal,
    replication_factor: 3,
    partitions_count: topic.partitions,
    partitions: related(call, `${path}/partitions`),
    configs: related(call, `${path}/configs`),
    partition_reassignments: related(call, `${path}/partitions/-/reassignment`),
  };
}

function visibleTopics(call: ClusterCall): Topic[] {
  return [...call.cluster.topics.values()].filter(({ name }) => may(call, 'DESCRIBE', 'TOPIC', name));
}

/** As on a broker, only a caller that may describe a name learns whether it exists. */
function namedTopic(call: ClusterCall, operation: KafkaOperation): Topic {
  const name = call.param('topic_name');
  authorise(call, 'DESCRIBE', 'TOPIC', name);
  const topic = call.cluster.topics.get(name);
  if (!topic) throw call.refuse(40403, 'This server does not host this topic-partition.');
  authorise(call, operation, 'TOPIC', name);
  return topic;
}

function applySettings(call: ClusterCall, configs: Map<string, string>, settings: Setting[]): void {
  const refused = settings.find(({ name }) => !isEditable(name));
  if (refused) throw call.refuse(40002, `Altering config property '${refused.name}' is disallowed.`);
  for (const { name, value, operation } of settings) {
    if (operation === 'DELETE' || value == null) configs.delete(name);
    else configs.set(name, value);
  }
}

function create(call: ClusterCall): Reply {
  const { topic_name: name, partitions_count: partitions, ...request } = parseBody(call, NewTopic, 422);
  if (!may(call, 'CREATE', 'CLUSTER', CLUSTER_NAME)) authorise(call, 'CREATE', 'TOPIC', name);
  if (!/^(?!\.\.?$)[\w.-]{1,249}$/.test(name)) throw call.refuse(40002, `Topic name "${name}" is illegal.`);
  if (call.cluster.topics.has(name)) throw call.refuse(40002, `Topic '${name}' already exists.`);
  if (request.replication_factor !== 3) throw call.refuse(40002, 'Topic replication factor must be 3');
  const configs = new Map<string, string>();
  applySettings(call, configs, request.configs);
  if (request.validate_only) return json(render(call, { name, partitions, internal: false }));
  const spec = { partitions, configs: Object.fromEntries(configs), createdAt: call.now, endOffset: 0 };
  return json(render(call, call.cluster.addTopic(name, spec)), 201);
}

export const topicRoutes: ClusterRoutes = {
  'GET /topics': (call) => list(call, 'KafkaTopic', visibleTopics(call), (topic) => render(call, topic)),
  'POST /topics': create,
  'GET /topics/-/configs': (call) => {
    const topics = visibleTopics(call);
    for (const { name } of topics) authorise(call, 'DESCRIBE_CONFIGS', 'TOPIC', name);
    return textList(call, 'KafkaTopicConfig', configRows(call, topics));
  },
  'GET /topics/{topic_name}': (call) => json(render(call, namedTopic(call, 'DESCRIBE'))),
  'DELETE /topics/{topic_name}': (call) => {
    call.cluster.deleteTopic(namedTopic(call, 'DELETE').name);
    return noContent();
  },
  'GET /topics/{topic_name}/configs': (call) =>
    textList(call, 'KafkaTopicConfig', configRows(call, [namedTopic(call, 'DESCRIBE_CONFIGS')])),
  'POST /topics/{topic_name}/configs:alter': (call) => {
    const { data } = parseBody(call, z.object({ data: z.array(Setting) }), 422);
    applySettings(call, namedTopic(call, 'ALTER_CONFIGS').configs, data);
    return noContent();
  },
};
