import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { sumOf } from '../../src/model/collections.ts';
import { DAY_MS } from '../../src/model/time.ts';
import { storedOwnReads } from '../../src/store/own-reads.ts';
import { advise } from '../../src/workflows/advise/advise.ts';
import { scan } from '../../src/workflows/scan.ts';
import { runJava } from '../rig/java.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { scratchFolder } from '../support/cli.ts';
import { inRun } from '../support/run.ts';

const SHAPES = ['json', 'avro', 'random', 'skewed'];
const HISTORIES = [...SHAPES, 'growing', 'future', 'slow'].map((shape) => `history-${shape}`);
const LIVE = ['fast', 'slow'].flatMap((pace) => SHAPES.map((shape) => `${pace}-${shape}`));
const MiB = 2 ** 20;
const LONG = { 'retention.ms': -1, 'segment.bytes': MiB, 'message.timestamp.after.max.ms': 400 * DAY_MS };

let kafka: KafkaCluster;
let result: Awaited<ReturnType<typeof advise>>;
let home: string;

function onDisk(topic: string): number {
  const logDir = kafka.brokers[0]?.logDir ?? '';
  const segments = [0, 1].flatMap((partition) => {
    const folder = join(logDir, `${topic}-${partition}`);
    return readdirSync(folder).flatMap((file) => (file.endsWith('.log') ? join(folder, file) : []));
  });
  return sumOf(segments, (file) => statSync(file).size);
}

function inFolder(folder: string, work, env = {}) {
  const base = { TOPICWISE_HOME: folder, ADVICE_LEAST_SAVING: '0', OFFSET_SAMPLE_SECONDS: '0' };
  const flags = { '--brokers': kafka.bootstrap, '--tls': 'false', '--out': join(folder, 'out') };
  return inRun({ env: { ...base, ...env }, flags }, work);
}

async function bytesRead(folder: string): Promise<number> {
  const reads = await inFolder(folder, (run) => storedOwnReads.read(run.workspace, kafka.clusterId));
  return sumOf(reads ?? [], ({ bytes }) => bytes);
}

const adviceOn = (kind: string, topic: string) => result.advice.find((one) => one.kind === kind && one.name === topic);

beforeAll(async () => {
  kafka = await startKafka({ properties: { 'log.retention.check.interval.ms': 300, 'log.initial.task.delay.ms': 0 } });
  const { clients } = kafka;
  const guarded = ['lagging', 'caught-up', 'gone-quiet', 'table'];
  await clients.createTopics([
    ...HISTORIES.map((name) => ({ name, partitions: 2, configs: LONG })),
    ...LIVE.flatMap((name) => [name, `${name}-zstd`]).map((name) => ({ name, partitions: 2 })),
    ...guarded.map((name) => ({
      name,
      configs: { ...LONG, 'cleanup.policy': name === 'table' ? 'compact,delete' : 'delete' },
    })),
  ]);
  await runJava(new URL('workloads/Payloads.java', import.meta.url), [kafka.bootstrap]);
  const daily = (topic: string) =>
    Array.from({ length: topic === 'gone-quiet' ? 25 : 31 }, (_, day) => ({
      topic,
      key: `k${day}`,
      value: 'v'.repeat(1000),
      timestamp: Date.now() - (30 - day) * DAY_MS,
    }));
  await clients.produce(guarded.flatMap(daily));
  await clients.commitOffsets('stopped', [{ topic: 'lagging', partition: 0, offset: 24 }]);
  await clients.commitOffsets('nightly', [{ topic: 'caught-up', partition: 0, offset: 30 }]);
  await clients.commitOffsets('reader', [{ topic: 'history-future', partition: 0, offset: 23_990 }]);
  home = scratchFolder();
  result = await inFolder(home, advise);
}, 240_000);

afterAll(() => kafka?.stop());

it('spares a lagging group, a topic that would be emptied and a table', () => {
  const advised = ['lagging', 'caught-up', 'gone-quiet', 'table'].filter((topic) => adviceOn('retention', topic));
  expect(advised).toEqual(['caught-up']);
  expect(adviceOn('retention', 'caught-up')).toMatchObject({
    applyCandidate: false,
    risk: expect.stringMatching(/^Without metrics.*--include-quiet/),
    monthlySaving: undefined,
  });
  expect(adviceOn('retention', 'history-future')).toMatchObject({
    applyCandidate: false,
    risk: expect.stringContaining('future'),
  });
});

it('never promises a size over 10% below what the Java producer reaches with zstd', () => {
  const errors = LIVE.flatMap((topic) => {
    const saved = adviceOn('compression', topic)?.frees?.storedBytes;
    return saved ? { topic, error: (onDisk(topic) - saved) / onDisk(`${topic}-zstd`) - 1 } : [];
  });
  console.info(errors.map(({ topic, error }) => `${topic}: size ${(error * 100).toFixed(1)}%`).join('\n'));
  expect(errors.filter(({ error }) => error < -0.1)).toEqual([]);
  expect(errors.map(({ topic }) => topic)).toEqual(expect.arrayContaining(['fast-json', 'fast-avro', 'fast-skewed']));
  expect(errors.find(({ topic }) => topic === 'fast-json')?.error).toBeLessThan(0.5);
  expect(['slow-random', 'fast-json-zstd', 'fast-avro-zstd'].filter((topic) => adviceOn('compression', topic))).toEqual(
    [],
  );
});

it('reads records only within its budget, notes that as its own, and keeps none', async () => {
  const [unasked, asked] = [scratchFolder(), scratchFolder()];
  const scanned = await inFolder(unasked, scan);
  expect(scanned.advice.filter(({ kind }) => kind === 'compression')).toEqual([]);
  expect(scanned.advice.find(({ name }) => name === 'history-skewed').estimated).toContain('one size');
  const limited = await inFolder(asked, scan, { ADVICE_SAMPLE_BYTES: '2MB' });
  const sampled = (await bytesRead(asked)) - (await bytesRead(unasked));
  expect(sampled).toBeGreaterThan(MiB);
  expect(sampled).toBeLessThanOrEqual(2 * MiB);
  expect(limited.gaps).toContainEqual(expect.objectContaining({ subject: 'compression', required: false }));

  const files = readdirSync(home, { recursive: true, encoding: 'utf8' }).map((file) => join(home, file));
  const texts = files
    .filter((file) => statSync(file).isFile())
    .map((file) => (file.endsWith('.gz') ? gunzipSync(readFileSync(file)) : readFileSync(file)).toString());
  expect([...texts, JSON.stringify(result)].filter((text) => text.includes('SKU-'))).toEqual([]);
});

it('goes on with its compression samples in a scan that takes none', async () => {
  const compressible = ({ advice }) => advice.flatMap(({ kind, name }) => (kind === 'compression' ? name : [])).sort();
  rmSync(join(home, 'out'));
  expect(compressible(result)).not.toEqual([]);
  expect(compressible(await inFolder(home, scan))).toEqual(compressible(result));
});

it('never promises over 10% more bytes than the broker then frees', async () => {
  const before = new Map(HISTORIES.map((topic) => [topic, onDisk(topic)]));
  const freed = (topic: string) => (before.get(topic) ?? 0) - onDisk(topic);
  for (const topic of HISTORIES) {
    await kafka.clients.setTopicConfigs(topic, { 'retention.ms': adviceOn('retention', topic)?.retention?.toMs ?? -1 });
  }
  let last = '';
  const hasSettled = () => {
    const [earlier, now] = [last, HISTORIES.map(freed)];
    last = String(now);
    expect(now).not.toContain(0);
    expect(last).toBe(earlier);
  };
  await vi.waitFor(hasSettled, { timeout: 60_000, interval: 1500 });
  const shares = HISTORIES.map((topic) => ({
    topic,
    share: (adviceOn('retention', topic)?.frees?.storedBytes ?? 0) / freed(topic),
  }));
  console.info(shares.map(({ topic, share }) => `${topic}: freed ${((share - 1) * 100).toFixed(1)}%`).join('\n'));
  expect(shares.filter(({ share }) => share > 1.1 || share < 0.6)).toEqual([]);
});
