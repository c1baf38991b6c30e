import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readCsv, scratchFolder } from '../../../test/support/cli.ts';
import { inRun } from '../../../test/support/run.ts';
import { sandboxFor } from '../../../test/support/sandbox-client.ts';
import { everyCluster } from '../../collect/clusters.ts';
import { sumOf } from '../../model/collections.ts';
import { demand } from '../../model/evidence.ts';
import { DAY_MS, DAYS_PER_MONTH } from '../../model/time.ts';
import { burst, combined, GiB, Organisation, rhythm } from '../../sandbox/index.ts';
import { DEFAULT_QUIRKS } from '../../sandbox/quirks.ts';
import { chargesOn } from '../../sandbox/services/billing/charges.ts';
import { Random } from '../../sandbox/state/random.ts';
import { amountIn } from '../../sandbox/state/traffic.ts';
import { storedAdvice } from '../../store/advice.ts';
import { scan } from '../scan.ts';
import { explainTopic } from '../topics/explain.ts';
import { advise } from './advise.ts';
import { reviewRetention } from './recheck.ts';

/** It holds what was written within the retention that it has at the moment. */
function addStream(cluster, name, flow, days, spec = {}) {
  const topic = cluster.addTopic(name, {
    configs: { 'retention.ms': String(days * DAY_MS) },
    bytesIn: flow,
    bytesOut: flow,
    ...spec,
  });
  topic.retainedBytes = (at) => amountIn(flow, at - Number(topic.configs.get('retention.ms')), at);
  return topic;
}

async function open(org, cycleDays = '5') {
  const sandbox = await sandboxFor(org);
  const folder = scratchFolder();
  const file = join(folder, 'advice.csv');
  const options = {
    env: { ...sandbox.env(), TOPICWISE_HOME: folder, CYCLE_DAYS: cycleDays },
    flags: { '--out': file },
  };
  return {
    sandbox,
    file,
    within: (work, flags = {}) => inRun({ ...options, flags: { ...options.flags, ...flags } }, work),
  };
}

it.each([1, 2, 3])('promises for estate %i what a shorter retention takes off the bill a month later', async (seed) => {
  const random = new Random(seed);
  const org = new Organisation({ bill: { discount: random.between(0, 0.3) } });
  const cluster = org.addCluster({ kind: 'Dedicated' });
  for (let index = 0; index < 12; index++) {
    const flow = rhythm(random.magnitude(5 * GiB, 200 * GiB), {
      seed: seed * 100 + index,
      weekend: random.between(0.5, 1),
    });
    addStream(cluster, `events-${index}`, flow, random.pick([3, 7, 14, 30, 60]));
    cluster.addGroup(`reader-${index}`, {
      members: 2,
      reads: { [`events-${index}`]: { lag: random.integer(0, 500) } },
    });
  }
  const { sandbox, within } = await open(org);
  const cuts = (await within(advise)).advice.filter(
    ({ kind, applyCandidate }) => kind === 'retention' && applyCandidate,
  );
  expect(sandbox.writes()).toEqual([]);

  const nextMonth = (Math.floor(org.clock.now() / DAY_MS) + 30) * DAY_MS;
  const billed = () => {
    const lines = Array.from({ length: 28 }, (_, day) => chargesOn(org, nextMonth + day * DAY_MS, DEFAULT_QUIRKS));
    return (sumOf(lines.flat(), ({ amount }) => amount) / 28) * DAYS_PER_MONTH;
  };
  const untouched = billed();
  for (const { name, retention } of cuts) cluster.topic(name).configs.set('retention.ms', String(retention.toMs));
  const promised = sumOf(cuts, ({ monthlySaving }) => monthlySaving) / 10_000;
  expect(promised).toBeGreaterThan(100);
  expect(Math.abs(promised / (untouched - billed()) - 1)).toBeLessThan(0.1);
});

it('advises only on what nobody needs, in the file, the store, explain and the recheck alike', async () => {
  const org = new Organisation();
  const cluster = org.addCluster({ kind: 'Dedicated' });
  const add = (name, spec = {}) => addStream(cluster, name, 20 * GiB, 30, spec);
  for (const name of ['plain', 'lagging', 'to-paused-sink', 'in-flink', 'in-tableflow', 'app-store-changelog'])
    add(name);
  add('replayed', { bytesOut: combined(20 * GiB, burst(500 * GiB, org.clock.daysAgo(3))) });
  for (const name of ['unread', 'plain.dlq', 'audit-events']) add(name, { bytesOut: 0 });
  cluster.addGroup('fine', { members: 1, reads: ['plain'] });
  cluster.addGroup('slow', { reads: { lagging: { stoppedAt: org.clock.daysAgo(10) } } });
  cluster.addConnector('sink', { state: 'PAUSED', config: { topics: 'to-paused-sink' } });
  cluster.addTableflow('in-tableflow');
  org.addPool().addStatement('job', { sql: 'SELECT * FROM `in-flink`;', recordsIn: 1000, recordsOut: 1000 });
  const { file, within } = await open(org);

  const { advice } = await within(advise);
  const ofTopics = advice.filter(({ kind }) => ['retention', 'write_only'].includes(kind));
  expect(ofTopics.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual([
    'retention plain',
    'retention unread',
    'write_only unread',
  ]);
  const unread = ofTopics.filter(({ name }) => name === 'unread');
  expect(sumOf(unread, ({ frees }) => frees.storedBytes) / GiB).toBeCloseTo(600, 0);

  expect(readFileSync(file, 'utf8')).toMatch(
    /^kind,cluster_id,name,current,proposed,monthly_saving_usd,one_off_saving_usd,owner,reason,risk,apply_candidate,/,
  );
  expect(readCsv(file).find(({ kind, name }) => kind === 'retention' && name === 'plain')).toMatchObject({
    current: 'keep 30 days',
    proposed: 'keep 7 days',
    apply_candidate: 'True',
    proposed_retention_ms: String(7 * DAY_MS),
    estimated: expect.stringContaining('daily usage'),
  });
  const stored = await within((run) => storedAdvice.read(run.workspace, cluster.id));
  expect(stored.advice).toEqual(advice.filter(({ clusterId }) => clusterId === cluster.id));
  const [explained] = (await within((run) => explainTopic(run, 'plain'))).findings;
  expect(explained.advice).toContainEqual(ofTopics.find(({ name }) => name === 'plain'));

  cluster.addGroup('newcomer', { reads: { unread: { stoppedAt: org.clock.daysAgo(20) } } });
  const wanted = new Map(['plain', 'unread'].map((name) => [name, 7 * DAY_MS]));
  const reviews = demand(await within(async (run) => reviewRetention(run, (await everyCluster(run))[0], wanted)));
  expect(reviews.get('plain').objections).toEqual([]);
  expect(reviews.get('unread').objections).toEqual([expect.stringContaining('Group newcomer')]);
});

it('takes a week of silence for no proof, until the user accepts it', async () => {
  const org = new Organisation();
  const cluster = org.addCluster({ kind: 'Dedicated' });
  for (const name of ['monthly', 'lagging']) addStream(cluster, name, 20 * GiB, 40);
  cluster.addGroup('slow', { reads: { lagging: { stoppedAt: org.clock.daysAgo(10) } } });
  const { within } = await open(org, '45');
  expect((await within(advise)).advice.filter(({ kind }) => kind === 'retention')).toMatchObject([
    { name: 'monthly', applyCandidate: false, estimated: expect.stringContaining('monthly reader') },
  ]);

  const wanted = new Map(['monthly', 'lagging'].map((name) => [name, 7 * DAY_MS]));
  const recheck = async (run) => demand(await reviewRetention(run, (await everyCluster(run))[0], wanted));
  expect((await within(recheck)).get('monthly').objections.join()).toMatch(/monthly reader.*--include-quiet/);
  const accepted = await within(recheck, { '--include-quiet': 'true' });
  expect(accepted.get('monthly').objections).toEqual([]);
  expect(accepted.get('lagging').objections).toEqual([expect.stringContaining('Group slow')]);
});

it('sees how far behind a group is while a nightly load runs', async () => {
  const org = new Organisation();
  const now = org.clock.now();
  const cluster = org.addCluster({ kind: 'Dedicated' });
  const loads = combined(...Array.from({ length: 31 }, (_, day) => burst(20 * GiB, now - day * DAY_MS - 1_800_000)));
  for (const name of ['current', 'behind']) addStream(cluster, name, loads, 30);
  cluster.addGroup('fine', { members: 1, reads: ['current'] });
  cluster.addGroup('stopped', { reads: { behind: { stoppedAt: org.clock.daysAgo(9) } } });
  const { within } = await open(org);
  const { advice } = await within(advise);
  expect(advice.filter(({ kind }) => kind === 'retention').map(({ name }) => name)).toEqual(['current']);
});

it('keeps the advice on compression through scans that read no record', async () => {
  const org = new Organisation();
  const cluster = org.addCluster({ kind: 'Dedicated' });
  addStream(cluster, 'plain', 20 * GiB, 7);
  const { within, file } = await open(org);
  await within(advise);
  const sample = {
    topic: 'plain',
    sampledAt: org.clock.daysAgo(2),
    ratio: 0.5,
    records: 99,
    sampledBytes: 9e4,
    codec: 'gzip',
    recordsPerBatch: 1,
  };
  await within(async ({ workspace }) => {
    const stored = await storedAdvice.read(workspace, cluster.id);
    await storedAdvice.write(workspace, [[cluster.id, { ...stored, samples: [sample] }]]);
  });
  for (const folder of ['first', 'second']) {
    const { advice } = await within(scan, { '--out': `${file}-${folder}` });
    const { frees } = advice.find(({ kind }) => kind === 'compression');
    expect(frees.writtenBytesPerDay / GiB).toBeCloseTo(10, 1);
  }
});
