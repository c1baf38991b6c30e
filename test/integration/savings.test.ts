import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { DAY_MS } from '../../src/model/time.ts';
import type { Run } from '../../src/run/run.ts';
import {
  applyAdvice,
  deleteConnectors,
  listBackups,
  restoreTopics,
  undoRun,
} from '../../src/workflows/changes/index.ts';
import { type ConnectWorker, startConnect } from '../rig/connect.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { scratchFolder } from '../support/cli.ts';
import { said, statuses } from '../support/estate.ts';
import { inRun } from '../support/run.ts';

const PATIENTLY = { timeout: 120_000, interval: 200 };

let kafka: KafkaCluster;
let worker: ConnectWorker;

beforeAll(async () => {
  kafka = await startKafka();
  worker = await startConnect(kafka);
});

afterAll(async () => {
  await worker?.stop();
  await kafka?.stop();
});

function user(env = {}) {
  const folder = scratchFolder();
  const common = { '--brokers': kafka.bootstrap, '--tls': false, '--yes': 'true' };
  const act = <T>(work: (run: Run) => Promise<T>, flags = {}): Promise<T> =>
    inRun({ env: { ...env, TOPICWISE_HOME: join(folder, 'home') }, flags: { ...common, ...flags } }, work);
  return { folder, act, undo: (flags = {}) => act((run) => undoRun(run, undefined), flags) };
}

test('advise apply backs up a topic that is being written to, spares a lagging reader, and is undone', async () => {
  const { folder, act, undo } = user();
  const configs = { 'retention.ms': String(90 * DAY_MS) };
  await kafka.clients.createTopics(['clicks', 'lagged'].map((name) => ({ name, configs })));
  const aged = (topic: string) =>
    [40, 20, 0].map((days) => ({ topic, value: `${days} days`, timestamp: Date.now() - days * DAY_MS }));
  await kafka.clients.produce([...aged('clicks'), ...aged('lagged')]);
  await kafka.clients.commitOffsets('slow', [{ topic: 'lagged', partition: 0, offset: 0 }]);
  const file = join(folder, 'advice.csv');
  const rows = ['clicks', 'lagged'].map((name) => `retention,${name},keep 90 days,keep 7 days,True`);
  await writeFile(file, ['kind,name,current,proposed,apply_candidate', ...rows].join('\n'));
  const retention = async () => (await kafka.clients.topicConfigs('clicks'))['retention.ms'];

  let isWriting = true;
  const writer = (async () => {
    while (isWriting) await kafka.clients.produce([{ topic: 'clicks', value: 'new' }]);
  })();
  const report = await act(applyAdvice, { '--input-file': file, '--include-quiet': 'true' }).finally(() => {
    isWriting = false;
  });
  await writer;
  expect(statuses(report), said(report)).toEqual({ clicks: 'done', lagged: 'refused' });
  expect(said(report, 'lagged')).toMatch(/Group slow may be over/);
  expect(await retention()).toBe(String(7 * DAY_MS));

  await undo();
  expect(await retention()).toBe(String(90 * DAY_MS));
  const [backup] = await act(listBackups);
  expect(statuses(await act(restoreTopics, { '--from': backup.folder, '--as': 'clicks-old' }))).toEqual({
    'clicks-old': 'done',
  });
  const restored = await kafka.clients.readTopic('clicks-old');
  expect(restored.slice(0, 3).map(({ value }) => value)).toEqual(['40 days', '20 days', '0 days']);
}, 180_000);

test("a worker's deleted connector comes back at its saved offsets, with the secret that the user gives", async () => {
  const { folder, act, undo } = user({ CONNECT_URL: worker.url });
  const [file, url] = [join(folder, 'lines.txt'), `${worker.url}/connectors/lines`];
  const ask = async (path: string) => (await fetch(`${url}/${path}`)).json();
  await writeFile(file, 'one\ntwo\n');
  await kafka.clients.createTopics(['lines']);
  const source = { 'connector.class': 'org.apache.kafka.connect.file.FileStreamSourceConnector', file, topic: 'lines' };
  await worker.addConnector('lines', { ...source, 'db.password': 'hunter2-hunter2' });
  await vi.waitFor(async () => expect((await ask('offsets')).offsets[0].offset.position).toBe(8), PATIENTLY);
  const config = await ask('config');

  const report = await act(deleteConnectors, { '--connectors': 'lines', '--force': 'true' });
  expect(statuses(report), said(report)).toEqual({ lines: 'done' });
  expect(await readFile(join(folder, 'home/journal/1.jsonl'), 'utf8')).not.toContain('hunter2');

  // A worker keeps a deleted connector's offsets, so they are wiped to show that undo brings its own.
  const send = async (method: string, to: string, body?: object) => {
    const request = { method, headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    await vi.waitFor(async () => expect((await fetch(to, request)).ok).toBe(true), PATIENTLY);
  };
  await send('POST', `${worker.url}/connectors`, { name: 'lines', config: source, initial_state: 'STOPPED' });
  await send('DELETE', `${url}/offsets`);
  await send('DELETE', url);

  await appendFile(file, 'three\n');
  await writeFile(join(folder, 'secrets.json'), JSON.stringify({ lines: config }));
  const undone = await undo({ '--secrets-file': join(folder, 'secrets.json') });
  expect(statuses(undone), said(undone)).toEqual({ lines: 'done' });
  expect(await ask('config')).toEqual(config);
  await vi.waitFor(async () => expect((await ask('offsets')).offsets[0].offset.position).toBe(14), PATIENTLY);
  expect((await kafka.clients.readTopic('lines')).map(({ value }) => value)).toEqual(['one', 'two', 'three']);
}, 180_000);
