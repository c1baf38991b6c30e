import type { TopicDefinition } from '../../../model/change.ts';
import type { HttpReader } from '../../http/reader.ts';
import { route } from '../../http/service.ts';
import { writerFor } from '../../http/writer.ts';
import { NEEDS_CLUSTER_ADMIN as whenDenied } from '../acls.ts';

export function deleteRestTopic(rest: HttpReader, topic: string): Promise<void> {
  return writerFor(rest).send('DELETE', route`/topics/${topic}`, { whenDenied });
}

export function createRestTopic(rest: HttpReader, topic: TopicDefinition): Promise<void> {
  const json = {
    topic_name: topic.name,
    partitions_count: topic.partitionCount,
    replication_factor: topic.replicationFactor,
    configs: Object.entries(topic.configs).map(([name, value]) => ({ name, value })),
  };
  return writerFor(rest).send('POST', '/topics', { json, whenDenied });
}

/** Without a value, the topic follows the cluster's default again. */
export function alterRestTopicConfig(rest: HttpReader, topic: string, name: string, value?: string): Promise<void> {
  const json = { data: [value === undefined ? { name, operation: 'DELETE' } : { name, value }] };
  return writerFor(rest).send('POST', `${route`/topics/${topic}`}/configs:alter`, { json, whenDenied });
}
