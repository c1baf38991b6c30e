import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { isCandidate } from '../../src/model/finding.ts';
import { DAY_MS, HOUR_MS } from '../../src/model/time.ts';
import { GiB, KiB, MiB, monthly, Organisation } from '../../src/sandbox/index.ts';
import { noteOwnReads } from '../../src/store/own-reads.ts';
import { checkGroupHealth } from '../../src/workflows/groups/health.ts';
import { findOrphanedTopics } from '../../src/workflows/topics/orphaned.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { without } from '../support/simulated.ts';

const NOW = Date.parse('2027-03-20T12:00:00Z');

/** One cluster, and audits of it that share a workspace and follow the sandbox's clock. */
async function estate(build, { kind = 'Dedicated', roles = 'minimum', now = NOW, ...options } = {}) {
  const org = new Organisation({ now });
  const cluster = org.addCluster({ kind });
  build(cluster, org);
  const sandbox = await sandboxFor(org, options);
  const home = scratchFolder();
  const within = (work, env) =>
    inRun(
      {
        env: {
          // The least roles come with no Tableflow key.
          ...(roles === 'admin'
            ? sandbox.env(cluster.id, roles)
            : without(sandbox.env(cluster.id, roles), /TABLEFLOW/)),
          TOPICWISE_HOME: join(home, 'w'),
          OUTPUT_FILE: join(home, 'o.csv'),
          OUTPUT_DIR: home,
          ...env,
        },
        now: () => sandbox.clock.now(),
      },
      work,
    );
  const audit = (work) => async (env) => {
    const { findings, gaps } = await within(work, env);
    return {
      ...Object.fromEntries(findings.map((finding) => [finding.name, finding])),
      findings,
      missing: gaps.filter((gap) => gap.required),
    };
  };
  return { sandbox, cluster, within, topics: audit(findOrphanedTopics), groups: audit(checkGroupHealth) };
}

const saying = (text) => expect.stringContaining(text);

describe('topics', () => {
  it('judges the cases from the field with the least roles, and changes nothing', async () => {
    const { topics, sandbox } = await estate((cluster) => {
      cluster.addTopic('clicks', { bytesOut: 6 * GiB });
      cluster.addTopic('old-a', { retainedBytes: 5 * GiB });
      cluster.addTopic('trickle', { bytesIn: 40 * KiB });
      cluster.addGroup('listener', { members: 2, reads: ['trickle'] });
      cluster.addTopic('newborn', { ageDays: 1, retainedBytes: KiB });
      cluster.addTopic('backlog', { retainedBytes: GiB });
      cluster.addGroup('stale', { reads: { backlog: { lag: 50 } } });
      cluster.addTopic('billing-totals-changelog');
      cluster.addTopic('billing-join-repartition');
      cluster.addGroup('billing', { reads: ['trickle'] });
      cluster.addTopic('_confluent-command');
    });
    const found = await topics();
    expect(found).toMatchObject({
      clicks: { verdict: 'in_use', reason: saying('by a reader that has no group') },
      'old-a': {
        verdict: 'quiet',
        receivedBytes: 0,
        sentBytes: 0,
        consumerLag: 0,
        retainedBytes: 5 * GiB,
        windowDays: 6.5,
      },
      trickle: { verdict: 'in_use' },
      newborn: { verdict: 'held', reason: saying('Too new') },
      backlog: { verdict: 'held', consumerLag: 300, reason: saying('stale') },
      'billing-totals-changelog': { verdict: 'held', reason: saying('billing') },
      'billing-join-repartition': { verdict: 'held' },
      missing: [],
    });
    expect(found).not.toHaveProperty('_confluent-command');
    expect(sandbox.writes()).toEqual([]);
    expect((await topics({ EXCLUDE_INTERNAL_TOPICS: 'false' }))['_confluent-command'].verdict).toBe('held');
    expect((await topics({ CHECK_CONSUMER_LAG: 'false' })).backlog.verdict).toBe('held');
    expect((await topics({ ORPHAN_BYTES_THRESHOLD: String(MiB) })).trickle).toMatchObject({
      verdict: 'held',
      reason: saying('listener has live members'),
    });
    expect((await topics({ ORPHAN_BYTES_THRESHOLD: '0' }))['old-a'].verdict).toBe('held');
  });

  it('finds no orphan among 2,500 topics that all have traffic', async () => {
    const { topics } = await estate((cluster) => {
      for (let index = 0; index < 2500; index++) cluster.addTopic(`t${index}`, { bytesIn: MiB + index });
    });
    expect((await topics()).findings.map(({ verdict }) => verdict)).toEqual(Array(2500).fill('in_use'));
  });

  it('holds a monthly topic where history reaches its last run, and otherwise says how little it saw', async () => {
    const build = (cluster) => cluster.addTopic('ledger', { bytesIn: monthly(GiB), retainedBytes: GiB });
    const first = await estate(build);
    expect((await first.topics()).ledger).toMatchObject({
      verdict: 'quiet',
      reason: saying('6 days, which is as far back as the metrics go'),
    });

    const watched = await estate(build, { now: NOW - 17 * DAY_MS });
    expect((await watched.topics()).ledger.verdict).toBe('in_use');
    watched.sandbox.clock.set(NOW);
    expect((await watched.topics()).ledger).toMatchObject({ verdict: 'held', reason: saying('2027-03-01') });
    watched.cluster.topic('ledger').bytesIn = 0;
    watched.sandbox.clock.advance(30 * DAY_MS);
    expect((await watched.topics()).ledger.verdict).toBe('quiet');
  });

  it("proves nothing while this machine's clock is behind that of the metrics", async () => {
    const { topics } = await estate((cluster) => cluster.addTopic('old', { retainedBytes: GiB }), { roles: 'admin' });
    const { verdict, reason } = (await topics({ CYCLE_DAYS: '5' })).old;
    expect(verdict, reason).toBe('unused');
    const realNow = Date.now;
    const slow = vi.spyOn(Date, 'now').mockImplementation(() => realNow() - HOUR_MS);
    onTestFinished(() => slow.mockRestore());
    expect((await topics({ CYCLE_DAYS: '5' })).old).toMatchObject({
      verdict: 'quiet',
      reason: saying('clock is behind'),
    });
  });

  it('grows the window as scans accumulate', async () => {
    const { topics, sandbox } = await estate((cluster) => cluster.addTopic('quiet'));
    const fortnight = { OBSERVATION_DAYS: '14' };
    expect(await topics(fortnight)).toMatchObject({
      quiet: { verdict: 'quiet', windowDays: 6.5 },
      missing: [],
    });
    for (const _ of [1, 2]) {
      sandbox.clock.advance(4 * DAY_MS);
      await topics(fortnight);
    }
    expect((await topics(fortnight)).quiet).toMatchObject({ verdict: 'quiet', windowDays: 14.5 });
  });

  it('proves silence on the day that the first scan named, and never for a table', async () => {
    const { topics, sandbox } = await estate(
      (cluster) => {
        cluster.addTopic('dead', { retainedBytes: GiB });
        cluster.addTopic('table', { retainedBytes: 20 * GiB, configs: { 'cleanup.policy': 'compact' } });
      },
      { roles: 'admin' },
    );
    expect((await topics()).dead.reason).toContain('unused from 2027-04-28');
    for (const days of [5, 5, 5, 5, 5, 5, 5, 3]) {
      sandbox.clock.advance(days * DAY_MS);
      expect((await topics()).dead.verdict).toBe('quiet');
    }
    sandbox.clock.advance(DAY_MS);
    expect(await topics()).toMatchObject({ dead: { verdict: 'unused' }, table: { verdict: 'quiet' } });
  });

  it('does not take a 404 for a made-up group as leave to see all groups', async () => {
    const { topics } = await estate((cluster) => cluster.addTopic('dead'));
    expect(await topics({ CYCLE_DAYS: '5' })).toMatchObject({
      dead: { verdict: 'quiet', consumerLag: undefined, reason: saying('REST may hide groups') },
      missing: [],
    });
  });

  it.each(['00:01', '00:20', '23:59'])('gives verdicts at %s too', async (time) => {
    const { topics } = await estate((cluster) => cluster.addTopic('quiet'), { now: Date.parse(`2027-03-20T${time}Z`) });
    expect((await topics()).quiet.verdict).toBe('quiet');
  });

  it.each([403, 404])(
    'leaves lag unknown on a Standard cluster whose lag calls answer %i',
    async (lagRefusalStatus) => {
      const build = (cluster) => {
        cluster.addTopic('quiet');
        cluster.addGroup('g', { reads: { quiet: { lag: 9 } } });
      };
      for (const roles of ['minimum', ['MetricsViewer', 'DeveloperRead']]) {
        const { topics, groups } = await estate(build, { kind: 'Standard', roles, quirks: { lagRefusalStatus } });
        expect(await topics()).toMatchObject({
          quiet: { verdict: 'quiet', consumerLag: undefined, reason: saying('lag unchecked') },
          missing: [],
        });
        expect(await groups()).toMatchObject({
          g: { classification: 'UNKNOWN', totalLag: undefined },
          missing: [{ subject: 'lag', nextStep: saying('CONFLUENT_BOOTSTRAP_SERVER') }],
        });
      }
    },
  );

  it('does not take a list of groups that permissions emptied for no groups', async () => {
    const { topics, sandbox, cluster } = await estate((built) => {
      built.addTopic('quiet');
      built.addGroup('hidden', { members: 1, reads: ['quiet'] });
    });
    const { key, secret } = sandbox.credentials(cluster.id, [
      { role: 'DeveloperRead', crn: cluster.crnOf('topic', '*') },
    ]);
    const env = { CONFLUENT_API_KEY: key, CONFLUENT_API_SECRET: secret };
    expect((await topics(env)).quiet).toMatchObject({ verdict: 'quiet', unchecked: expect.arrayContaining(['lag']) });
    sandbox.quirks.hiddenGroupStatus = 403;
    expect(await topics(env)).toMatchObject({
      quiet: { verdict: 'unknown' },
      missing: [{ subject: 'lag', cause: 'denied' }],
    });
  });

  it.each([
    [true, 'held'],
    [false, 'quiet'],
  ])('never calls a new, empty topic unused (it reports a size: %s)', async (emptyTopicsReportSize, verdict) => {
    const build = (cluster) => {
      cluster.addTopic('newborn', { ageDays: 1 });
      cluster.addTopic('old', { retainedBytes: GiB });
    };
    const options = { roles: 'admin', metricsRetentionDays: 60, quirks: { emptyTopicsReportSize } };
    const { topics } = await estate(build, options);
    expect(await topics({ METRICS_RETENTION_DAYS: '60' })).toMatchObject({
      newborn: { verdict },
      old: { verdict: 'unused' },
    });
  });

  it('does not take a key with no role for a cluster with no topics', async () => {
    const { topics, sandbox, cluster } = await estate((built) => built.addTopic('quiet'));
    const { key, secret } = sandbox.credentials(cluster.id, []);
    await expect(topics({ CONFLUENT_API_KEY: key, CONFLUENT_API_SECRET: secret })).rejects.toMatchObject({
      nextStep: saying('DeveloperRead'),
    });
  });

  it('holds a quiet topic for a nightly job or a rebalancing group, and names a reader that it cannot place', async () => {
    const { topics, groups } = await estate((cluster) => {
      cluster.addTopic('daily-rates', { bytesIn: KiB, bytesOut: KiB });
      cluster.addGroup('nightly', { reads: ['daily-rates'] });
      cluster.addTopic('alerts');
      cluster.addGroup('deploying', { state: 'PREPARING_REBALANCE', reads: ['alerts'] });
      cluster.addTopic('dead-letters');
      cluster.addGroup('waiting', { members: 2 });
    });
    expect(await topics({ ORPHAN_BYTES_THRESHOLD: String(MiB) })).toMatchObject({
      'daily-rates': { verdict: 'held', reason: saying('nightly has read what was written') },
      alerts: { verdict: 'held', reason: saying('deploying') },
      'dead-letters': { unchecked: expect.arrayContaining(['subscribers']) },
    });
    expect((await groups()).findings.filter(isCandidate)).toEqual([]);
  });

  it('ranks silent topics by cost with a Cloud key alone', async () => {
    const { topics } = await estate(
      (cluster) => {
        cluster.addTopic('small', { retainedBytes: GiB });
        cluster.addTopic('vast', { retainedBytes: 900 * GiB });
      },
      { roles: 'cloud-only' },
    );
    expect((await topics()).findings).toMatchObject([
      {
        name: 'vast',
        verdict: 'quiet',
        silent: true,
        reason: saying('lag unchecked'),
        cost: { avoidableMonthly: 720_000 },
      },
      { name: 'small' },
    ]);
  });

  it('leaves its own reads out of the traffic', async () => {
    const { topics, within, cluster } = await estate((built) => built.addTopic('sampled').read(2 * MiB));
    expect((await topics()).sampled.verdict).toBe('in_use');
    await within((run) => noteOwnReads(run.workspace, cluster.id, NOW - HOUR_MS, [['sampled', 2 * MiB]]));
    expect((await topics()).sampled).toMatchObject({ verdict: 'quiet', sentBytes: 0 });
  });

  it('calls nothing unused while the metrics are down, whatever is stored', async () => {
    const { topics, sandbox } = await estate((cluster) => cluster.addTopic('quiet'));
    await topics();
    sandbox.faults.add({ service: 'metrics', fault: 'server-error' });
    expect(await topics()).toMatchObject({
      quiet: { verdict: 'unknown' },
      missing: ['traffic', 'links'].map((subject) => ({ subject, cause: 'failed' })),
    });
  });
});

describe('groups', () => {
  it('gives each class, and calls none unused on a first scan', async () => {
    const { groups } = await estate((cluster) => {
      cluster.addTopic('busy', { bytesIn: GiB, bytesOut: GiB });
      cluster.addTopic('unread', { bytesIn: GiB });
      cluster.addTopic('silent');
      cluster.addTopic('nightly').write(GiB, NOW - 9 * HOUR_MS);
      cluster.addGroup('live', { members: 3, type: 'CONSUMER', reads: { busy: { lag: 20 } } });
      cluster.addGroup('stuck', { members: 1, reads: { unread: { stoppedAt: NOW - DAY_MS } } });
      cluster.addGroup('abandoned', { reads: { silent: { lag: 500 } } });
      cluster.addGroup('finished', { reads: ['silent'] });
      cluster.addGroup('batch', { reads: ['nightly'] });
      cluster.addGroup('hollow');
      cluster.addGroup('marker-or-record', { reads: { silent: { lag: 1 } } });
      cluster.addGroup('shares-a-topic', { reads: { busy: { stoppedAt: NOW - DAY_MS } } });
      cluster.addGroup(`connect-${cluster.addConnector('sink', { state: 'PAUSED' }).id}`, { reads: ['silent'] });
    });
    const { findings } = await groups();
    expect(
      Object.fromEntries(
        findings.map(({ name, classification, verdict }) => [
          name.replace(/-lcc.*/, ''),
          `${classification} ${verdict}`,
        ]),
      ),
    ).toEqual({
      live: 'HEALTHY in_use',
      stuck: 'ZOMBIE held',
      abandoned: 'ZOMBIE quiet',
      finished: 'IDLE_NO_DATA quiet',
      batch: 'IDLE_CAUGHT_UP held',
      hollow: 'DEAD quiet',
      'marker-or-record': 'UNKNOWN unknown',
      'shares-a-topic': 'UNKNOWN unknown',
      connect: 'IDLE_NO_DATA held',
    });
  });

  it('offers no group for deletion to a key that sees only some topics', async () => {
    const { groups, sandbox, cluster } = await estate((built) => {
      built.addTopic('ours');
      built.addTopic('theirs', { bytesIn: GiB, bytesOut: GiB });
      built.addGroup('reads-theirs', { reads: ['theirs'] });
      built.addGroup('reads-both', { reads: ['ours', 'theirs'] });
    });
    const { key, secret } = sandbox.credentials(cluster.id, [
      { role: 'DeveloperRead', crn: cluster.crnOf('topic', 'ours') },
      { role: 'DeveloperRead', crn: cluster.crnOf('group', '*') },
    ]);
    expect(await groups({ CONFLUENT_API_KEY: key, CONFLUENT_API_SECRET: secret })).toMatchObject({
      'reads-theirs': { classification: 'UNKNOWN', verdict: 'unknown' },
      'reads-both': { verdict: 'unknown' },
      missing: [{ subject: 'topics', cause: 'denied' }],
    });
  });

  it('tells a moving group with no members from a stalled one by the next scan', async () => {
    const { groups, sandbox, cluster } = await estate((built) => {
      built.addTopic('events', { bytesIn: GiB, bytesOut: GiB });
      built.addGroup('flink-enrich', { reads: { events: { offset: 1000 } } });
      built.addGroup('stalled', { reads: { events: { offset: 1000 } } });
    });
    await groups();
    cluster.groups.get('flink-enrich').positions.set('events', { offset: 9000 });
    sandbox.clock.advance(DAY_MS);
    expect(await groups()).toMatchObject({
      'flink-enrich': { classification: 'HEALTHY', verdict: 'in_use' },
      stalled: { classification: 'ZOMBIE', verdict: 'quiet' },
    });
    sandbox.clock.advance(8 * DAY_MS);
    expect(await groups()).toMatchObject({ 'flink-enrich': { verdict: 'held' }, stalled: { verdict: 'quiet' } });
    sandbox.clock.advance(5 * DAY_MS);
    expect((await groups({ CYCLE_DAYS: '5' })).stalled.verdict).toBe('unused');
  });
});

describe('the binary', () => {
  const build = (cluster) => {
    cluster.addTopic('-quiet', { retainedBytes: 10 * GiB });
    cluster.addGroup('=SUM(A1)\u001b[2J');
  };

  it("writes the original's files and columns, and a log", async () => {
    const { sandbox } = await estate(build, { now: Date.now });
    const env = { ...sandbox.env(undefined, 'minimum'), INCLUDE_COST_ESTIMATE: 'true' };
    const { code, cwd, stdout } = await topicwise(['topics', 'orphaned'], { env });
    expect([code, stdout]).toEqual([0, saying('1 topic: 0 unused, 1 quiet')]);
    expect(readCsv(cwd, 'orphaned_topics.csv')).toMatchObject([
      {
        topic_name: "'-quiet",
        total_bytes: '0',
        orphan_candidate: 'True',
        estimated_monthly_storage_cost_usd: '0.8000',
        last_message_old: '',
      },
    ]);
    const log = readdirSync(cwd).find((name) => /^orphaned_topics_\d{8}_\d{6}\.log$/.test(name));
    expect(readFileSync(join(cwd, log), 'utf8')).toContain('1 quiet');

    const health = await topicwise(['groups', 'health'], {
      env: { ...env, ORPHANED_TOPICS_CSV: 'orphaned_topics.csv' },
      cwd,
    });
    expect([health.code, health.stdout.includes('\u001b')]).toEqual([0, false]);
    expect(readCsv(cwd, 'idle_consumers.csv')).toMatchObject([
      { group_id: "'=SUM(A1)\u001b[2J", state: 'EMPTY', classification: 'DEAD' },
    ]);
    expect(readdirSync(cwd)).toEqual(
      expect.arrayContaining(['consumer_groups.csv', 'consumer_lag_by_group_topic.csv']),
    );
  });

  it.each([
    [
      'a wrong cluster key',
      { CONFLUENT_API_SECRET: 'marker-secret' },
      1,
      /did not accept the credentials[\s\S]*CONFLUENT_API_SECRET/,
    ],
    [
      'a wrong Cloud key',
      { CONFLUENT_CLOUD_API_SECRET: 'marker-secret' },
      3,
      /Metrics API.*did not accept[\s\S]*CONFLUENT_CLOUD_API_KEY/,
    ],
    ['a wrong cluster id', { CONFLUENT_CLUSTER_ID: 'lkc-other' }, 1, /CONFLUENT_CLUSTER_ID/],
    ['half a key', { CONFLUENT_API_SECRET: '' }, 2, /CONFLUENT_API_SECRET is not/],
    ['a typo', { OBSERVATION_DAYS: 'seven' }, 2, /OBSERVATION_DAYS is "seven"/],
    [
      'an unwritable path',
      { OUTPUT_FILE: 'orphaned_topics.csv/x.csv' },
      2,
      /Cannot write.*a part of the path is a file/,
    ],
  ])('explains %s', async (_, env, code, message) => {
    const { sandbox } = await estate(build, { now: Date.now });
    const cwd = scratchFolder();
    writeFileSync(join(cwd, 'orphaned_topics.csv'), 'earlier');
    const result = await topicwise(['topics', 'orphaned'], { env: { ...sandbox.env(), ...env }, cwd });
    const output = result.stdout + result.stderr;
    expect([result.code, output]).toEqual([code, expect.stringMatching(message)]);
    expect(output).toContain('Next: ');
    expect(output).not.toMatch(/marker-secret|\n\s+at /);
    expect(readFileSync(join(cwd, 'orphaned_topics.csv'), 'utf8') === 'earlier').toBe(code !== 3);
    if (code === 2) expect(sandbox.requests.filter(({ service }) => service === 'metrics')).toEqual([]);
  });
});
