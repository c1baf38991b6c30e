import type { KafkaOperation, KafkaResource } from '../../access.ts';
import { type Reply, streamedList } from '../../http/reply.ts';
import type { Call } from '../../http/service.ts';
import type { Cluster } from '../../state/cluster.ts';

/** A request to one cluster's REST endpoint. */
export interface ClusterCall extends Call {
  cluster: Cluster;
  /** The cluster's own URL, under which everything else sits. */
  root: string;
}

/** Keyed by method and by the path below the cluster. */
export type ClusterRoutes = Record<string, (call: ClusterCall) => Reply>;

/** The name by which ACLs know the cluster itself. */
export const CLUSTER_NAME = 'kafka-cluster';

export function may(call: ClusterCall, operation: KafkaOperation, type: KafkaResource['type'], name: string): boolean {
  return call.caller.may(operation, { cluster: call.cluster, type, name }, call.quirks);
}

export function authorise(
  call: ClusterCall,
  operation: KafkaOperation,
  type: KafkaResource['type'],
  name: string,
): void {
  if (!may(call, operation, type, name)) throw call.refuse(40301, 'Authorization failed.');
}

export function resource(call: ClusterCall, kind: string, path: string): object {
  return { kind, metadata: { self: call.root + path }, cluster_id: call.cluster.id };
}

export function related(call: ClusterCall, path: string): object {
  return { related: call.root + path };
}

export function textList(call: Call, kind: string, rows: Iterable<string>): Reply {
  return streamedList({ kind: `${kind}List`, metadata: { self: call.base + call.path, next: null } }, rows);
}

export function list<Item>(call: Call, kind: string, items: Item[], render: (item: Item) => object): Reply {
  function* rows(): Generator<string> {
    for (const item of items) yield JSON.stringify(render(item));
  }
  return textList(call, kind, rows());
}
