import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCsv, scratchFolder } from '../../../test/support/cli.ts';
import { inRun } from '../../../test/support/run.ts';
import { sandboxFor } from '../../../test/support/sandbox-client.ts';
import { everyClusterEnv, without } from '../../../test/support/simulated.ts';
import { UsageError } from '../../model/errors.ts';
import { DAY_MS, HOUR_MS } from '../../model/time.ts';
import { burst, during, Organisation } from '../../sandbox/index.ts';
import { deleteStatements } from '../changes/index.ts';
import { findIdleStatements } from './index.ts';

async function estate() {
  const org = new Organisation({ now: Date.parse('2027-03-10T12:00:00Z') });
  const [pool, sandbox] = [org.addPool(), await sandboxFor(org)];
  async function audit(more: Record<string, string> = {}, env = sandbox.env(undefined, 'minimum')) {
    const file = join(scratchFolder(), 'out.csv');
    const report = await inRun(
      { env: { ...env, ...more, OUTPUT_FILE: file }, now: () => org.clock.now() },
      findIdleStatements,
    );
    const rows = readCsv(file);
    return {
      ...report,
      rows,
      classes: Object.fromEntries(
        rows.map((row) => [row.statement_name, `${row.classification} ${row.idle_candidate}`]),
      ),
    };
  }
  return { org, pool, sandbox, audit };
}

test('each statement gets its class, and only finished ones are STOPPED', async () => {
  const { pool, audit } = await estate();
  pool.addStatement('idle');
  pool.addStatement('stuck', { pendingRecords: 40 });
  pool.addStatement('filter', { recordsIn: 100 });
  pool.addStatement('active', { recordsIn: 100, recordsOut: 100 });
  pool.addStatement('generator', { recordsOut: 100 });
  pool.addStatement('degraded-busy', { phase: 'DEGRADED', recordsIn: 9, recordsOut: 9 });
  pool.addStatement('degraded-idle', { phase: 'DEGRADED' });
  pool.addStatement('young', { ageDays: 0.5 });
  for (const phase of ['PENDING', 'FAILING', 'NEW_PHASE', 'COMPLETED', 'FAILED', 'STOPPED'])
    pool.addStatement(phase, { phase });
  const running = {
    idle: 'IDLE True',
    stuck: 'STUCK True',
    filter: 'SINK_ONLY False',
    active: 'ACTIVE False',
    generator: 'ACTIVE False',
    'degraded-busy': 'ACTIVE False',
    'degraded-idle': 'IDLE True',
    young: 'UNKNOWN False',
    PENDING: 'UNKNOWN False',
    FAILING: 'UNKNOWN False',
    NEW_PHASE: 'UNKNOWN False',
  };
  const { classes, gaps } = await audit();
  expect([classes, gaps]).toEqual([running, []]);
  const stopped = 'STOPPED False';
  expect((await audit({ INCLUDE_STOPPED: 'true' })).classes).toEqual({
    ...running,
    COMPLETED: stopped,
    FAILED: stopped,
    STOPPED: stopped,
  });
});

test("the original's columns come first, with the window's figures", async () => {
  const { pool, audit } = await estate();
  pool.addStatement('s', { sql: 'SELECT 1', recordsIn: 2400, recordsOut: 48, pendingRecords: 7, cfus: 2, ageDays: 9 });
  // The last 3 minutes of the day have not reached the Metrics API yet.
  expect(Object.entries((await audit()).rows[0]).slice(0, 12)).toEqual([
    ['statement_name', 's'],
    ['compute_pool_id', pool.id],
    ['phase', 'RUNNING'],
    ['classification', 'ACTIVE'],
    ['records_in', '2395'],
    ['records_out', '48'],
    ['pending_records', '7'],
    ['cfu_minutes_consumed', '2874'],
    ['max_cfus', '2'],
    ['sql_preview', 'SELECT 1'],
    ['created_at', '2027-03-01T12:00:00Z'],
    ['idle_candidate', 'False'],
  ]);
});

test('the window and the threshold are settings, and the window is what the service keeps', async () => {
  const { org, pool, audit } = await estate();
  pool.addStatement('s', { recordsIn: burst(5, org.clock.now() - 30 * HOUR_MS) });
  expect((await audit()).classes.s).toBe('IDLE False');
  expect((await audit({ OBSERVATION_HOURS: '48' })).classes.s).toBe('SINK_ONLY False');
  const long = await audit({ OBSERVATION_HOURS: '720', IDLE_RECORDS_THRESHOLD: '5' });
  expect(long.findings).toMatchObject([{ classification: 'IDLE', verdict: 'quiet', windowHours: 167 }]);
});

test('a statement that works from Monday to Friday is held on Sunday, and is not deleted', async () => {
  const { org, pool, sandbox, audit } = await estate();
  pool.addStatement('weekdays', { recordsIn: during(5000, { until: Date.parse('2027-03-12T18:00:00Z') }) });
  org.clock.advance(4 * DAY_MS);
  const { rows, file } = await audit();
  expect(rows).toMatchObject([{ classification: 'IDLE', verdict: 'held', idle_candidate: 'False' }]);
  const remove = (more: object) => {
    const flags = { '--yes': 'true', '--include-quiet': 'true', '--discard-data': 'true', ...more };
    return inRun({ env: sandbox.env(), flags, now: () => org.clock.now() }, deleteStatements);
  };
  expect((await remove({ '--input-file': file })).items).toEqual([]);
  for (const choice of [{ '--statements': 'weekdays' }, { '--input-file': file, '--classification': 'IDLE' }])
    expect((await remove(choice)).items).toMatchObject([{ status: 'refused' }]);
  expect(sandbox.writes()).toEqual([]);
});

test.each([
  [5, 'unused'],
  [10, 'quiet'],
])('scans every %i days leave a dead statement %s, and a stuck one a quiet fault', async (days, dead) => {
  const { org, pool, audit } = await estate();
  pool.addStatement('dead');
  pool.addStatement('monthly', { recordsOut: burst(10, org.clock.now() + 18 * DAY_MS) });
  pool.addStatement('stuck', { pendingRecords: 3_200_000 });
  const home = { TOPICWISE_HOME: scratchFolder() };
  for (let day = 0; day < 50; day += days, org.clock.advance(days * DAY_MS)) await audit(home);
  const { findings, classes } = await audit(home);
  expect(Object.fromEntries(findings.map(({ name, verdict, fault }) => [name, [verdict, fault]]))).toEqual({
    dead: [dead, undefined],
    monthly: ['held', undefined],
    stuck: ['quiet', true],
  });
  expect(classes.stuck).toBe('STUCK True');
});

test('a statement that is proven unused needs no --include-quiet, even once it has been stopped', async () => {
  const org = new Organisation();
  org.addPool().addStatement('dead', { ageDays: 200 });
  const sandbox = await sandboxFor(org, { metricsRetentionDays: 60 });
  const env = { ...sandbox.env(), METRICS_RETENTION_DAYS: '60', TOPICWISE_HOME: scratchFolder() };
  for (const flag of ['--stop-only', '--discard-data']) {
    const flags = { '--statements': 'dead', '--yes': 'true', [flag]: 'true' };
    expect((await inRun({ env, flags }, deleteStatements)).items).toMatchObject([{ status: 'done' }]);
  }
});

test('a pool with no metrics has nothing idle, and spoils no other pool', async () => {
  const { org, pool, audit } = await estate();
  pool.addStatement('seen');
  org.addPool({ hasMetrics: false }).addStatement('blind');
  const { classes, rows, gaps } = await audit();
  expect(classes).toEqual({ seen: 'IDLE True', blind: 'UNKNOWN False' });
  expect(rows.find((row) => row.statement_name === 'blind')?.records_in).toBe('');
  expect(gaps).toMatchObject([{ clusterId: 'lfcp-2', required: true }]);
  expect((await audit({ CONFLUENT_FLINK_COMPUTE_POOL_ID: pool.id })).classes).toEqual({ seen: 'IDLE True' });
  await expect(audit({ CONFLUENT_FLINK_COMPUTE_POOL_ID: 'lfcp-typo' })).rejects.toThrow('no compute pool lfcp-typo');
});

test('every page of every configured region is listed, and a region with no key is named', async () => {
  const { org, pool, sandbox, audit } = await estate();
  for (let index = 0; index < 230; index++) pool.addStatement(`s${index}`);
  org.addPool({ region: 'eu-west-1' }).addStatement('far');
  for (const region of ['us-east-1', 'eu-west-1']) org.addCluster({ region });
  const oneRegion = await audit();
  expect([oneRegion.rows.length, oneRegion.gaps]).toMatchObject([
    230,
    [{ required: false, detail: expect.stringContaining('aws.eu-west-1') }],
  ]);
  const both = await audit({}, everyClusterEnv(sandbox));
  expect([both.rows.length, both.classes.far, both.gaps]).toEqual([231, 'IDLE True', []]);
});

test('a secret in the SQL reaches no file or finding, even where the preview cuts it', async () => {
  const { pool, audit } = await estate();
  const url = "'url' = 'https://ann:hunter2hunter2@host'";
  pool.addStatement('s', {
    sql: `CREATE TABLE t WITH ('api-key' = 'sk-live-1', ${' '.repeat(125)}${url}) AS SELECT 1`,
  });
  const { findings, file } = await audit();
  expect(findings[0].resumable).toBe(true);
  expect(JSON.stringify(findings) + readFileSync(file, 'utf8')).not.toMatch(/hunt|sk-live/);
});

test('missing settings are a usage error, and a wrong key is a failure', async () => {
  const { sandbox, audit } = await estate();
  await expect(audit({}, without(sandbox.env(), /FLINK_API/))).rejects.toThrow(UsageError);
  await expect(audit({}, without(sandbox.env(), /ENVIRONMENT/))).rejects.toThrow('no environment');
  await expect(audit({ CONFLUENT_FLINK_REGION: 'evil.example.com/' })).rejects.toThrow(UsageError);
  await expect(audit({ CONFLUENT_FLINK_API_SECRET: 'wrong-secret' })).rejects.toThrow('did not accept the credentials');
});
