import type { Reply } from '../../http/reply.ts';
import type { Link } from '../../state/cluster.ts';
import { digest } from '../../state/random.ts';
import { authorise, CLUSTER_NAME, type ClusterCall, type ClusterRoutes, list, resource } from './cluster-call.ts';

function visibleLinks(call: ClusterCall): Link[] {
  authorise(call, 'DESCRIBE', 'CLUSTER', CLUSTER_NAME);
  return [...call.cluster.links.values()];
}

function listLinks(call: ClusterCall): Reply {
  return list(call, 'KafkaLinkData', visibleLinks(call), ({ name, source, state, mirrors }) => ({
    ...resource(call, 'KafkaLinkData', `/links/${name}`),
    source_cluster_id: source.id,
    destination_cluster_id: null,
    remote_cluster_id: source.id,
    link_name: name,
    cluster_link_id: digest(name).slice(0, 22),
    topic_names: mirrors.map(({ topic }) => topic),
    link_state: state,
  }));
}

function listMirrors(call: ClusterCall, links: Link[]): Reply {
  const wanted = call.query.get('mirror_status');
  const mirrors = links
    .flatMap((link) => link.mirrors.map((mirror) => ({ ...mirror, link: link.name })))
    .filter(({ topic, status }) => call.cluster.topics.has(topic) && (!wanted || status === wanted));
  return list(call, 'KafkaMirrorData', mirrors, ({ link, topic, sourceTopic, status, lag }) => {
    const { partitions, createdAt } = call.cluster.topic(topic);
    return {
      ...resource(call, 'KafkaMirrorData', `/links/${link}/mirrors/${topic}`),
      link_name: link,
      mirror_topic_name: topic,
      source_topic_name: sourceTopic,
      num_partitions: partitions,
      mirror_lags: Array.from({ length: partitions }, (_, partition) => ({
        partition,
        lag,
        last_source_fetch_offset: -1,
      })),
      mirror_status: status,
      state_time_ms: createdAt,
    };
  });
}

export const linkRoutes: ClusterRoutes = {
  'GET /links': listLinks,
  'GET /links/-/mirrors': (call) => listMirrors(call, visibleLinks(call)),
  'GET /links/{link_name}/mirrors': (call) => {
    const link = visibleLinks(call).find(({ name }) => name === call.param('link_name'));
    if (!link) throw call.refuse(404, 'The cluster link does not exist.');
    return listMirrors(call, [link]);
  },
};
