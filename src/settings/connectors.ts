import { SettingGroup } from './setting.ts';
import { boolean, integer, path, text, url } from './types.ts';

export const connectSettings = new SettingGroup('Self-managed Kafka Connect', {
  url: {
    flag: '--connect-url',
    env: 'CONNECT_URL',
    yaml: 'connect.url',
    type: url,
    ofOneCluster: true,
    help: 'The REST address of any worker.',
  },
  key: {
    env: 'CONNECT_API_KEY',
    yaml: 'connect.api_key',
    type: text(),
    ofOneCluster: true,
    help: 'The user name, where the workers ask for one.',
  },
  secret: {
    env: 'CONNECT_API_SECRET',
    yaml: 'connect.api_secret',
    type: text(),
    secret: true,
    ofOneCluster: true,
    help: 'Its password.',
  },
});

export const connectorRuleSettings = new SettingGroup('Idle connectors', {
  thresholdRuns: {
    env: 'IDLE_THRESHOLD_RUNS',
    yaml: 'connectors.idle_threshold_runs',
    type: integer({ min: 1 }),
    default: 1,
    help: 'How many runs in a row must find a connector idle.',
  },
});

export const idleConnectorFileSettings = new SettingGroup('Idle connector files', {
  file: { flag: '--out', env: 'OUTPUT_FILE', type: path, default: 'idle_connectors.csv', help: 'The CSV to write.' },
  stateFile: {
    env: 'STATE_FILE',
    type: path,
    default: 'connector_offsets_state.json',
    help: 'What one run remembers for the next.',
  },
});

export const connectorDumpSettings = new SettingGroup('Connector dump', {
  folder: { flag: '--out', env: 'OUTPUT_DIR', type: path, default: 'connector_configs', help: 'The folder to write.' },
  includeSensitive: {
    env: 'INCLUDE_SENSITIVE',
    type: boolean,
    default: false,
    help: 'Redact nothing. Confluent masks some values itself, whatever this says.',
  },
});
