import { deepStrictEqual } from 'node:assert';
import { chunks, groupBy, sumOf } from '../src/model/collections.ts';
import { DAY_MS } from '../src/model/time.ts';
import { ensureKafka } from '../test/rig/java.ts';
import { startKafka } from '../test/rig/kafka.ts';
import { readCsv, scratchFolder } from '../test/support/cli.ts';
import { median, report, timeProcess, timeTopicwise } from './support.ts';

const TOPICS = Array.from({ length: 2000 }, (_, index) => `topic-${index}`);
const GROUPS = 500;
const ROUNDS = 3;

const kafka = await startKafka({ jvmFlags: ['-XX:TieredStopAtLevel=4', '-Xmx2g'] });

async function fillCluster() {
  for (const names of chunks(TOPICS, 250)) {
    await kafka.clients.createTopics(names.map((name) => ({ name, configs: { 'retention.ms': -1 } })));
  }
  const recordsOf = (topic, index) =>
    Array.from({ length: index % 5 === 0 ? 0 : 40 }, () => ({
      topic,
      value: 'v',
      timestamp: Date.now() - (index % 90) * DAY_MS,
    }));
  await kafka.clients.produce(TOPICS.flatMap(recordsOf));
  for (let group = 0; group < GROUPS; group++) {
    const topics = [1, 2, 3].map((step) => TOPICS[(group * 5 + step) % TOPICS.length]);
    await kafka.clients.commitOffsets(
      `group-${group}`,
      topics.map((topic) => ({ topic, partition: 0, offset: group % 3 === 0 ? 40 : group % 40 })),
    );
  }
}

/** With the JVM flags that Kafka's own scripts pass. */
async function kafkaTools() {
  const { classPath } = await ensureKafka();
  const tool = (name, ...args) =>
    timeProcess('java', [
      '-Xmx256M',
      '-XX:+UseG1GC',
      '-cp',
      classPath.join(':'),
      `org.apache.kafka.tools.${name}`,
      '--bootstrap-server',
      kafka.bootstrap,
      ...args,
    ]);
  const groups = await tool('consumer.group.ConsumerGroupCommand', '--describe', '--all-groups');
  const ends = await tool('GetOffsetShell', '--time', 'latest');
  const sizes = await tool('LogDirsCommand', '--describe');
  // These two complete the facts that the scan reads: start offsets and last writes.
  const rest = [
    await tool('GetOffsetShell', '--time', 'earliest'),
    await tool('GetOffsetShell', '--time', 'max-timestamp'),
  ];
  const once = groups.seconds + ends.seconds + sizes.seconds;
  return { groups, ends, sizes, once, sameFacts: once + sumOf(rest, ({ seconds }) => seconds) };
}

function checkAgreement(rows, { groups, ends, sizes }) {
  const fields = (text, separator) => text.split('\n').map((line) => line.trim().split(separator));
  const lags = groupBy(
    fields(groups.stdout, /\s+/).filter(([group]) => group.startsWith('group-')),
    ([, topic]) => topic,
  );
  const endOf = new Map(fields(ends.stdout, ':').map(([topic, partition, end]) => [topic, `${partition}=${end}`]));
  const { brokers } = JSON.parse(sizes.stdout.slice(sizes.stdout.indexOf('{')));
  const sizeOf = new Map(brokers[0].logDirs[0].partitions.map(({ partition, size }) => [partition, size]));
  deepStrictEqual(
    new Map(
      rows.map((row) => [row.topic_name, [Number(row.consumer_lag), row.end_offsets, Number(row.retained_bytes)]]),
    ),
    new Map(
      TOPICS.map((topic) => [
        topic,
        [sumOf(lags.get(topic) ?? [], (line) => Number(line[5])), endOf.get(topic), sizeOf.get(`${topic}-0`)],
      ]),
    ),
  );
}

try {
  await fillCluster();
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    const cwd = scratchFolder();
    const scan = () => timeTopicwise(['scan', '--brokers', kafka.bootstrap, '--tls=false'], { cwd });
    const [tools, first, later] = [await kafkaTools(), await scan(), await scan()];
    checkAgreement(readCsv(cwd, 'topicwise-report', 'orphaned_topics.csv'), tools);
    rounds.push({ once: tools.once, sameFacts: tools.sameFacts, first: first.seconds, later: later.seconds });
  }
  const middle = (name) => median(rounds.map((round) => round[name]));
  console.log(`  ${TOPICS.length} topics and ${GROUPS} groups; lag, end offsets and sizes agree with Kafka's tools`);
  report("Kafka's three tools, for the same facts (get-offsets three times)", middle('sameFacts'), 's');
  report("Kafka's three tools, once each", middle('once'), 's');
  for (const [name, label] of [
    ['first', 'first scan, which waits between two offset samples'],
    ['later', 'later scan'],
  ]) {
    report(label, middle(name), 's');
    report('  against the same facts', middle('sameFacts') / middle(name), 'times as fast', { atLeast: 3 });
    report('  against each tool once', middle('once') / middle(name), 'times as fast');
  }
} finally {
  await kafka.stop();
}
