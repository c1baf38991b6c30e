import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parse } from 'yaml';
import { STATUS } from '../src/migrate/transactions/state-record.ts';
import type { KafkaRecord } from '../src/sources/kafka/batches/format.ts';
import { connectKafka } from '../src/sources/kafka/connection.ts';
import { readOffsets } from '../src/sources/kafka/offsets.ts';
import { runJava } from '../test/rig/java.ts';
import { startKafka } from '../test/rig/kafka.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { median, report, type Timing, timeProcess, timeTopicwise } from './support.ts';
import { batchOf, recordsIn, writePartition } from './transactions/backlog.ts';
import { fetchAndDiscard } from './transactions/discard.ts';

// npm run bench -- transactions [PATH OF A txn-discovery BINARY]
const peer = process.argv[2] && resolve(process.env.INIT_CWD ?? '.', process.argv[2]);

const APPLICATIONS = 200;
const PARTITIONS = 50;
const RECORDS = 10_000_000;
const ROUNDS = 5;
/** A run on it takes as long as starting and exiting do. */
const EMPTY_TOPIC = 'empty';
const CHURN = { topic: 'churn', ids: 6_000_000, jobs: 4, subtasks: 100, recordsPerBatch: 100 };
const BACKLOGS = [
  { topic: 'single', recordsPerBatch: 1, title: 'one to a batch, as a coordinator writes them' },
  { topic: 'packed', recordsPerBatch: 100, title: '100 to a batch, as a producer replays them' },
];

const TOPICS = [...BACKLOGS.map(({ topic }) => topic), CHURN.topic, EMPTY_TOPIC];

/** Within a value of the transaction log. */
const [PRODUCER_ID_AT, STATUS_AT] = [2, 16];

interface Outcome extends Timing {
  records: number;
  ids: number;
  groups: string[][];
}

const kafka = await startKafka({
  properties: { 'transaction.state.log.num.partitions': PARTITIONS, 'num.network.threads': 3, 'num.io.threads': 8 },
  jvmFlags: ['-XX:TieredStopAtLevel=4'],
});
try {
  await fillTopics();
  for (const { topic, title } of BACKLOGS) {
    console.log(`  ${RECORDS.toLocaleString('en-US')} records of ${APPLICATIONS} applications, ${title}`);
    await drain(topic);
  }
  const churn = await runTopicwise(CHURN.topic);
  assert.equal(churn.ids, CHURN.ids);
  assert.equal(churn.groups.length, CHURN.jobs);
  console.log(`  ${CHURN.ids.toLocaleString('en-US')} ids of ${CHURN.jobs} Flink sinks`);
  report('  wall time', churn.seconds, 's');
  report('  peak memory', churn.peakMegabytes, 'MB', { atMost: 500 });
} finally {
  await kafka.stop();
}

/** Runs real applications, and repeats what their coordinator logged into topics that are never compacted. */
async function fillTopics() {
  await runJava(new URL('transactions/Applications.java', import.meta.url), [kafka.bootstrap, String(APPLICATIONS)]);
  const configs = { 'retention.ms': -1 };
  await kafka.clients.createTopics(TOPICS.map((name) => ({ name, partitions: PARTITIONS, configs })));
  await kafka.clients.close();
  const [broker] = kafka.brokers;
  await broker.stop();
  const folderOf = (topic: string, partition: number) => join(broker.logDir, `${topic}-${partition}`);
  const logged = Array.from({ length: PARTITIONS }, (_, partition) =>
    recordsIn(folderOf('__transaction_state', partition)),
  );
  const filled = logged.filter((records) => records.length > 0);
  for (let partition = 0; partition < PARTITIONS; partition++) {
    const records = filled[partition % filled.length];
    for (const { topic, recordsPerBatch } of BACKLOGS) {
      const cycle = records.map((_, index) =>
        batchOf((at) => records[at % records.length], index * recordsPerBatch, recordsPerBatch),
      );
      const batchCount = RECORDS / PARTITIONS / recordsPerBatch;
      writePartition(folderOf(topic, partition), batchCount, recordsPerBatch, (index) => cycle[index % cycle.length]);
    }
  }
  const recordAt = checkpointsLike(filled.flat());
  const [idsPerPartition, { recordsPerBatch }] = [CHURN.ids / PARTITIONS, CHURN];
  for (let partition = 0; partition < PARTITIONS; partition++) {
    writePartition(folderOf(CHURN.topic, partition), idsPerPartition / recordsPerBatch, recordsPerBatch, (index) =>
      batchOf((at) => recordAt(at * PARTITIONS + partition), index * recordsPerBatch, recordsPerBatch),
    );
  }
  await broker.start();
  await untilServed([...TOPICS, '__consumer_offsets']);
}

/** A broker that has started takes a while more to become the leader of all its partitions. */
async function untilServed(topics: string[]) {
  const connection = await connectKafka(kafka.access);
  const isServed = async () => [...(await readOffsets(connection, topics)).values()].every(({ measured }) => measured);
  for (let tries = 0; tries < 100 && !(await isServed()); tries++) await connection.pause(500);
  connection.close();
}

/** A real PrepareCommit record for each job, under a new id and producer id for each checkpoint and subtask. */
function checkpointsLike(records: KafkaRecord[]) {
  const prepares = records.filter(({ value }) => value?.[STATUS_AT] === STATUS.prepareCommit);
  const templates = prepares.filter(({ key }) => String(key).endsWith('-0-1'));
  const key = Buffer.alloc(64);
  return (number: number): KafkaRecord => {
    const [job, turn] = [number % CHURN.jobs, Math.floor(number / CHURN.jobs)];
    const length = key.write(`flink-job${job}-${turn % CHURN.subtasks}-${Math.floor(turn / CHURN.subtasks)}`, 4);
    key.writeInt16BE(length, 2);
    const { value, timestamp } = templates[job];
    value?.writeUInt32BE(1_000_000 + number, PRODUCER_ID_AT + 4);
    return { key: key.subarray(0, 4 + length), value, timestamp, offset: 0, headers: [] };
  };
}

async function drain(topic: string) {
  // This also warms the broker up, for all who follow.
  const floorSeconds = await fetchAndDiscard(kafka.access, topic, ROUNDS);
  const peerSeconds = peer ? await windowFor(peer, topic) : 0;
  const [ours, theirs, empty]: Outcome[][] = [[], [], []];
  // They take turns, so that a slow spell of the machine falls on both.
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await runTopicwise(topic));
    empty.push(await runTopicwise(EMPTY_TOPIC));
    if (peer) theirs.push(await runPeer(peer, topic, peerSeconds));
  }
  for (const { records } of ours) assert.equal(records, RECORDS);
  const seconds = median(ours.map((run) => run.seconds));
  const cpuSeconds = median(ours.map((run) => run.cpuSeconds));
  report('  wall time, start to exit', seconds, 's');
  const fixedSeconds = median(empty.map((run) => run.seconds));
  report('  the same with no backlog', fixedSeconds, 's');
  report('  client CPU', cpuSeconds, 's');
  report('  records per second, start to exit', RECORDS / seconds, '');
  report('  peak memory', Math.max(...ours.map((run) => run.peakMegabytes)), 'MB', { atMost: 250 });
  report('  a fetch that discards its bytes', floorSeconds, 's');
  report("  share of that fetch's speed", (100 * floorSeconds) / seconds, '%');
  if (peer) compare({ ...ours[0], seconds, cpuSeconds }, fixedSeconds, theirs, peerSeconds);
}

/** The peer never stops by itself, so it gets a window that ends before the backlog does. It speeds up at first. */
async function windowFor(path: string, topic: string) {
  let seconds = 1;
  for (const share of [0.4, 0.7]) seconds *= (share * RECORDS) / (await runPeer(path, topic, seconds)).records;
  return seconds;
}

/** Their time is the window alone, without starting and exiting. */
function compare(ours: Outcome, fixedSeconds: number, theirs: Outcome[], windowSeconds: number) {
  for (const { records } of theirs) {
    assert.ok(records < RECORDS, 'txn-discovery reached the end of the backlog, so its speed is understated.');
  }
  const theirSpeed = median(theirs.map(({ records }) => records / windowSeconds));
  const theirCpu = median(theirs.map(({ cpuSeconds, records }) => cpuSeconds / records));
  report('  txn-discovery, records per second', theirSpeed, '');
  report('  txn-discovery, peak memory', Math.max(...theirs.map((run) => run.peakMegabytes)), 'MB');
  const ratioAt = (seconds: number) => RECORDS / seconds / theirSpeed;
  report('  our speed over its, with start and exit left out of both', ratioAt(ours.seconds - fixedSeconds), 'times', {
    atLeast: 3,
  });
  report('  with our start and exit counted against us', ratioAt(ours.seconds), 'times', { atLeast: 3 });
  report('  its CPU for a record over ours', theirCpu / (ours.cpuSeconds / RECORDS), 'times');
  const [{ groups }] = theirs;
  const found = groups.filter((group) => ours.groups.some((own) => group.every((name) => own.includes(name))));
  report(`  of its ${groups.length} groups, we found`, (100 * found.length) / groups.length, '%', { atLeast: 100 });
}

function runTopicwise(topic: string) {
  return outcomeOf(topic, (args, cwd) =>
    timeTopicwise(['migrate', 'transactions', '--duration', '0', ...args], { cwd }),
  );
}

function runPeer(path: string, topic: string, seconds: number) {
  return outcomeOf(topic, (args, cwd) => timeProcess(path, ['--duration', `${seconds.toFixed(3)}s`, ...args], { cwd }));
}

async function outcomeOf(topic: string, time: (args: string[], cwd: string) => Promise<Timing>): Promise<Outcome> {
  const cwd = scratchFolder();
  const connection = ['--brokers', kafka.bootstrap, '--sasl', 'none', '--tls=false'];
  const timing = await time([...connection, '--txn-state-topic', topic, '--stats-out', 'stats.json'], cwd);
  const stats = JSON.parse(readFileSync(join(cwd, 'stats.json'), 'utf8'));
  const groups: { topics: string[]; transactional_ids: string[] }[] = parse(
    readFileSync(join(cwd, 'migration.yaml'), 'utf8'),
  ).groups;
  return {
    ...timing,
    records: stats.transaction_state_log.records_seen,
    ids: stats.observed_transactional_ids,
    groups: groups.filter((group) => group.transactional_ids.length > 0).map((group) => group.topics),
  };
}
