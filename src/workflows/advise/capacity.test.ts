import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test/support/cli.ts';
import { inRun } from '../../../test/support/run.ts';
import { sandboxFor } from '../../../test/support/sandbox-client.ts';
import { sumOf } from '../../model/collections.ts';
import { DAY_MS, DAYS_PER_MONTH } from '../../model/time.ts';
import { GiB, nightly, Organisation, rhythm } from '../../sandbox/index.ts';
import { DEFAULT_QUIRKS } from '../../sandbox/quirks.ts';
import { chargesOn } from '../../sandbox/services/billing/charges.ts';
import { Random } from '../../sandbox/state/random.ts';
import { advise } from './advise.ts';

async function adviceFor(org) {
  const sandbox = await sandboxFor(org);
  const results = [];
  for (const { id } of org.clusters) {
    const folder = scratchFolder();
    const env = { ...sandbox.env(id), TOPICWISE_HOME: folder };
    results.push(await inRun({ env, flags: { '--out': join(folder, 'advice.csv') } }, advise));
  }
  expect(sandbox.writes()).toEqual([]);
  const dollars = (part) => sumOf(results, ({ savings }) => savings[part]) / 10_000;
  return {
    advice: results.flatMap(({ advice }) => advice),
    promised: dollars('monthly'),
    estimated: dollars('estimatedMonthly'),
  };
}

function addStream(cluster, name, flow, partitions = 6) {
  cluster.addTopic(name, { partitions, bytesIn: flow, bytesOut: flow, producer: 'sa-1', consumers: ['sa-2'] });
  cluster.addGroup(`${name}-reader`, { members: 2, reads: [name] });
}

function nextMonthsBill(org) {
  const from = (Math.floor(org.clock.now() / DAY_MS) + 30) * DAY_MS;
  const lines = Array.from({ length: 7 }, (_, day) => chargesOn(org, from + day * DAY_MS, DEFAULT_QUIRKS));
  return (sumOf(lines.flat(), ({ amount }) => amount) / 7) * DAYS_PER_MONTH;
}

it.each([1, 2, 3])('promises for estate %i what the bill loses once all of the advice is taken', async (seed) => {
  const random = new Random(seed);
  const org = new Organisation({ bill: { discount: random.between(0, 0.3) } });
  const flow = () => rhythm(random.magnitude(5 * GiB, 200 * GiB), { seed: random.integer(1, 1000) });
  const roomy = org.addCluster({ name: 'roomy', kind: 'Dedicated', units: random.integer(4, 6) });
  const elastic = org.addCluster({ name: 'elastic', kind: 'Standard' });
  const legacy = org.addCluster({ name: 'legacy', kind: 'Standard', paysPerPartition: true });
  const idle = org.addCluster({ name: 'idle', kind: 'Dedicated', units: 2 });
  for (const cluster of [roomy, elastic, legacy]) addStream(cluster, 'orders', flow());
  for (const cluster of [elastic, legacy]) addStream(cluster, 'wide', flow(), random.integer(900, 1500));
  elastic.addTopic('forgotten', { partitions: 700 });
  idle.addTopic('leftover');
  const sink = roomy.addConnector('sink', {
    tasks: Array(10).fill('RUNNING'),
    records: 1e5,
    config: { topics: 'orders' },
  });
  // The service sets the units of a Standard cluster, at 250 partitions each and two for several zones.
  const scale = () => {
    const units = Math.ceil(sumOf(elastic.topics.values(), ({ partitions }) => partitions) / 250);
    elastic.units = Math.max(units, 2);
  };
  scale();

  const { advice, promised } = await adviceFor(org);
  expect(advice.map(({ kind, name }) => `${kind} ${name}`).sort()).toEqual([
    'capacity elastic',
    'capacity roomy',
    'connector sink',
    'empty_cluster idle',
    'partitions wide',
    'partitions wide',
  ]);
  const untouched = nextMonthsBill(org);
  elastic.topics.delete('forgotten');
  for (const { kind, clusterId, name, proposed } of advice) {
    const cluster = org.clusters.find(({ id }) => id === clusterId);
    const count = Number(/\d+/.exec(proposed)?.[0]);
    if (kind === 'partitions') cluster.topic(name).partitions = count;
    if (kind === 'capacity' && cluster === roomy) roomy.units = count;
    if (kind === 'empty_cluster') cluster.units = 0;
    if (kind === 'connector') sink.tasks.length = count;
  }
  scale();
  // No promise counts on connections going with the partitions, as they do here, so it may be a little low.
  const fell = untouched - nextMonthsBill(org);
  expect(promised).toBeLessThan(fell * 1.01);
  expect(promised).toBeGreaterThan(fell * 0.9);
});

it('keeps the units that a nightly peak needs, though the daily mean would fit the smallest cluster', async () => {
  const org = new Organisation();
  const cluster = org.addCluster({ kind: 'Dedicated', units: 4 });
  addStream(cluster, 'batch', nightly(1000 * GiB, { minutes: 120 }), 48);
  expect((await adviceFor(org)).advice.filter(({ kind }) => kind === 'capacity')).toEqual([]);
});

it('calls a cluster without topics unconfirmed after a week of metrics', async () => {
  const org = new Organisation();
  org.addCluster({ kind: 'Dedicated', units: 4 });
  const { advice, estimated } = await adviceFor(org);
  expect(advice).toMatchObject([{ kind: 'empty_cluster', reason: expect.stringContaining('unconfirmed') }]);
  expect(estimated).toBeCloseTo(nextMonthsBill(org), 0);
});

it.each([
  [2, 0],
  [4, 4],
])('asks a cluster of %i CKUs for its hourly load only if one could go', async (units, expected) => {
  const org = new Organisation();
  addStream(org.addCluster({ kind: 'Dedicated', units }), 'orders', GiB);
  const sandbox = await sandboxFor(org, { logBodies: true });
  await inRun({ env: sandbox.env(), flags: { '--out': join(scratchFolder(), 'advice.csv') } }, advise);
  const hourly = sandbox.requests.map((request) => JSON.stringify(request)).filter((text) => text.includes('PT1H'));
  expect(hourly.filter((text) => /request_|response_|connection_count/.test(text))).toHaveLength(expected);
});
