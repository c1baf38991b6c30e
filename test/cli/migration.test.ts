import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { oneCluster } from '../../src/collect/clusters.ts';
import { collectRecentUsage } from '../../src/collect/usage.ts';
import { DAY_MS, isoTime } from '../../src/model/time.ts';
import { type Sandbox, startSandbox } from '../../src/sandbox/index.ts';
import { storedAssessments, storedWavePlans } from '../../src/store/migration.ts';
import { Workspace } from '../../src/store/workspace.ts';
import { assessCluster, planMigration } from '../../src/workflows/migration/index.ts';
import { storeObservedTransactions } from '../../src/workflows/transactions/index.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';
import { clusterToMigrate } from '../support/migration.ts';
import { inRun } from '../support/run.ts';

const COLUMNS = `workload_id workload_name owner_team principal_id current_cluster_name allocation_method
  current_dedicated_monthly_cost_share target_sla avg_ingress_mbps peak_ingress_mbps avg_egress_mbps peak_egress_mbps
  partitions compacted_partitions client_connections requests_per_sec current_dedicated_ckus_context needs_ksqldb
  needs_dedicated_broker_config needs_public_networking frequent_long_peaks private_networking_pattern notes_blockers
  monthly_write_gb monthly_read_gb monthly_storage_gb`.split(/\s+/);

let sandbox: Sandbox;
beforeAll(async () => {
  sandbox = await startSandbox(clusterToMigrate());
});
afterAll(() => sandbox.close());

function folderWith(files: Record<string, string>): string {
  const folder = scratchFolder();
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

const TEAMS = 'teams:\n  - {team: sales, topics: ["orders-*"]}\n';
const assessWith = (env: Record<string, string>, now?: () => number) =>
  inRun({ env, now }, async (run) => {
    const { worked, gaps } = await assessCluster(run, await oneCluster(run));
    return { ...worked.assessment, required: gaps.filter((gap) => gap.required).map(({ subject }) => subject) };
  });

describe('migrate assess', () => {
  it("writes the original's columns under its file name, sizes the move, and changes nothing", async () => {
    const cwd = folderWith({ 'topicwise.yaml': TEAMS });
    const { code, stdout } = await topicwise(['migrate', 'assess'], { env: sandbox.env(), cwd });
    const rows = readCsv(
      cwd,
      readdirSync(cwd).find((name) => /^migration_candidates_lkc-1_\d{8}_\d{6}\.csv$/.test(name)) ?? '',
    );
    expect([code, Object.keys(rows[0]), sandbox.writes()]).toEqual([0, COLUMNS, []]);
    expect(rows).toMatchObject([
      {
        ...{ workload_id: 'WLK-001', workload_name: 'shop', owner_team: 'sales', current_dedicated_ckus_context: '4' },
        ...{ peak_ingress_mbps: '600', frequent_long_peaks: 'True', client_connections: '40', requests_per_sec: '50' },
        ...{ partitions: '13.5', compacted_partitions: '1.5', monthly_storage_gb: '15', needs_ksqldb: '' },
      },
      { workload_name: `'=HYPERLINK("x")`, peak_egress_mbps: '720', partitions: '1.5' },
      {
        workload_name: 'strict',
        avg_ingress_mbps: '10',
        monthly_write_gb: '25312.5',
        notes_blockers: expect.stringContaining('schema validation'),
      },
      {
        workload_name: '(unattributed)',
        partitions: '16001',
        avg_egress_mbps: '1',
        notes_blockers: expect.stringContaining('that of people'),
      },
    ]);
    expect(rows.reduce((sum, row) => sum + Number(row.current_dedicated_monthly_cost_share), 0)).toBeCloseTo(
      4 * 2.9 * 730,
      4,
    );
    // The batch's 720 MB a second fill four eCKUs, and the person's 1 MB takes a fifth.
    expect(stdout).toMatch(/Enterprise needs +7 eCKUs \(partitions\) +5 eCKUs \(egress\)/);
    expect(stdout).toMatch(/Dedicated keeps +2 CKUs/);
    expect(stdout).toMatch(/List prices as of .*unconfirmed: ecku_hour 2.25/);
    expect(
      (await storedAssessments.read(new Workspace(join(cwd, '.topicwise')), 'lkc-1'))?.asIs?.enterprise?.units,
    ).toBe(7);
  });

  it("works with the original's least roles, on the hourly rate", async () => {
    const env = sandbox.env(undefined, ['DeveloperRead', 'MetricsViewer']);
    expect(await assessWith(env)).toMatchObject({ required: [], currentCkus: 4, today: undefined });
    expect((await assessWith({ ...env, DEDICATED_CKU_HOURLY_RATE: '4.50' })).today?.capacity).toBe(
      4 * 4.5 * 730 * 10_000,
    );
  });

  it('leaves blanks, and not zeros, on another cluster type', async () => {
    const other = await startSandbox(clusterToMigrate('Enterprise'));
    onTestFinished(() => other.close());
    const { currentCkus, workloads } = await assessWith({ ...other.env(), DEDICATED_CKU_HOURLY_RATE: '4.50' });
    expect([currentCkus, workloads[0].costShare, workloads[0].partitions]).toEqual([undefined, undefined, 13.5]);
  });

  it('is partial, with no sizing, when it cannot list the topics', async () => {
    expect(await assessWith(sandbox.env(undefined, 'cloud-only'))).toMatchObject({
      required: ['topics'],
      asIs: undefined,
    });
  });

  it('states the window that it really saw: a week, or more where earlier scans stored it', async () => {
    const aged = await startSandbox(clusterToMigrate(), { quirks: { expiredMetrics: 'refused' } });
    onTestFinished(() => aged.close());
    const [env, now] = [{ ...aged.env(), TOPICWISE_HOME: scratchFolder() }, () => aged.clock.now()];
    const days = async (more = {}) => Math.round((await assessWith({ ...env, ...more }, now)).window.hours / 24);
    expect(await days({ OBSERVATION_DAYS: '30' })).toBe(7);
    for (let scan = 0; scan < 3; scan++) {
      aged.clock.advance(5 * DAY_MS);
      await inRun({ env, now }, async (run) => collectRecentUsage(run, await oneCluster(run)));
    }
    expect(await days()).toBeGreaterThanOrEqual(21);
    expect(await days({ OBSERVATION_DAYS: '2' })).toBe(2);
  });

  it('fails without a file when the metrics are refused', async () => {
    const { code, stderr, cwd } = await topicwise(['migrate', 'assess'], {
      env: sandbox.env(undefined, ['DeveloperRead']),
    });
    expect([code, readdirSync(cwd).filter((name) => name.endsWith('.csv'))]).toEqual([1, []]);
    expect(stderr).toContain('MetricsViewer');
  });

  it.each([
    'limits: {enterprise_partitions: 0}',
    'prices: {ecku_hour: "2,25"}',
    'prices: {ecku: 2}',
    'workloads: [{principal: a, needs_ksqldb: maybe}]',
  ])('refuses %s with its line', async (setting) => {
    const CONFIG_FILE = join(folderWith({ 'a.yaml': `migration:\n  ${setting}\n` }), 'a.yaml');
    await expect(assessWith({ ...sandbox.env(), CONFIG_FILE })).rejects.toThrow(/a\.yaml, line 2/);
  });
});

const PEER_FILE = `generated_by: txn-discovery
generated_at: 2026-03-01T10:00:00Z
observation_window: 5m0s
groups:
    - name: group-1
      bootstrap_url: ""
      read_process_write: true
      topics:
        - orders-in
        - orders-out
      transactional_ids:
        - shop-0
individual_topic_count: 0
individual_topics: []
`;

const MANIFEST = `# production
apiVersion: kcp.confluent.io/v1alpha1
kind: GatewayMigration
metadata:
  name: prod
spec:
  source: {port: 9092, id: "0042"}
  defaultPolicies:
    promoteBatchSize: 1
`;

describe('migrate waves', () => {
  const readYaml = (...path: string[]) => parse(readFileSync(join(...path), 'utf8'), { version: '1.1' });
  const planIn = (folder: string, flags: Record<string, string>, env: Record<string, string> = {}) => {
    const paths = Object.entries({ '--out': 'out', ...flags }).map(([flag, value]) => [
      flag,
      flag.startsWith('--max') ? value : join(folder, value),
    ]);
    return inRun({ env, flags: Object.fromEntries(paths) }, planMigration);
  };

  it("plans from txn-discovery's file, and writes the plan, the runbook and a manifest for each wave", async () => {
    const cwd = folderWith({ 'topicwise.yaml': TEAMS, 'migration.yaml': PEER_FILE, 'kcp.yaml': MANIFEST });
    const args = [
      'migrate',
      'waves',
      '--transactions',
      'migration.yaml',
      '--kcp-manifest',
      'kcp.yaml',
      '--max-topics',
      '2',
    ];
    const { code, stderr } = await topicwise(args, { env: { ...sandbox.env(), CYCLE_DAYS: '5' }, cwd });
    const folder = join(cwd, 'migration-waves');
    expect([code, sandbox.writes()]).toEqual([0, []]);
    expect(readYaml(folder, 'waves.yaml')).toMatchObject({
      waves: [
        {
          topics: ['orders-in', 'orders-out'],
          partitions: 15,
          teams: ['sales'],
          applications: ['shop-0'],
          transaction_groups: ['group-1'],
        },
        {
          topics: ['007', 'checked'],
          consumer_groups: ['reporting'],
          connectors: ['feed'],
          subjects: ['checked-value'],
        },
      ],
      do_not_migrate: [{ topic: 'forgotten', kind: 'unused' }],
    });
    expect(readFileSync(join(folder, 'runbook.md'), 'utf8')).toMatch(
      /Stop the applications: `shop-0`.*kcp\/wave-01\.yaml.*Don't migrate\s+- `forgotten`/s,
    );
    const source = { port: 9092, id: '0042' };
    expect(['wave-01.yaml', 'wave-02.yaml'].map((name) => readYaml(folder, 'kcp', name))).toMatchObject([
      {
        metadata: { name: 'prod-wave-01' },
        spec: { source, topics: ['orders-in', 'orders-out'], defaultPolicies: { promoteBatchSize: 0 } },
      },
      {
        metadata: { name: 'prod-wave-02' },
        spec: { source, topics: ['007', 'checked'], defaultPolicies: { promoteBatchSize: 1 } },
      },
    ]);
    expect(stderr).toContain('promoteBatchSize is 0');
    expect(statSync(join(folder, 'kcp', 'wave-01.yaml')).mode & 0o077).toBe(0);
    expect((await storedWavePlans.read(new Workspace(join(cwd, '.topicwise')), 'lkc-1'))?.waves).toHaveLength(2);
  });

  it('is partial until the workspace has the transaction groups, and then gives the same file each time', async () => {
    const [folder, env] = [scratchFolder(), { ...sandbox.env(), TOPICWISE_HOME: scratchFolder() }];
    const plan = () => planIn(folder, { '--max-topics': '1' }, env);
    expect((await plan()).gaps).toContainEqual(expect.objectContaining({ subject: 'transactions', required: true }));
    await inRun({ env }, (run) =>
      storeObservedTransactions(run, 'lkc-1', [{ transactionalId: 'app', topics: ['007', 'orders-in'] }]),
    );
    const {
      plan: { waves },
      gaps,
    } = await plan();
    expect([waves.at(-1)?.topics, gaps.filter(({ required }) => required)]).toEqual([['007', 'orders-in'], []]);
    const first = readFileSync(join(folder, 'out', 'waves.yaml'), 'utf8');
    await plan();
    expect(readFileSync(join(folder, 'out', 'waves.yaml'), 'utf8')).toBe(first);
  });

  it('says how old the stored groups are, and after a week that they have to be found again', async () => {
    const options = { cwd: scratchFolder(), env: { ...sandbox.env(), TOPICWISE_HOME: scratchFolder() } };
    const planAfter = async (days: number) => {
      const foundAt = Date.now() - days * DAY_MS;
      await inRun({ env: options.env, now: () => foundAt }, (run) =>
        storeObservedTransactions(run, 'lkc-1', [{ transactionalId: 'app', topics: ['007', 'orders-in'] }]),
      );
      const { stdout } = await topicwise(['migrate', 'waves'], options);
      expect(stdout).toContain(`The transaction groups were found ${days} days ago.`);
      expect(readFileSync(join(options.cwd, 'migration-waves/runbook.md'), 'utf8')).toContain(isoTime(foundAt));
      const plan = readYaml(options.cwd, 'migration-waves/waves.yaml');
      expect(plan.transactions_found_at).toBe(isoTime(foundAt));
      return plan.unresolved.join();
    };
    expect(await planAfter(6)).not.toContain('date from');
    expect(await planAfter(8)).toContain('date from');
  });

  it('works from the file alone, and leaves no manifest of an earlier plan', async () => {
    const folder = folderWith({
      'm.yaml': 'groups:\nindividual_topics: [a, no, 1e3]\n',
      'k.yaml': `${MANIFEST}  topics: [old]\n`,
    });
    const plan = (most: string) =>
      planIn(folder, { '--transactions': 'm.yaml', '--kcp-manifest': 'k.yaml', '--max-topics': most });
    expect((await plan('1')).manifests).toHaveLength(3);
    await plan('3');
    expect(readdirSync(join(folder, 'out', 'kcp'))).toEqual(['wave-01.yaml']);
    expect(readYaml(folder, 'out', 'kcp', 'wave-01.yaml').spec.topics).toEqual(['1e3', 'a', 'no']);
  });

  it('writes no manifest where there is no topic, since one without topics would cut over everything', async () => {
    const folder = folderWith({ 'm.yaml': 'groups: []\n', 'k.yaml': MANIFEST });
    expect((await planIn(folder, { '--transactions': 'm.yaml', '--kcp-manifest': 'k.yaml' })).manifests).toEqual([]);
    expect(existsSync(join(folder, 'out', 'kcp'))).toBe(false);
  });

  it("does not replace the user's own files", async () => {
    const folder = folderWith({ 'waves.yaml': PEER_FILE });
    await expect(planIn(folder, { '--transactions': 'waves.yaml', '--out': '.' })).rejects.toThrow(/would be replaced/);
    mkdirSync(join(folder, 'out', 'kcp'), { recursive: true });
    writeFileSync(join(folder, 'out', 'kcp', 'wave-1.yaml'), MANIFEST);
    await expect(planIn(folder, { '--transactions': 'waves.yaml' })).rejects.toThrow(/was not written by Topicwise/);
  });

  it("refuses another cluster's groups", async () => {
    const folder = folderWith({ 'm.yaml': `${PEER_FILE}cluster_id: lkc-9\n` });
    await expect(planIn(folder, { '--transactions': 'm.yaml' }, sandbox.env())).rejects.toThrow(
      /those of cluster lkc-9/,
    );
  });

  it.each([
    ['a tab', PEER_FILE.replace('      topics:', '\ttopics:'), /line 8: Tabs/],
    [
      'two topics on one line',
      PEER_FILE.replace('- orders-out', '- orders-out, refunds'),
      /line 10: in topics, expected a topic name/,
    ],
    ['a lost hyphen', PEER_FILE.replace('- orders-out', '  orders-out'), /line 9: in topics, expected a topic name/],
    [
      'a misspelt list',
      PEER_FILE.replace('      topics:', '      topic:'),
      /line 5: in topics, expected at least one topic/,
    ],
    ['a misspelt top key', PEER_FILE.replace('groups:', 'group:'), /line 1: there is no key named groups/],
    ['a key given twice', `${PEER_FILE}groups: []\n`, /line 15: Map keys must be unique/],
    ['a second document', `${PEER_FILE}---\ngroups: []\n`, /line 15: A second document/],
    ['nothing', '', /line 1: expected the keys of a migration.yaml/],
  ])('names the line of %s in migration.yaml', async (_, content, message) => {
    await expect(planIn(folderWith({ 'm.yaml': content }), { '--transactions': 'm.yaml' })).rejects.toThrow(message);
  });

  it.each([
    [MANIFEST.replace('GatewayMigration', 'Gateway'), /line 3: expected kind/],
    [MANIFEST.replace('  name: prod', '  title: prod'), /line 4: expected metadata.name/],
    [`${MANIFEST}  topics: &all [a]\n  others: *all\n`, /line 10: spec.topics is replaced/],
    ['- a\n', /line 1: expected kind/],
  ])('names the line of a fault in the manifest (%#)', async (content, message) => {
    const folder = folderWith({ 'm.yaml': PEER_FILE, 'k.yaml': content });
    await expect(planIn(folder, { '--transactions': 'm.yaml', '--kcp-manifest': 'k.yaml' })).rejects.toThrow(message);
  });
});
