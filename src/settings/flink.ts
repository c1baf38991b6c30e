import { SettingGroup } from './setting.ts';
import { boolean, choice, commaList, decimal, integer, path, scalar, text, url } from './types.ts';

/** It becomes part of a host name that is sent the key. */
const region = scalar('region', 'a region such as us-east-1', (value) =>
  /^[a-z\d-]+$/i.test(value) ? value.toLowerCase() : undefined,
);

export const flinkSettings = new SettingGroup('Flink', {
  key: {
    env: 'CONFLUENT_FLINK_API_KEY',
    yaml: 'flink.api_key',
    type: text(),
    ofOneCluster: true,
    help: 'A Flink API key for the environment and region.',
  },
  secret: {
    env: 'CONFLUENT_FLINK_API_SECRET',
    yaml: 'flink.api_secret',
    type: text(),
    secret: true,
    ofOneCluster: true,
    help: 'Its secret.',
  },
  regions: {
    env: 'CONFLUENT_FLINK_REGION',
    yaml: 'flink.region',
    type: commaList(region),
    ofOneCluster: true,
    defaultText: "the cluster's, else those of the environment's pools",
    help: 'The region, or several that the key is valid in.',
  },
  cloud: {
    env: 'CONFLUENT_FLINK_CLOUD',
    yaml: 'flink.cloud',
    type: choice('aws', 'gcp', 'azure'),
    ofOneCluster: true,
    defaultText: 'looked up',
    help: 'The cloud provider.',
  },
  url: {
    env: 'CONFLUENT_FLINK_URL',
    yaml: 'flink.url',
    type: url,
    defaultText: 'https://flink.REGION.CLOUD.confluent.cloud',
    help: 'The base URL of the Flink SQL API, for private networking.',
  },
});

export const statementRuleSettings = new SettingGroup('Idle statements', {
  observationHours: {
    env: 'OBSERVATION_HOURS',
    yaml: 'flink.observation_hours',
    type: decimal({ min: 1 }),
    default: 24,
    help: 'Hours of metrics to judge. The Metrics API keeps 168.',
  },
  recordsThreshold: {
    env: 'IDLE_RECORDS_THRESHOLD',
    yaml: 'flink.idle_records_threshold',
    type: integer(),
    default: 0,
    help: 'A statement that read and wrote at most this many records is idle.',
  },
});

export const statementListSettings = new SettingGroup('Statements to list', {
  poolId: {
    env: 'CONFLUENT_FLINK_COMPUTE_POOL_ID',
    type: text('id'),
    defaultText: 'all pools',
    help: 'List this compute pool only.',
  },
  includeStopped: {
    env: 'INCLUDE_STOPPED',
    yaml: 'flink.include_stopped',
    type: boolean,
    default: false,
    help: 'List completed, failed and stopped statements too.',
  },
});

export const statementOutputSettings = new SettingGroup('Idle statement output', {
  file: {
    flag: '--out',
    env: 'OUTPUT_FILE',
    type: path,
    defaultText: 'idle_flink_statements_ENVIRONMENT_TIME.csv',
    help: 'The CSV to write.',
  },
});
