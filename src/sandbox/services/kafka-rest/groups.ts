import { json, type Reply } from '../../http/reply.ts';
import { type Group, offsetsAt, stateOf } from '../../state/group.ts';
import { authorise, type ClusterCall, type ClusterRoutes, list, may, related, resource } from './cluster-call.ts';

const CONSUMER_TYPES: Group['type'][] = ['CLASSIC', 'CONSUMER'];

interface Member {
  consumer_id: string;
  client_id: string;
  instance_id: null;
}

interface Lag extends Member {
  topic_name: string;
  partition_id: number;
  current_offset: number;
  log_end_offset: number;
  lag: number;
}

function pathOf(group: Group): string {
  return `/consumer-groups/${encodeURIComponent(group.id)}`;
}

/** The member that holds the given partition. Its ids are empty in a group without members. */
function memberFor(group: Group, partition: number): Member {
  if (group.members === 0) return { consumer_id: '', client_id: '', instance_id: null };
  const client = `consumer-${group.id}-${(partition % group.members) + 1}`;
  return { consumer_id: `${client}-member`, client_id: client, instance_id: null };
}

function render(call: ClusterCall, group: Group): object {
  return {
    ...resource(call, 'KafkaConsumerGroup', pathOf(group)),
    consumer_group_id: group.id,
    is_simple: false,
    partition_assignor: group.members > 0 ? 'range' : '',
    state: stateOf(group),
    type: group.type,
    is_mixed_consumer_group: false,
    coordinator: related(call, '/brokers/0'),
    consumers: related(call, `${pathOf(group)}/consumers`),
    lag_summary: related(call, `${pathOf(group)}/lag-summary`),
  };
}

function visibleGroups(call: ClusterCall, types: Group['type'][]): Group[] {
  return [...call.cluster.groups.values()].filter(
    ({ id, type }) => types.includes(type) && may(call, 'DESCRIBE', 'GROUP', id),
  );
}

function namedGroup(call: ClusterCall, types = CONSUMER_TYPES): Group {
  const id = call.param('group_id');
  if (call.quirks.hiddenGroupStatus === 403) authorise(call, 'DESCRIBE', 'GROUP', id);
  const group = may(call, 'DESCRIBE', 'GROUP', id) ? call.cluster.groups.get(id) : undefined;
  if (!group || !types.includes(group.type)) throw call.refuse(404, `Consumer group ${id} could not be found.`);
  return group;
}

function lagsOf(call: ClusterCall, group: Group): Lag[] {
  if (call.cluster.kind !== 'Dedicated') {
    throw call.refuse(call.quirks.lagRefusalStatus, 'This operation is available only on Dedicated clusters.');
  }
  const lags = [...group.positions].flatMap(([name, position]) => {
    const topic = call.cluster.topics.get(name);
    if (!topic || !may(call, 'DESCRIBE', 'TOPIC', name)) return [];
    const { committed, end } = offsetsAt(topic, position, call.now);
    return Array.from({ length: topic.partitions }, (_, partition) => ({
      ...memberFor(group, partition),
      topic_name: name,
      partition_id: partition,
      current_offset: committed,
      log_end_offset: end,
      lag: end - committed,
    }));
  });
  if (lags.length === 0) throw call.refuse(404, 'Consumer group offsets could not be found.');
  return lags;
}

function listLags(call: ClusterCall): Reply {
  const group = namedGroup(call);
  return list(call, 'KafkaConsumerLag', lagsOf(call, group), (lag) => ({
    ...resource(call, 'KafkaConsumerLag', `${pathOf(group)}/lags/${lag.topic_name}/partitions/${lag.partition_id}`),
    consumer_group_id: group.id,
    ...lag,
  }));
}

function lagSummary(call: ClusterCall): Reply {
  const group = namedGroup(call);
  const lags = lagsOf(call, group);
  const worst = lags.reduce((most, lag) => (lag.lag > most.lag ? lag : most));
  return json({
    ...resource(call, 'KafkaConsumerGroupLagSummary', `${pathOf(group)}/lag-summary`),
    consumer_group_id: group.id,
    max_lag_consumer_id: worst.consumer_id,
    max_lag_client_id: worst.client_id,
    max_lag_topic_name: worst.topic_name,
    max_lag_partition_id: worst.partition_id,
    max_lag: worst.lag,
    total_lag: lags.reduce((total, { lag }) => total + lag, 0),
    max_lag_consumer: related(call, `${pathOf(group)}/consumers/${encodeURIComponent(worst.consumer_id)}`),
    max_lag_partition: related(call, `/topics/${worst.topic_name}/partitions/${worst.partition_id}`),
  });
}

function listConsumers(call: ClusterCall): Reply {
  const group = namedGroup(call);
  const members = Array.from({ length: group.members }, (_, index) => memberFor(group, index));
  return list(call, 'KafkaConsumer', members, (member) => {
    const path = `${pathOf(group)}/consumers/${encodeURIComponent(member.consumer_id)}`;
    const assignments = related(call, `${path}/assignments`);
    return { ...resource(call, 'KafkaConsumer', path), consumer_group_id: group.id, ...member, assignments };
  });
}

function listShareGroups(call: ClusterCall): Reply {
  return list(call, 'KafkaShareGroup', visibleGroups(call, ['SHARE']), (group) => {
    const path = `/share-groups/${encodeURIComponent(group.id)}`;
    const assigned = [...group.positions.keys()].map((topic) => ({
      ...resource(call, 'KafkaShareGroupTopicPartition', `${path}/assigned-topic-partitions/${topic}/0`),
      topic_name: topic,
      partition_id: 0,
      partition: related(call, `/topics/${topic}/partitions/0`),
    }));
    return {
      ...resource(call, 'KafkaShareGroup', path),
      share_group_id: group.id,
      state: stateOf(group),
      coordinator: related(call, '/brokers/0'),
      consumers: related(call, `${path}/consumers`),
      consumer_count: group.members,
      partition_count: assigned.length,
      assigned_topic_partitions: assigned,
    };
  });
}

function listStreamsGroups(call: ClusterCall): Reply {
  return list(call, 'KafkaStreamsGroup', visibleGroups(call, ['STREAMS']), (group) => {
    const path = `/streams-groups/${encodeURIComponent(group.id)}`;
    return {
      ...resource(call, 'KafkaStreamsGroup', path),
      group_id: group.id,
      state: stateOf(group),
      member_count: group.members,
      subtopology_count: 1,
      group_epoch: 1,
      topology_epoch: 1,
      target_assignment_epoch: 1,
      members: related(call, `${path}/members`),
      subtopologies: related(call, `${path}/subtopologies`),
    };
  });
}

function listSubtopologies(call: ClusterCall): Reply {
  const group = namedGroup(call, ['STREAMS']);
  return list(call, 'KafkaStreamsGroupSubtopology', ['0'], (id) => ({
    ...resource(
      call,
      'KafkaStreamsGroupSubtopology',
      `/streams-groups/${encodeURIComponent(group.id)}/subtopologies/${id}`,
    ),
    group_id: group.id,
    subtopology_id: id,
    source_topics: [...group.positions.keys()],
  }));
}

export const groupRoutes: ClusterRoutes = {
  'GET /consumer-groups': (call) =>
    list(call, 'KafkaConsumerGroup', visibleGroups(call, CONSUMER_TYPES), (group) => render(call, group)),
  'GET /consumer-groups/{group_id}': (call) => json(render(call, namedGroup(call))),
  'GET /consumer-groups/{group_id}/consumers': listConsumers,
  'GET /consumer-groups/{group_id}/lags': listLags,
  'GET /consumer-groups/{group_id}/lag-summary': lagSummary,
  'GET /share-groups': listShareGroups,
  'GET /streams-groups': listStreamsGroups,
  'GET /streams-groups/{group_id}/subtopologies': listSubtopologies,
};
