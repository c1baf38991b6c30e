import { CLUSTER_ADMINS, ENVIRONMENT_ADMINS } from '../access.ts';
import { PRIVATE, registryUrl, restUrl } from '../credentials.ts';
import { json, type Reply } from '../http/reply.ts';
import { type Call, requiredQuery, type Service } from '../http/service.ts';
import type { Cluster } from '../state/cluster.ts';
import type { Environment } from '../state/environment.ts';
import type { ComputePool } from '../state/flink.ts';
import type { ApiKey, ServiceAccount } from '../state/organisation.ts';
import type { Registry } from '../state/registry.ts';
import {
  cloudError,
  forbidden,
  objectMetadata,
  page,
  reference,
  visibleCluster,
  visibleEnvironment,
} from './cloud-api.ts';

const ENVIRONMENTS = '/org/v2/environments';
const CLUSTERS = '/cmk/v2/clusters';
const SERVICE_ACCOUNTS = '/iam/v2/service-accounts';

function renderEnvironment(call: Call, { id, crn, name, governance }: Environment): object {
  return {
    id,
    metadata: objectMetadata(call, `${ENVIRONMENTS}/${id}`, crn),
    display_name: name,
    stream_governance_config: { package: governance },
  };
}

function renderCluster(call: Call, cluster: Cluster): object {
  const { id, kind, units, bootstrap, network } = cluster;
  const cku = kind === 'Dedicated' ? units : undefined;
  return {
    id,
    metadata: objectMetadata(call, `${CLUSTERS}/${id}`, `${cluster.crn}/kafka=${id}`),
    spec: {
      display_name: cluster.name,
      availability: units > 1 ? 'MULTI_ZONE' : 'SINGLE_ZONE',
      cloud: cluster.cloud,
      region: cluster.region,
      config: { kind, cku },
      http_endpoint: restUrl(call.origin, id),
      kafka_bootstrap_endpoint: bootstrap,
      endpoints:
        network === 'PUBLIC'
          ? undefined
          : {
              [`ap-${id}`]: {
                connection_type: network,
                http_endpoint: restUrl(call.origin, id),
                kafka_bootstrap_endpoint: bootstrap ?? '',
              },
            },
      environment: reference(call, ENVIRONMENTS, cluster.environment),
    },
    status: { phase: 'PROVISIONED', cku },
  };
}

function renderRegistry(call: Call, environment: Environment, { id, crn }: Registry): object {
  const regional = environment.privateClusters.map(({ region }) => [region, registryUrl(call.origin, id, PRIVATE)]);
  return {
    id,
    metadata: objectMetadata(call, `/srcm/v3/clusters/${id}`, crn),
    spec: {
      display_name: 'Stream Governance Package',
      package: environment.governance,
      http_endpoint: registryUrl(call.origin, id),
      catalog_http_endpoint: registryUrl(call.origin, id),
      private_networking_config: regional.length > 0 ? { regional_endpoints: Object.fromEntries(regional) } : undefined,
      cloud: environment.clusters[0]?.cloud ?? 'AWS',
      region: environment.clusters[0]?.region ?? 'us-east-1',
      environment: reference(call, ENVIRONMENTS, environment),
    },
    status: { phase: 'PROVISIONED' },
  };
}

function renderPool(call: Call, pool: ComputePool): object {
  const running = [...pool.statements.values()].filter(({ endedAt }) => endedAt === undefined);
  return {
    id: pool.id,
    metadata: objectMetadata(call, `/fcpm/v2/compute-pools/${pool.id}`, pool.crn),
    spec: {
      display_name: pool.name,
      cloud: pool.cloud,
      region: pool.region,
      max_cfu: pool.maxCfu,
      environment: reference(call, ENVIRONMENTS, pool.environment),
    },
    status: { phase: 'PROVISIONED', current_cfu: Math.ceil(running.reduce((total, { cfus }) => total + cfus, 0)) },
  };
}

function renderAccount(call: Call, { id, name, description }: ServiceAccount): object {
  const metadata = objectMetadata(call, `${SERVICE_ACCOUNTS}/${id}`, `${call.org.crn}/service-account=${id}`);
  return { id, metadata, display_name: name, description };
}

function renderKey(call: Call, { id, owner, resource }: ApiKey): object {
  const ownerCrn = `${call.org.crn}/service-account=${owner}`;
  return {
    id,
    metadata: objectMetadata(call, `/iam/v2/api-keys/${id}`, `${ownerCrn}/api-key=${id}`),
    spec: {
      secret: '',
      owner: { ...reference(call, SERVICE_ACCOUNTS, { id: owner, crn: ownerCrn }), kind: 'ServiceAccount' },
      resource: reference(call, CLUSTERS, { id: resource, crn: `${call.org.crn}/cluster=${resource}` }),
    },
  };
}

function visibleKeys(call: Call): ApiKey[] {
  const seesAll = call.caller.has(['OrganizationAdmin'], call.org.crn);
  return [...call.org.apiKeys.values()].filter(
    (key) => !key.revoked && (seesAll || key.owner === call.caller.key.owner),
  );
}

function listKeys(call: Call): Reply {
  const owner = call.query.get('spec.owner');
  const resource = call.query.get('spec.resource');
  const items = visibleKeys(call).filter(
    (key) => (!owner || key.owner === owner) && (!resource || key.resource === resource),
  );
  return page(call, { apiVersion: 'iam/v2', kind: 'ApiKey', items, render: (key) => renderKey(call, key) });
}

function listAccounts(call: Call): Reply {
  const { org, caller } = call;
  const scopes = [org, ...org.environments, ...org.clusters];
  const seesAll = scopes.some(({ crn }) => caller.has([...CLUSTER_ADMINS, 'Operator', 'AccountAdmin'], crn));
  const items = [...org.serviceAccounts.values()].filter(({ id }) => seesAll || id === caller.key.owner);
  return page(call, {
    apiVersion: 'iam/v2',
    kind: 'ServiceAccount',
    items,
    render: (item) => renderAccount(call, item),
  });
}

function listTableflowTopics(call: Call): Reply {
  const cluster = visibleCluster(call, requiredQuery(call, 'environment'), requiredQuery(call, 'spec.kafka_cluster'));
  if (!call.caller.has([...CLUSTER_ADMINS, 'Operator'], cluster.crn)) throw forbidden(call);
  return page(call, {
    apiVersion: 'tableflow/v1',
    kind: 'TableflowTopic',
    items: [...cluster.tableflowTopics],
    render: ([name, { suspended }]) => ({
      metadata: objectMetadata(call, `${call.path}/${name}`, cluster.crnOf('topic', name)),
      spec: {
        display_name: name,
        suspended,
        storage: { kind: 'Managed' },
        table_formats: ['ICEBERG'],
        environment: reference(call, ENVIRONMENTS, cluster.environment),
        kafka_cluster: reference(call, CLUSTERS, cluster),
      },
      status: { phase: 'RUNNING', write_mode: 'APPEND' },
    }),
  });
}

/** Only Flink's private endpoints are simulated. */
function listEndpoints(call: Call): Reply {
  const environment = queriedEnvironment(call);
  const service = requiredQuery(call, 'service');
  return page(call, {
    apiVersion: 'endpoint/v1',
    kind: 'Endpoint',
    items: service === 'FLINK' ? environment.privateClusters : [],
    render: ({ id, cloud, region, network }) => ({
      id: `e-${id}`,
      metadata: objectMetadata(call, `${call.path}/e-${id}`, `${call.org.crn}/endpoint=e-${id}`),
      ...{ cloud, region, service },
      is_private: true,
      connection_type: network,
      endpoint: `${call.origin}/flink${PRIVATE}`,
      endpoint_type: 'REST',
      environment: reference(call, ENVIRONMENTS, environment),
    }),
  });
}

function queriedEnvironment(call: Call): Environment {
  return visibleEnvironment(call, requiredQuery(call, 'environment'));
}

export const discovery: Service = {
  name: 'discovery',
  host: 'cloud',
  error: cloudError,
  routes: {
    'GET /org/v2/organizations': (call) =>
      page(call, {
        apiVersion: 'org/v2',
        kind: 'Organization',
        items: [call.org],
        render: ({ id, crn, name }) => ({
          id,
          metadata: objectMetadata(call, `${call.path}/${id}`, crn),
          display_name: name,
        }),
      }),
    'GET /org/v2/environments': (call) =>
      page(call, {
        apiVersion: 'org/v2',
        kind: 'Environment',
        items: call.org.environments.filter(({ crn }) => call.caller.sees(crn)),
        render: (environment) => renderEnvironment(call, environment),
      }),
    'GET /org/v2/environments/{id}': (call) => {
      const environment = visibleEnvironment(call, call.param('id'));
      return json({ api_version: 'org/v2', kind: 'Environment', ...renderEnvironment(call, environment) });
    },
    'GET /cmk/v2/clusters': (call) =>
      page(call, {
        apiVersion: 'cmk/v2',
        kind: 'Cluster',
        items: queriedEnvironment(call).clusters.filter(({ crn }) => call.caller.sees(crn)),
        render: (cluster) => renderCluster(call, cluster),
      }),
    'GET /cmk/v2/clusters/{id}': (call) => {
      const cluster = visibleCluster(call, requiredQuery(call, 'environment'), call.param('id'));
      return json({ api_version: 'cmk/v2', kind: 'Cluster', ...renderCluster(call, cluster) });
    },
    'GET /srcm/v3/clusters': (call) => {
      const environment = queriedEnvironment(call);
      return page(call, {
        apiVersion: 'srcm/v3',
        kind: 'Cluster',
        items: environment.registry ? [environment.registry] : [],
        render: (registry) => renderRegistry(call, environment, registry),
      });
    },
    'GET /fcpm/v2/compute-pools': (call) => {
      const region = call.query.get('spec.region');
      const roles = [...ENVIRONMENT_ADMINS, 'FlinkAdmin', 'FlinkDeveloper', 'Operator', 'MetricsViewer'];
      const pools = queriedEnvironment(call).pools.filter(({ crn }) => call.caller.has(roles, crn));
      return page(call, {
        apiVersion: 'fcpm/v2',
        kind: 'ComputePool',
        items: pools.filter((pool) => !region || pool.region === region),
        render: (pool) => renderPool(call, pool),
      });
    },
    'GET /endpoint/v1/endpoints': listEndpoints,
    'GET /iam/v2/service-accounts': listAccounts,
    'GET /iam/v2/api-keys': listKeys,
    'GET /iam/v2/api-keys/{id}': (call) => {
      const key = visibleKeys(call).find(({ id }) => id === call.param('id'));
      if (!key) throw forbidden(call);
      return json({ api_version: 'iam/v2', kind: 'ApiKey', ...renderKey(call, key) });
    },
  },
};

/** It shares the Cloud API's host, and takes no Cloud key. */
export const tableflow: Service = {
  ...discovery,
  name: 'tableflow',
  routes: { 'GET /tableflow/v1/tableflow-topics': listTableflowTopics },
};
