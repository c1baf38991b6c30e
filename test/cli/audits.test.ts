import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Organisation, OWN_ACCOUNT, type Sandbox, startSandbox } from '../../src/sandbox/index.ts';
import { readCsv, topicwise } from '../support/cli.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { without } from '../support/simulated.ts';

let sandbox: Sandbox;

beforeAll(async () => {
  const org = new Organisation();
  const cluster = org.addCluster();
  cluster.addTopic('orders');
  // A superseded version is judged by its topic's retention, which DeveloperRead may not show.
  cluster.acls.add({ principal: `User:${OWN_ACCOUNT}`, resourceName: '*', operation: 'DESCRIBE_CONFIGS' });
  const config = { topics: 'orders', 'connection.url': 'jdbc:postgresql://db/shop?password=hunter2' };
  cluster.addConnector('jdbc', { config });
  cluster.addConnector('broken', { config, state: 'FAILED', trace: `Cannot reach ${config['connection.url']}` });
  org.addRegistry().addSubject('orders-value', [300, 200]);
  org.addRegistry().addSubject('gone-value');
  org
    .addPool()
    .addStatement('still', { sql: "INSERT INTO t /*+ OPTIONS('password' = 'hunter2') */ SELECT * FROM orders" });
  sandbox = await startSandbox(org);
});

afterAll(() => sandbox.close());

const SUBJECT_COLUMNS = 'subject,context,topic_name,subject_kind,version,latest_version,is_latest_version';

test.each([
  {
    line: 'schemas unused --action detect --all',
    files: [/^unused_schemas_lkc-1_\d{8}_\d{6}\.csv$/],
    header: `${SUBJECT_COLUMNS},topic_marked_deleted,topic_exists,schema_id,schema_type,referenced_by_count,delete_candidate,candidate_reason,`,
    says: '2 delete candidates',
  },
  {
    line: 'schemas aged --action detect --subject orders-value --subject gone-value',
    files: [/^find_unused_schema_versions_lkc-1_\d{8}_\d{6}\.log$/, /^unused_schema_versions_lkc-1_\d{8}_\d{6}\.csv$/],
    header: `${SUBJECT_COLUMNS},schema_id,schema_type,schema_deleted,registration_ts_ms,registration_age_days,topic_retention_ms,delete_candidate,candidate_reason,`,
    says: '3 schema versions: 1 delete candidate',
  },
  {
    line: 'schemas overlaps',
    files: [/^find_overlapping_schema_ids_\d{8}_\d{6}\.log$/, /^overlapping_schema_ids_\d{8}_\d{6}\.csv$/],
    header:
      'schema_id,subject,context,version,subject_kind,schema_type,schema_deleted,content_matches_other_references,schema_preview,',
    says: '0 shared ids',
  },
  {
    line: 'connectors idle',
    files: [/^connector_offsets_state\.json$/, /^idle_connectors\.csv$/],
    header: 'connector_name,classification,reason,',
    says: '1 IDLE, 1 FAILED',
  },
  {
    line: 'flink idle',
    files: [/^idle_flink_statements_env-1_\d{8}_\d{6}\.csv$/],
    header: 'statement_name,',
    says: '1 IDLE',
  },
])("$line keeps the original's files and columns, with the least roles", async ({ line, files, header, says }) => {
  const { code, stdout, cwd } = await topicwise(line.split(' '), { env: sandbox.env(undefined, 'minimum') });
  const written = readdirSync(cwd).filter((name) => name !== '.topicwise');
  expect([code, stdout]).toEqual([0, expect.stringContaining(says)]);
  expect(written.sort()).toEqual(files.map((name) => expect.stringMatching(name)));
  expect(readFileSync(join(cwd, written.at(-1) ?? ''), 'utf8').slice(0, header.length)).toBe(header);
});

test('connectors dump says that Confluent masks values itself', async () => {
  const { code, stdout } = await topicwise(['connectors', 'dump'], {
    env: { ...sandbox.env(), INCLUDE_SENSITIVE: 'true' },
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining('Confluent masks some values itself')]);
});

test('a scan prices all three kinds, writes nothing to any service, and lets no secret into a file, log or page', async () => {
  const { code, stdout, stderr, cwd } = await topicwise(['scan', '--json', '--log-level', 'debug'], {
    env: sandbox.env(),
  });
  expect([code, sandbox.writes()]).toEqual([0, []]);
  const idle = (file: string) => readCsv(cwd, 'topicwise-report', file).filter(({ verdict }) => verdict === 'quiet');
  expect(idle('unused_schemas.csv')).toHaveLength(2);
  for (const file of ['idle_connectors.csv', 'idle_flink_statements.csv'])
    expect(Number(idle(file)[0].monthly_saving_usd)).toBeGreaterThan(0);

  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const contents = files.map(({ parentPath, name }) => {
    const bytes = readFileSync(join(parentPath, name));
    return name.endsWith('.gz') ? gunzipSync(bytes) : bytes;
  });
  expect([stdout, stderr, ...contents].join()).not.toContain('hunter2');
});

test.each([
  ['schemas unused', /SCHEMA_REGISTRY/, {}, 2, 'CONFLUENT_SCHEMA_REGISTRY_URL'],
  [
    'schemas overlaps --out out.csv',
    /^$/,
    { CONFLUENT_SCHEMA_REGISTRY_API_SECRET: 'not-the-secret' },
    1,
    'did not accept the credentials',
  ],
  ['schemas unused --input-file list.csv', /^$/, {}, 2, 'Add --action delete'],
  ['schemas aged --action delete --input-file list.csv --subject a', /^$/, {}, 2, 'does not narrow'],
  ['connectors idle', /^$/, { CONFLUENT_CLUSTER_ID: 'lkc-typo' }, 1, 'Check the ids'],
  ['flink idle --out /dev/null/out.csv', /^$/, {}, 2, 'Cannot write'],
])('%s fails clearly and writes no list', async (line, unset, more, expectedCode, says) => {
  const { code, stderr, cwd } = await topicwise(line.split(' '), {
    env: { ...without(sandbox.env(), unset), ...more },
  });
  expect([code, stderr]).toEqual([expectedCode, expect.stringContaining(says)]);
  expect(readdirSync(cwd).filter((name) => name.endsWith('.csv'))).toEqual([]);
});

test.each([
  ['unused', ['gone-value:1', 'orders-value:1']],
  ['aged', ['orders-value:1']],
])('schemas %s --action delete soft-deletes the candidates of its own list', async (audit, expected) => {
  const org = new Organisation();
  org.addCluster().addTopic('orders');
  const registry = org.addRegistry();
  registry.addSubject('orders-value', [300, 200, 1]);
  registry.addSubject('gone-value');
  const env = (await sandboxFor(org)).env();
  const { cwd } = await topicwise(['schemas', audit, '--out', 'list.csv'], { env });
  const { code } = await topicwise(['schemas', audit, '--action', 'delete', '--input-file', 'list.csv', '--yes'], {
    env,
    cwd,
  });
  const deleted = registry.versions().filter((version) => version.deleted);
  expect([code, deleted.map(({ subject, version }) => `${subject}:${version}`)]).toEqual([0, expected]);
});

test('an idle holder is shown with the silent topic that it keeps', async () => {
  const org = new Organisation();
  const cluster = org.addCluster();
  cluster.addTopic('old');
  cluster.addConnector('old-sink', { config: { topics: 'old' } });
  const { stdout } = await topicwise(['topics', 'orphaned'], { env: (await sandboxFor(org)).env() });
  expect(stdout).toContain('connector old-sink, then topic old');
});
