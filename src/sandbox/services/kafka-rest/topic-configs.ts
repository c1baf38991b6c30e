import type { Topic } from '../../state/topic.ts';
import type { ClusterCall } from './cluster-call.ts';

const FOR_EVER = '9223372036854775807';

const EDITABLE = {
  'cleanup.policy': 'delete',
  'confluent.key.schema.validation': 'false',
  'confluent.key.subject.name.strategy': 'io.confluent.kafka.serializers.subject.TopicNameStrategy',
  'confluent.schema.validation.context.name': 'default',
  'confluent.value.schema.validation': 'false',
  'confluent.value.subject.name.strategy': 'io.confluent.kafka.serializers.subject.TopicNameStrategy',
  'delete.retention.ms': '86400000',
  'max.compaction.lag.ms': FOR_EVER,
  'max.message.bytes': '2097164',
  'message.timestamp.after.max.ms': FOR_EVER,
  'message.timestamp.before.max.ms': FOR_EVER,
  'message.timestamp.difference.max.ms': FOR_EVER,
  'message.timestamp.type': 'CreateTime',
  'min.compaction.lag.ms': '0',
  'min.insync.replicas': '2',
  'retention.bytes': '-1',
  'retention.ms': '604800000',
  'segment.bytes': '104857600',
  'segment.ms': '604800000',
};

const READ_ONLY = {
  'compression.type': 'producer',
  'confluent.placement.constraints': '',
  'confluent.tier.enable': 'true',
  'confluent.tier.local.hotset.ms': '86400000',
  'file.delete.delay.ms': '60000',
  'flush.messages': FOR_EVER,
  'flush.ms': FOR_EVER,
  'follower.replication.throttled.replicas': '',
  'index.interval.bytes': '4096',
  'leader.replication.throttled.replicas': '',
  'local.retention.bytes': '-2',
  'local.retention.ms': '-2',
  'message.downconversion.enable': 'true',
  'message.format.version': '3.0-IV1',
  'min.cleanable.dirty.ratio': '0.5',
  preallocate: 'false',
  'segment.index.bytes': '10485760',
  'segment.jitter.ms': '0',
  'unclean.leader.election.enable': 'false',
};

/** Confluent lists this one as set on the topic and as editable, although it cannot be set. */
const TOPIC_TYPE = 'confluent.topic.type';

const DEFAULTS = new Map(Object.entries({ ...EDITABLE, ...READ_ONLY }));

export function isEditable(name: string): boolean {
  return Object.hasOwn(EDITABLE, name);
}

function configRow(call: ClusterCall, topicName: string, name: string, override: string | undefined): string {
  const { id } = call.cluster;
  const own = { name, value: override, source: 'DYNAMIC_TOPIC_CONFIG' };
  const inherited = { name: `log.${name}`, value: DEFAULTS.get(name) ?? null, source: 'DEFAULT_CONFIG' };
  const { value, source } = override === undefined ? inherited : own;
  return JSON.stringify({
    kind: 'KafkaTopicConfig',
    metadata: {
      self: `${call.root}/topics/${topicName}/configs/${name}`,
      resource_name: `crn:///kafka=${id}/topic=${topicName}/config=${name}`,
    },
    cluster_id: id,
    name,
    value,
    is_read_only: !isEditable(name) && name !== TOPIC_TYPE,
    is_sensitive: false,
    source,
    synonyms: override === undefined ? [inherited] : [own, inherited],
    topic_name: topicName,
    is_default: override === undefined,
  });
}

const PLACEHOLDER = '<topic>';

/** Every config of the topics, about 22 KB a topic. Topics with the same overrides share one template. */
export function* configRows(call: ClusterCall, topics: Topic[]): Generator<string> {
  const templates = new Map<string, string[]>();
  for (const { name, configs } of topics) {
    const key = JSON.stringify([...configs]);
    let template = templates.get(key);
    if (!template) {
      const overrides = new Map([[TOPIC_TYPE, 'standard'], ...configs]);
      const names = [...new Set([...DEFAULTS.keys(), ...overrides.keys()])];
      const rows = names.map((config) => configRow(call, PLACEHOLDER, config, overrides.get(config)));
      template = rows.join(',').split(PLACEHOLDER);
      templates.set(key, template);
    }
    yield template.join(JSON.stringify(name).slice(1, -1));
  }
}
