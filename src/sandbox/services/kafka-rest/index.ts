import { json, type Reply } from '../../http/reply.ts';
import type { Call, Handler, Service } from '../../http/service.ts';
import { codedError } from '../coded-error.ts';
import { aclRoutes } from './acls.ts';
import { type ClusterCall, type ClusterRoutes, related, resource } from './cluster-call.ts';
import { groupRoutes } from './groups.ts';
import { linkRoutes } from './links.ts';
import { topicRoutes } from './topics.ts';

function describeCluster(call: ClusterCall): Reply {
  return json({
    ...resource(call, 'KafkaCluster', ''),
    acls: related(call, '/acls'),
    brokers: related(call, '/brokers'),
    broker_configs: related(call, '/broker-configs'),
    consumer_groups: related(call, '/consumer-groups'),
    topics: related(call, '/topics'),
    partition_reassignments: related(call, '/topics/-/partitions/-/reassignment'),
  });
}

function onCluster(call: Call): ClusterCall {
  const id = call.param('cluster_id');
  const cluster = call.org.clusters.find((candidate) => candidate.id === id);
  if (!cluster || id !== call.caller.key.resource) throw call.refuse(404, `Cluster ${id} cannot be found.`);
  return { ...call, cluster, root: `${call.base}/kafka/v3/clusters/${id}` };
}

const ROUTES: ClusterRoutes = { 'GET ': describeCluster, ...topicRoutes, ...groupRoutes, ...linkRoutes, ...aclRoutes };

export const kafkaRest: Service = {
  name: 'kafka-rest',
  host: 'kafka-rest',
  error: codedError,
  routes: Object.fromEntries(
    Object.entries(ROUTES).map(([route, handler]): [string, Handler] => [
      route.replace(' ', ' /kafka/v3/clusters/{cluster_id}'),
      (call) => handler(onCluster(call)),
    ]),
  ),
};
