import { SettingGroup } from './setting.ts';
import { boolean, byteSize, choice, integer, path, several, text, url } from './types.ts';

export const registrySettings = new SettingGroup('Schema Registry', {
  url: {
    env: 'CONFLUENT_SCHEMA_REGISTRY_URL',
    yaml: 'registry.url',
    type: url,
    ofOneCluster: true,
    help: "The registry's base URL.",
  },
  key: {
    env: 'CONFLUENT_SCHEMA_REGISTRY_API_KEY',
    yaml: 'registry.api_key',
    type: text(),
    ofOneCluster: true,
    help: "The registry's API key, or a user name.",
  },
  secret: {
    env: 'CONFLUENT_SCHEMA_REGISTRY_API_SECRET',
    yaml: 'registry.api_secret',
    type: text(),
    secret: true,
    ofOneCluster: true,
    help: 'Its secret.',
  },
  readsPerSecond: {
    env: 'SCHEMA_REGISTRY_RATE',
    yaml: 'registry.rate',
    type: integer({ min: 1 }),
    default: 25,
    help: 'The most reads a second. Writes get a third of it. Confluent Cloud allows 75 and 25, which live applications share.',
  },
});

/** What decides whether a version is unused. The audits and the recheck before a deletion share it. */
export const schemaEvidenceSettings = new SettingGroup('Schema evidence', {
  deletedTopicsFiles: {
    flag: '--deleted-topics-file',
    type: several(path),
    help: 'Topics that are deleted or confirmed for deletion: a list, or the CSV of `topics orphaned`.',
  },
  onlyCluster: {
    flag: '--only-cluster',
    yaml: 'schemas.only_cluster',
    type: boolean,
    default: false,
    help: 'Vouch that no cluster uses the registry but the one, or those, that you configured.',
  },
  verifyRecords: {
    flag: '--verify-records',
    type: boolean,
    default: false,
    help: 'Read all records of every topic for schema ids, and not only the newest. --permanent implies it.',
  },
  verifyMaxBytes: {
    flag: '--verify-max-bytes',
    env: 'VERIFY_MAX_BYTES',
    yaml: 'schemas.verify_max_bytes',
    type: byteSize,
    default: 256 * 2 ** 20,
    defaultText: '256MiB',
    help: 'The most to read of a topic that is likely to hold an id. Any other gets a sixteenth of it.',
  },
});

export const schemaQuotaSettings = new SettingGroup('Schema quota', {
  includeEstimate: {
    env: 'INCLUDE_QUOTA_ESTIMATE',
    yaml: 'schemas.quota_estimate',
    type: boolean,
    default: false,
    help: "Set the candidates against the governance package's free schemas.",
  },
  freeSchemas: {
    env: 'SCHEMA_QUOTA',
    yaml: 'schemas.quota',
    type: integer(),
    defaultText: '100 on Essentials, 20000 on Advanced',
    help: 'How many schemas the package includes.',
  },
});

export const schemaAuditSettings = new SettingGroup('Schema audit', {
  action: {
    flag: '--action',
    type: choice('detect', 'delete'),
    default: 'detect',
    help: 'Find candidates, or run `schemas delete` on --input-file.',
  },
  all: { flag: '--all', type: boolean, default: false, help: 'Judge every subject, as is done without --subject.' },
  subjects: { flag: '--subject', type: several(text('name')), help: 'Judge these subjects only.' },
  nowMs: {
    env: 'NOW_EPOCH_MS',
    type: integer({ max: 8.64e15 }),
    defaultText: 'the current time',
    help: 'The time from which ages are counted, in milliseconds since 1970.',
  },
});

export const schemaOutputSettings = new SettingGroup('Schema audit output', {
  file: {
    flag: '--out',
    env: 'OUTPUT_FILE',
    type: path,
    defaultText: 'a name that holds the time',
    help: 'The CSV to write.',
  },
  logFile: {
    env: 'LOG_FILE',
    type: path,
    defaultText: 'a name that holds the time, for `schemas aged` and `schemas overlaps`',
    help: 'A file that gets a copy of the log.',
  },
});
