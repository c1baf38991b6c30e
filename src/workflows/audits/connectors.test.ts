import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../test/support/cli.ts';
import { inRun } from '../../../test/support/run.ts';
import { sandboxFor } from '../../../test/support/sandbox-client.ts';
import { everyClusterEnv } from '../../../test/support/simulated.ts';
import { DAY_MS } from '../../model/time.ts';
import { burst, Organisation, type Sandbox } from '../../sandbox/index.ts';
import { finishAudit } from '../audit.ts';
import { pauseConnectors } from '../changes/index.ts';
import { auditConnectors, dumpConnectors, findIdleConnectors } from './index.ts';

async function estate() {
  const org = new Organisation();
  return { org, cluster: org.addCluster({ name: 'main' }), sandbox: await sandboxFor(org) };
}

function withoutMetrics(sandbox: Sandbox) {
  sandbox.faults.add({ service: 'metrics', fault: 'forbidden' });
  return sandbox.env();
}

/** A cron job: each call is one more run on the same state file. */
function job(sandbox: Sandbox, env: Record<string, string>) {
  const folder = scratchFolder();
  const files = { OUTPUT_FILE: join(folder, 'out.csv'), STATE_FILE: join(folder, 'state.json') };
  const run = async (more = {}) => {
    const report = await inRun(
      { env: { ...files, ...env, ...more }, now: () => sandbox.clock.now() },
      findIdleConnectors,
    );
    return {
      ...report,
      classes: Object.fromEntries(report.findings.map((one) => [one.name, `${one.classification} ${one.verdict}`])),
    };
  };
  return Object.assign(run, { folder, ...files });
}

describe('connectors idle', () => {
  test('metrics settle the first run, with the least role and for classes with no offsets', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('busy', { records: 1000 });
    cluster.addConnector('quiet');
    cluster.addConnector('datagen', { type: 'source', records: 50, offsets: 'unsupported' });
    cluster.addConnector('old-datagen', { type: 'source', offsets: 'unsupported' });
    cluster.addConnector('broken', { state: 'FAILED', trace: 'login hunter2 refused' });
    cluster.addConnector('tasks-dead', { tasks: ['FAILED', 'FAILED'] });
    cluster.addConnector('limping', { tasks: ['RUNNING', 'FAILED'], records: 10 });
    cluster.addConnector('stalled', { tasks: ['RUNNING', 'FAILED'] });
    cluster.addConnector('paused', { state: 'PAUSED' });
    cluster.addConnector('starting', { state: 'PROVISIONING' });
    cluster.addConnector('custom', { hasMetrics: false, config: { 'confluent.connector.type': 'CUSTOM' } });
    const { classes, findings, gaps } = await job(sandbox, sandbox.env(undefined, 'minimum'))();
    expect(classes).toEqual({
      busy: 'ACTIVE in_use',
      quiet: 'IDLE quiet',
      datagen: 'ACTIVE in_use',
      'old-datagen': 'IDLE quiet',
      broken: 'FAILED unknown',
      'tasks-dead': 'FAILED unknown',
      limping: 'ACTIVE in_use',
      stalled: 'IDLE unknown',
      paused: 'IDLE quiet',
      starting: 'BASELINE unknown',
      custom: 'BASELINE unknown',
    });
    const reasonOf = (name: string) => findings.find((one) => one.name === name)?.reason;
    expect([reasonOf('limping'), reasonOf('paused')]).toEqual([
      expect.stringContaining('1 of its 2 tasks failed'),
      expect.stringContaining('paused'),
    ]);
    expect(findings.flatMap(({ name, fault }) => (fault ? name : [])).sort()).toEqual([
      'broken',
      'stalled',
      'tasks-dead',
    ]);
    expect(JSON.stringify(findings)).not.toContain('hunter2');
    expect(gaps.filter(({ required }) => required)).toEqual([]);
  });

  test('without metrics, offsets are compared whatever their order, and exactly past 2^53', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('still');
    cluster.addConnector('trickle', { type: 'source', records: 3 });
    cluster.addConnector('never-ran', { offsets: 'none' });
    cluster.addConnector('datagen', { offsets: 'unsupported' });
    const run = job(sandbox, withoutMetrics(sandbox));
    expect(new Set(Object.values((await run()).classes))).toEqual(new Set(['BASELINE unknown']));
    sandbox.clock.advance(DAY_MS);
    expect((await run()).classes).toEqual({
      still: 'IDLE quiet',
      trickle: 'ACTIVE in_use',
      'never-ran': 'NO_OFFSETS unknown',
      datagen: 'NO_OFFSETS unknown',
    });
  });

  test('moving offsets outweigh silent metrics', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('unmetered', { records: 1000, hasMetrics: false });
    const run = job(sandbox, sandbox.env());
    expect((await run()).classes).toEqual({ unmetered: 'IDLE unknown' });
    sandbox.clock.advance(DAY_MS);
    expect((await run()).classes).toEqual({ unmetered: 'ACTIVE in_use' });
  });

  test('a new connector is idle, and a candidate only after a week', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('minutes', { ageDays: 0 });
    cluster.addConnector('days', { ageDays: 3 });
    const run = job(sandbox, sandbox.env(undefined, 'minimum'));
    const { classes, gaps } = await run();
    expect(classes).toEqual({ minutes: 'IDLE unknown', days: 'IDLE held' });
    expect(gaps.filter(({ required }) => required)).toEqual([]);
    sandbox.clock.advance(4 * DAY_MS);
    expect((await run()).classes).toEqual({ minutes: 'IDLE held', days: 'IDLE quiet' });
  });

  test('offsets alone must stand for more than a moment, and say nothing of a class whose offsets never move', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('still');
    cluster.addConnector('beat', { type: 'source', config: { 'connector.class': 'MirrorHeartbeatConnector' } });
    const run = job(sandbox, withoutMetrics(sandbox));
    await run();
    expect((await run()).classes.still).toBe('IDLE unknown');
    sandbox.clock.advance(7 * DAY_MS);
    expect((await run()).classes).toEqual({ still: 'IDLE quiet', beat: 'NO_OFFSETS unknown' });

    const env = { ...sandbox.env(), DRY_RUN: 'true' };
    const flags = { '--input-file': run.OUTPUT_FILE };
    const pause = await inRun({ env, flags, now: () => sandbox.clock.now() }, pauseConnectors);
    expect(pause.items).toMatchObject([{ name: 'still', status: 'planned' }]);
  });

  test('IDLE_THRESHOLD_RUNS counts runs in a row, through a failed read, and a new connector starts again', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('c');
    const run = job(sandbox, { ...withoutMetrics(sandbox), IDLE_THRESHOLD_RUNS: '2' });
    const seen = [await run(), await run()];
    const lift = sandbox.faults.add({ path: '/offsets', fault: 'server-error' });
    seen.push(await run());
    lift();
    sandbox.clock.advance(7 * DAY_MS);
    seen.push(await run());
    cluster.addConnector('c');
    seen.push(await run());
    expect(seen.map(({ classes }) => classes.c)).toEqual([
      'BASELINE unknown',
      'ACTIVE held',
      'NO_OFFSETS unknown',
      'IDLE quiet',
      'BASELINE unknown',
    ]);
    expect(seen.map(({ gaps }) => gaps.some(({ required }) => required))).toEqual([false, false, true, false, false]);
  });

  test('an idle CDC connector warns about the source disk, and says how long it has stood', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('pg', { type: 'source', config: { 'connector.class': 'PostgresCdcSourceV2' } });
    const run = job(sandbox, sandbox.env());
    await run();
    sandbox.clock.advance(10 * DAY_MS);
    expect((await run()).findings).toMatchObject([
      {
        classification: 'IDLE',
        capturesChanges: true,
        reason: expect.stringMatching(/not moved in 10 days.*fill the source's disk/),
      },
    ]);
  });

  test('a cluster that fails keeps its marks and leaves the others intact', async () => {
    const { org, cluster, sandbox } = await estate();
    for (const one of [cluster, org.addCluster()]) one.addConnector('same-name');
    sandbox.faults.add({ service: 'metrics', fault: 'forbidden' });
    const run = job(sandbox, everyClusterEnv(sandbox));
    await run();
    const lift = sandbox.faults.add({ path: '/lkc-2/connectors', fault: 'server-error' });
    const partial = await run();
    lift();
    expect(partial.findings).toMatchObject([{ clusterId: 'lkc-1' }]);
    expect(partial.gaps).toContainEqual(expect.objectContaining({ clusterId: 'lkc-2', required: true }));
    expect((await run()).findings).toMatchObject([{ idleRuns: 2 }, { classification: 'IDLE', idleRuns: 1 }]);
  });

  test("a secret in a connector's error message is not repeated", async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('c');
    const body = { error_code: 500, message: 'No suitable driver for jdbc:x://db/shop?password=hunter2' };
    sandbox.faults.add({ path: '/offsets', fault: { status: 500, body } });
    const said = JSON.stringify(await job(sandbox, withoutMetrics(sandbox))());
    expect(said).toContain('jdbc:x://db/shop');
    expect(said).not.toContain('hunter2');
  });

  test('without the status gauge, a silent connector is a candidate, and no scans make it unused', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('c', { offsets: 'unsupported' });
    const when = ({ body }: { body?: unknown }) => JSON.stringify(body ?? '').includes('connector_status');
    sandbox.faults.add({ when, fault: { status: 400 } });
    const run = job(sandbox, sandbox.env());
    for (let scan = 0; scan < 11; scan++, sandbox.clock.advance(5 * DAY_MS))
      expect((await run()).classes).toEqual({ c: 'IDLE quiet' });
  });

  test.each(['metrics', 'offsets'])('over a cycle, %s tell a dead connector from a monthly one', async (source) => {
    const { cluster, sandbox } = await estate();
    const offsets = source === 'metrics' ? 'unsupported' : undefined;
    cluster.addConnector('dead', { ...(offsets && { offsets }) });
    cluster.addConnector('monthly', {
      records: burst(900, sandbox.clock.now() + 17 * DAY_MS),
      ...(offsets && { offsets }),
    });
    const run = job(sandbox, source === 'metrics' ? sandbox.env() : withoutMetrics(sandbox));
    const seen = [];
    for (let day = 0; day <= 50; day += 5, sandbox.clock.advance(5 * DAY_MS)) seen.push((await run()).classes);
    expect(seen[7]).toEqual({ dead: 'IDLE quiet', monthly: 'IDLE held' });
    expect(seen[10]).toEqual({ dead: 'IDLE unused', monthly: 'IDLE held' });
  });

  test.each([
    [60, 'IDLE unused', 'IDLE held'],
    [7, 'IDLE quiet', 'IDLE quiet'],
  ])(
    'a first run that asks for 60 days of metrics, and gets %i, says %s',
    async (metricsRetentionDays, dead, monthly) => {
      const org = new Organisation();
      const cluster = org.addCluster();
      cluster.addConnector('dead', { ageDays: 200 });
      cluster.addConnector('monthly', { ageDays: 200, records: burst(900, org.clock.daysAgo(20)) });
      const sandbox = await sandboxFor(org, { metricsRetentionDays });
      expect((await job(sandbox, sandbox.env())({ METRICS_RETENTION_DAYS: '60' })).classes).toEqual({ dead, monthly });
    },
  );

  test('429 is retried as often as the settings say', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('c');
    const run = job(sandbox, sandbox.env());
    const limit = () =>
      sandbox.faults.add({ service: 'connect', fault: 'rate-limited', retryAfterSeconds: 0, times: 2 });
    limit();
    await expect(run({ RATE_LIMIT_MAX_RETRIES: '1' })).rejects.toThrow('limiting our rate');
    limit();
    expect((await run({ RATE_LIMIT_MAX_RETRIES: '2' })).findings).toHaveLength(1);
  });

  test.each(['{"lkc-1": {"c": {"offsets": []}}}', '{"format": "topicwise-conn'])(
    'a state file that holds %s is kept aside',
    async (text) => {
      const { cluster, sandbox } = await estate();
      cluster.addConnector('c');
      const run = job(sandbox, withoutMetrics(sandbox));
      writeFileSync(run.STATE_FILE, text);
      expect([(await run()).classes.c, (await run()).classes.c]).toEqual(['BASELINE unknown', 'IDLE unknown']);
      const copies = readdirSync(run.folder).filter((name) => name.endsWith('.bak'));
      expect(copies.map((name) => readFileSync(join(run.folder, name), 'utf8'))).toEqual([text]);
    },
  );

  test('scans compare with the workspace', async () => {
    const { cluster, sandbox } = await estate();
    cluster.addConnector('c');
    const env = { ...withoutMetrics(sandbox), TOPICWISE_HOME: scratchFolder() };
    const scan = async () =>
      (await inRun({ env }, async (run) => finishAudit(run, await auditConnectors(run)))).findings[0].classification;
    expect([await scan(), await scan()]).toEqual(['BASELINE', 'IDLE']);
  });
});

describe('connectors dump', () => {
  const URL = 'jdbc:postgresql://db.example.com/shop?password=hunter2';
  const dump = (env: Record<string, string>) =>
    inRun({ env: { ...env, OUTPUT_DIR: join(scratchFolder(), 'dump') } }, dumpConnectors);

  test("has the original's layout, from one call, private and redacted unless asked otherwise", async () => {
    const { org, cluster, sandbox } = await estate();
    org.environment.name = 'prod';
    cluster.addConnector('jdbc', { config: { 'connection.url': URL, topics: 'orders' } });
    const { folder, connectors } = await dump(sandbox.env());
    const file = join(folder, 'prod', 'main', 'jdbc.json');
    expect(connectors).toMatchObject([{ file, redactedKeys: ['connection.url'] }]);
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
      ...cluster.connectors.get('jdbc')?.config,
      'kafka.api.key': '*'.repeat(16),
      'kafka.api.secret': '*'.repeat(16),
      'connection.url': URL.replace('hunter2', '***REDACTED***'),
    });
    expect([folder, join(folder, 'prod'), file].map((path) => statSync(path).mode & 0o777)).toEqual([
      0o700, 0o700, 0o600,
    ]);
    expect(sandbox.requests.filter(({ service }) => service === 'connect')).toHaveLength(1);
    const open = await dump({ ...sandbox.env(), INCLUDE_SENSITIVE: 'true' });
    expect(readFileSync(open.connectors[0].file, 'utf8')).toContain(URL);
  });

  test('names cannot escape the folder or collide', async () => {
    const { org, cluster, sandbox } = await estate();
    org.environment.name = '..';
    const names = ['../../up', 'a/b', 'a_b', 'Sink', 'sink', '__proto__', 'x'.repeat(300)];
    for (const one of [cluster, org.addCluster({ name: 'main' })]) for (const name of names) one.addConnector(name);
    const { folder } = await dump(everyClusterEnv(sandbox));
    const files = readdirSync(join(folder, '..'), { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('.json'),
    );
    expect(files.map((path) => path.split('/').length)).toEqual(Array(14).fill(4));
    expect(files.map((path) => JSON.parse(readFileSync(join(folder, '..', path), 'utf8')).name).sort()).toEqual(
      [...names, ...names].sort(),
    );
  });
});
