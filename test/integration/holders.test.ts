import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { everyCluster } from '../../src/collect/clusters.ts';
import { collectDependencies } from '../../src/collect/dependencies/graph.ts';
import { auditTopics } from '../../src/workflows/topics/audit.ts';
import type { ConnectWorker } from '../rig/connect.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { addMirrorConnectors, startMirrorMaker, startMirrorWorker } from '../rig/mirror-maker.ts';
import { topicwise } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { scratchFile } from '../support/simulated.ts';

const PATIENTLY = { timeout: 150_000, interval: 500 };
const COMPACTED = { 'cleanup.policy': 'compact' };

let source: KafkaCluster;
let target: KafkaCluster;

const entryOf = (kafka: KafkaCluster, more: object = {}) => ({
  kafka: { brokers: kafka.bootstrap, tls: false },
  ...more,
});

/** The graph and the findings of the first entry's cluster. */
function audit(...clusters: object[]) {
  return inRun({ env: { CONFIG_FILE: scratchFile('topicwise.yaml', stringify({ clusters })) } }, async (run) => {
    const [cluster] = await everyCluster(run);
    const [graph, { findings }] = [await collectDependencies(run, cluster), await auditTopics(run, [cluster])];
    const holdersOf = (topic: string) =>
      findings.find(({ name }) => name === topic)?.dependants.filter(({ role }) => role === 'holder');
    return {
      names: findings.map(({ name }) => name),
      gaps: graph.gaps.map(({ subject, required }) => `${subject}${required ? ' (required)' : ''}`),
      why: (topic: string) =>
        holdersOf(topic)
          ?.map(({ detail }) => detail)
          .join(' '),
    };
  });
}

beforeAll(async () => {
  [source, target] = await Promise.all([startKafka(), startKafka()]);
  await source.clients.createTopics([
    ...['ref.mirrored', 'ref.empty', 'bystander', 'connect-four.games', 'bookings', 'bookings.DLT'],
    ...['_schemas', 'team-schemas', 'order-status'].map((name) => ({ name, configs: COMPACTED })),
  ]);
  await target.clients.createTopics(['native']);
  await source.clients.produce([
    { topic: 'ref.mirrored', value: 'v' },
    { topic: 'team-schemas', key: '{"keytype":"NOOP","magic":0}' },
    { topic: 'order-status', key: 'order-1', value: 'paid' },
  ]);
});

afterAll(() => Promise.all([source?.stop(), target?.stop()]));

describe('a broker with no Connect, registry address or mirror', () => {
  test('leaves no kind of holder unchecked', async () => {
    expect((await audit(entryOf(source))).gaps).toEqual([]);
  });

  test("a registry's store is never a candidate, and a user's connect- topic is audited", async () => {
    const { names, why } = await audit(entryOf(source));
    expect(names).toContain('connect-four.games');
    expect(names).not.toContain('_schemas');
    expect([why('team-schemas'), why('order-status')]).toEqual([expect.stringContaining('keeps its schemas'), '']);
  });

  test('the empty dead-letter topic of a topic with readers is held', async () => {
    await source.clients.startConsumer({ group: 'desk', topics: ['bookings'] });
    expect((await audit(entryOf(source))).why('bookings.DLT')).toContain('failed records of bookings');
  });
});

describe('MirrorMaker 2 on a Connect worker', () => {
  let worker: ConnectWorker;
  const withWorker = () => entryOf(target, { connect: { url: worker.url } });

  beforeAll(async () => {
    worker = await startMirrorWorker(target);
    await addMirrorConnectors(worker, { source, target, config: { topics: 'ref\\..*' } });
    await vi.waitFor(async () => {
      expect(await target.clients.listTopics()).toEqual(
        expect.arrayContaining(['source.ref.mirrored', 'source.ref.empty', 'source.checkpoints.internal']),
      );
      expect(await source.clients.readTopic('mm2-offset-syncs.target.internal')).not.toEqual([]);
    }, PATIENTLY);
  });

  afterAll(() => worker?.stop());

  test('holds what it copies on the source, and nothing else', async () => {
    const { why, gaps } = await audit(entryOf(source), withWorker());
    for (const topic of ['ref.mirrored', 'ref.empty']) expect(why(topic)).toContain(`copies it to ${target.clusterId}`);
    expect(why('mm2-offset-syncs.target.internal')).toContain('MirrorMaker 2');
    expect([why('bystander'), gaps]).toEqual(['', []]);
  });

  test('holds its copies and checkpoints on the target', async () => {
    const { why, gaps } = await audit(withWorker(), entryOf(source));
    for (const topic of ['source.ref.mirrored', 'source.ref.empty', 'source.checkpoints.internal'])
      expect(why(topic)).toContain('Connector mirror-');
    expect([why('native'), gaps]).toEqual(['', []]);
  });

  test('is known by its traces where its worker is not configured', async () => {
    const [ofSource, ofTarget] = [await audit(entryOf(source)), await audit(entryOf(target))];
    expect([ofSource.why('ref.mirrored'), ofSource.gaps]).toEqual([expect.stringContaining('copied'), ['MirrorMaker']]);
    expect(ofTarget.why('source.ref.empty')).toContain('MirrorMaker 2');
    expect(ofTarget.gaps.sort()).toEqual(['MirrorMaker', 'connectors']);
  });

  test('with no topics key, holds every topic of the source', async () => {
    await addMirrorConnectors(worker, { source, target });
    await vi.waitFor(async () => expect(await target.clients.listTopics()).toContain('source.bystander'), PATIENTLY);
    expect((await audit(entryOf(source), withWorker())).why('bystander')).toContain('copies it');
  });

  test('a dump hides what a plugin declares to be a password, whatever it looks like', async () => {
    const certificates = 'ssl.keystore.certificate.chain';
    await addMirrorConnectors(worker, { source, target, config: { [certificates]: 'plain words' } });
    const { cwd, stdout } = await topicwise(['connectors', 'dump', '--json'], { env: { CONNECT_URL: worker.url } });
    const { file, redactedKeys } = JSON.parse(stdout).connectors.find(
      ({ name }: { name: string }) => name === 'mirror-source',
    );
    expect(redactedKeys).toEqual([certificates]);
    expect(await readFile(join(cwd, file), 'utf8')).not.toContain('plain words');
  });
});

test('a dedicated MirrorMaker 2, which has no address, is read from its config topic', async () => {
  await source.clients.createTopics(['solo.one', 'late-bystander']);
  const mirror = await startMirrorMaker({ source, target, config: { topics: 'solo\\..*' } });
  try {
    await vi.waitFor(async () => expect(await target.clients.listTopics()).toContain('source.solo.one'), PATIENTLY);
    const ofSource = await audit(entryOf(source), entryOf(target));
    expect(ofSource.why('solo.one')).toContain(`copies it to ${target.clusterId}`);
    expect([ofSource.why('late-bystander'), ofSource.gaps]).toEqual(['', []]);
    const { why } = await audit(entryOf(target), entryOf(source));
    expect(why('source.solo.one')).toContain('into it');
    for (const store of ['configs', 'offsets', 'status'])
      expect(why(`mm2-${store}.source.internal`)).toContain('its own state');
  } finally {
    await mirror.stop();
  }
});
