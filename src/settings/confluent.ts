import { UsageError } from '../model/errors.ts';
import type { HttpCredentials } from '../model/http-access.ts';
import { type Setting, SettingGroup } from './setting.ts';
import type { Settings } from './settings.ts';
import { text, url } from './types.ts';

export const cloudSettings = new SettingGroup('Confluent Cloud', {
  key: { env: 'CONFLUENT_CLOUD_API_KEY', yaml: 'cloud.api_key', type: text(), help: 'The Cloud API key.' },
  secret: {
    env: 'CONFLUENT_CLOUD_API_SECRET',
    yaml: 'cloud.api_secret',
    type: text(),
    secret: true,
    help: 'Its secret.',
  },
  organisationId: {
    env: 'CONFLUENT_ORG_ID',
    yaml: 'cloud.organization_id',
    type: text('id'),
    defaultText: 'looked up',
    help: 'The organisation.',
  },
  url: {
    env: 'CONFLUENT_CLOUD_URL',
    yaml: 'cloud.url',
    type: url,
    default: 'https://api.confluent.cloud',
    help: 'The base URL of the Cloud API.',
  },
  metricsUrl: {
    env: 'CONFLUENT_METRICS_URL',
    yaml: 'cloud.metrics_url',
    type: url,
    default: 'https://api.telemetry.confluent.cloud',
    help: 'The base URL of the Metrics API.',
  },
});

export const clusterSettings = new SettingGroup('Cluster', {
  id: {
    env: 'CONFLUENT_CLUSTER_ID',
    yaml: 'id',
    type: text('id'),
    ofOneCluster: true,
    help: 'The cluster id, such as lkc-abc123.',
  },
  name: { yaml: 'name', type: text(), defaultText: 'its id', help: 'The name shown for the cluster.' },
  environmentId: {
    env: 'CONFLUENT_ENVIRONMENT_ID',
    yaml: 'environment_id',
    type: text('id'),
    ofOneCluster: true,
    defaultText: 'looked up',
    help: 'The environment, such as env-abc123.',
  },
  environmentName: {
    yaml: 'environment_name',
    type: text(),
    defaultText: 'its id',
    help: 'The name shown for the environment.',
  },
  restUrl: {
    env: 'CONFLUENT_REST_ENDPOINT',
    yaml: 'rest_endpoint',
    type: url,
    ofOneCluster: true,
    help: "The cluster's Kafka REST endpoint.",
  },
  key: { env: 'CONFLUENT_API_KEY', yaml: 'api_key', type: text(), ofOneCluster: true, help: "The cluster's API key." },
  secret: {
    env: 'CONFLUENT_API_SECRET',
    yaml: 'api_secret',
    type: text(),
    secret: true,
    ofOneCluster: true,
    help: 'Its secret.',
  },
});

export interface KeySettings {
  fields: { key: Setting<string>; secret: Setting<string> };
}

/** What the user sets to give this key: `LKC_1_API_KEY and LKC_1_API_SECRET`, where the settings file names those. */
export function keyNames(settings: Settings, { fields }: KeySettings): string {
  return `${settings.nameOf(fields.key)} and ${settings.nameOf(fields.secret)}`;
}

/** Both halves or neither. `prefix` names the variables, as in `CONFLUENT_CLOUD_API`. */
export function keyPair(
  { key, secret }: { key: string | undefined; secret: string | undefined },
  prefix: string,
): Extract<HttpCredentials, { key: string }> | undefined {
  if (key !== undefined && secret !== undefined) return { key, secret };
  if (key === undefined && secret === undefined) return undefined;
  const [given, missing] = key === undefined ? ['SECRET', 'KEY'] : ['KEY', 'SECRET'];
  throw new UsageError(
    `${prefix}_${given} is set, but ${prefix}_${missing} is not.`,
    'Set both, in the environment or in topicwise.yaml.',
  );
}
