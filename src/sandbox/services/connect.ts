import { z } from 'zod';
import { CLUSTER_ADMINS } from '../access.ts';
import { json, jsonText, noContent, type Reply } from '../http/reply.ts';
import { type Call, parseBody, type Service } from '../http/service.ts';
import { timestamp } from '../state/clock.ts';
import type { Cluster } from '../state/cluster.ts';
import type { Connector } from '../state/connector.ts';
import { amountSince } from '../state/traffic.ts';
import { forbidden, visibleCluster } from './cloud-api.ts';
import { codedError } from './coded-error.ts';

const PATH = '/connect/v1/environments/{environment_id}/clusters/{kafka_cluster_id}/connectors';
const VIEWERS = [...CLUSTER_ADMINS, 'Operator', 'ConnectManager'];
const SECRET_KEY = /(password|secret|api\.key|access\.key|private\.key|token|credentials)[\w.]*$/i;

function clusterOf(call: Call, roles: string[]): Cluster {
  const cluster = visibleCluster(call, call.param('environment_id'), call.param('kafka_cluster_id'));
  if (!call.caller.has(roles, cluster.crn)) throw forbidden(call);
  return cluster;
}

function connectorOf(call: Call, roles: string[]): Connector {
  const connector = clusterOf(call, roles).connectors.get(call.param('connector_name'));
  if (!connector) throw call.refuse(404, 'resource not found');
  return connector;
}

/** The service masks by key. A secret inside another value, such as a URL, comes through. */
function maskedConfig({ config }: Connector): Record<string, string> {
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, SECRET_KEY.test(key) ? '*'.repeat(16) : value]),
  );
}

function typeOf(call: Call, connector: Connector): string {
  return call.quirks.connectorTypeUnknown ? 'unknown' : connector.type;
}

function info(call: Call, connector: Connector): object {
  const { name, tasks } = connector;
  return {
    name,
    type: typeOf(call, connector),
    config: maskedConfig(connector),
    tasks: tasks.map((_, task) => ({ connector: name, task })),
  };
}

function status(call: Call, connector: Connector): object {
  const { name, state, tasks, trace } = connector;
  return {
    name,
    type: typeOf(call, connector),
    connector: { state, worker_id: name, trace: state === 'FAILED' ? trace : '' },
    tasks: tasks.map((task, id) => ({ id, state: task, worker_id: name, msg: task === 'FAILED' ? trace : '' })),
  };
}

function list(call: Call): Reply {
  const connectors = [...clusterOf(call, VIEWERS).connectors.values()];
  const expand = call.query.getAll('expand').flatMap((parts) => parts.split(','));
  if (expand.length === 0) return json(connectors.map(({ name }) => name));
  const expanded = (connector: Connector): object => ({
    id: expand.includes('id') ? { id: connector.id, id_type: 'ID' } : undefined,
    info: expand.includes('info') ? info(call, connector) : undefined,
    status: expand.includes('status') ? status(call, connector) : undefined,
  });
  return json(Object.fromEntries(connectors.map((connector) => [connector.name, expanded(connector)])));
}

/** A log position so far past 2^53 that a client which reads it as a float misses small moves. */
const FIRST_SOURCE_POSITION = 2n ** 62n;
const FIRST_SINK_OFFSET = 1_000_000_000;

function offsetTexts(call: Call, connector: Connector): string[] {
  if (connector.givenOffsets) return [connector.givenOffsets.slice(1, -1)];
  if (connector.offsets === 'none') return [];
  const moved = Math.ceil(amountSince(connector.records, call.org.clock.startedAt, call.now) / 3);
  const topic = connector.config.topics?.split(',')[0] ?? connector.name;
  return [0, 1, 2].map((part) =>
    connector.type === 'sink'
      ? JSON.stringify({
          partition: { kafka_topic: topic, kafka_partition: part },
          offset: { kafka_offset: Math.max(0, FIRST_SINK_OFFSET + moved) },
        })
      : `{"partition":{"shard":"${part}"},"offset":{"position":${FIRST_SOURCE_POSITION + BigInt(moved)}}}`,
  );
}

/** The order of the offsets and `observed_at` differ from one observation to the next, even when nothing moved. */
function offsets(call: Call, observations: WeakMap<Connector, number>): Reply {
  const connector = connectorOf(call, CLUSTER_ADMINS);
  if (connector.offsets === 'unsupported')
    throw call.refuse(403, 'Offset management is not supported for this connector');
  const observation = (observations.get(connector) ?? 0) + 1;
  observations.set(connector, observation);
  const texts = offsetTexts(call, connector);
  if (observation % 2 === 0) texts.reverse();
  const { name, id } = connector;
  const rest = JSON.stringify({ name, id, metadata: { observed_at: timestamp(call.now + observation) } });
  return jsonText(`{"offsets":[${texts.join(',')}],${rest.slice(1)}`);
}

function setState(call: Call, state: 'PAUSED' | 'RUNNING'): Reply {
  const connector = connectorOf(call, [...CLUSTER_ADMINS, 'ConnectManager']);
  connector.state = state;
  connector.tasks = connector.tasks.map((task) => (task === 'FAILED' ? task : state));
  return noContent(202);
}

function remove(call: Call): Reply {
  const [cluster, connector] = [clusterOf(call, CLUSTER_ADMINS), connectorOf(call, CLUSTER_ADMINS)];
  cluster.connectors.delete(connector.name);
  cluster.deletedConnectors.push({ ...connector, deletedAt: call.now });
  return json({ error: null });
}

const NewConnector = z.object({ name: z.string(), config: z.record(z.string(), z.string()) });

function create(call: Call): Reply {
  const cluster = clusterOf(call, CLUSTER_ADMINS);
  const { name, config } = parseBody(call, NewConnector);
  if (cluster.connectors.has(name)) throw call.refuse(409, `Connector ${name} already exists`);
  const type = /sink/i.test(config['connector.class'] ?? '') ? 'sink' : 'source';
  const tasks = Array.from({ length: Number(config['tasks.max'] ?? 1) }, () => 'RUNNING');
  const connector = cluster.addConnector(name, { type, config, tasks, createdAt: call.now });
  // From the text, since parsing would round a large position.
  connector.givenOffsets = /"offsets":(\[.*\])\}$/.exec(call.body)?.[1];
  return json(info(call, connector), 201);
}

export function connectService(): Service {
  const observations = new WeakMap<Connector, number>();
  return {
    name: 'connect',
    host: 'cloud',
    error: codedError,
    routes: {
      [`GET ${PATH}`]: list,
      [`POST ${PATH}`]: create,
      [`DELETE ${PATH}/{connector_name}`]: remove,
      [`GET ${PATH}/{connector_name}`]: (call) => json(info(call, connectorOf(call, VIEWERS))),
      [`GET ${PATH}/{connector_name}/config`]: (call) => json(maskedConfig(connectorOf(call, VIEWERS))),
      [`GET ${PATH}/{connector_name}/status`]: (call) => json(status(call, connectorOf(call, VIEWERS))),
      [`GET ${PATH}/{connector_name}/offsets`]: (call) => offsets(call, observations),
      [`PUT ${PATH}/{connector_name}/pause`]: (call) => setState(call, 'PAUSED'),
      [`PUT ${PATH}/{connector_name}/resume`]: (call) => setState(call, 'RUNNING'),
    },
  };
}
