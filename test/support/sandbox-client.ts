import { onTestFinished } from 'vitest';
import {
  type Organisation,
  type Roles,
  type Sandbox,
  type SandboxOptions,
  startSandbox,
} from '../../src/sandbox/index.ts';

/** A sandbox that closes when the current test ends. */
export async function sandboxFor(org: Organisation, options?: SandboxOptions): Promise<Sandbox> {
  const sandbox = await startSandbox(org, options);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

/** Bare HTTP calls to each simulated service, with none of Topicwise's own clients in between. */
export function bareClients(sandbox: Sandbox, roles: Roles = 'admin', clusterId?: string) {
  const env = sandbox.env(clusterId, roles);
  const client =
    (base: string | undefined, keyPrefix: string) =>
    /** `request` is a path, with a method before it unless that is GET. */
    async (request: string, body?: unknown, headers: Record<string, string> = {}) => {
      const [, method = 'GET', path] = /^(?:([A-Z]+) )?(.*)$/.exec(request) ?? [];
      const authorization = `Basic ${btoa(`${env[`${keyPrefix}_API_KEY`]}:${env[`${keyPrefix}_API_SECRET`]}`)}`;
      const response = await fetch(`${base}${path}`, {
        method,
        headers: { authorization, 'content-type': 'application/json', ...headers },
        body: body === undefined ? undefined : JSON.stringify(body),
      });
      const text = await response.text();
      const isJson = response.headers.get('content-type')?.includes('json');
      return { status: response.status, headers: response.headers, text, body: isJson ? JSON.parse(text) : undefined };
    };
  const { CONFLUENT_ORG_ID: org, CONFLUENT_ENVIRONMENT_ID: environment, CONFLUENT_CLUSTER_ID: cluster } = env;
  const connectors = `/connect/v1/environments/${environment}/clusters/${cluster}/connectors`;
  const statements = `/sql/v1/organizations/${org}/environments/${environment}/statements`;
  return {
    cloud: client(env.CONFLUENT_CLOUD_URL, 'CONFLUENT_CLOUD'),
    tableflow: client(`${env.CONFLUENT_CLOUD_URL}/tableflow/v1`, 'CONFLUENT_TABLEFLOW'),
    connect: client(env.CONFLUENT_CLOUD_URL + connectors, 'CONFLUENT_CLOUD'),
    metrics: client(`${env.CONFLUENT_METRICS_URL}/v2/metrics/cloud`, 'CONFLUENT_CLOUD'),
    kafka: client(`${env.CONFLUENT_REST_ENDPOINT}/kafka/v3/clusters/${cluster}`, 'CONFLUENT'),
    registry: client(env.CONFLUENT_SCHEMA_REGISTRY_URL, 'CONFLUENT_SCHEMA_REGISTRY'),
    catalog: client(`${env.CONFLUENT_SCHEMA_REGISTRY_URL}/catalog/v1`, 'CONFLUENT_SCHEMA_REGISTRY'),
    flink: client(env.CONFLUENT_FLINK_URL + statements, 'CONFLUENT_FLINK'),
  };
}
