import { deepStrictEqual, strictEqual } from 'node:assert';
import { sumOf } from '../src/model/collections.ts';
import { runKafkaTool } from '../test/rig/java.ts';
import { startKafka } from '../test/rig/kafka.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { report, timeTopicwise } from './support.ts';

// `npm run bench -- backup zstd` measures a compressed topic.
const [compression = 'none'] = process.argv.slice(2);
const TOPIC = { name: 'ledger', partitions: 6 };
const RECORDS = 1_000_000;
const RECORD_BYTES = 1000;
const MEGABYTES = (RECORDS * RECORD_BYTES) / 1e6;

const kafka = await startKafka({ jvmFlags: ['-XX:TieredStopAtLevel=4'] });

const cwd = scratchFolder();

async function measure(label: string, ...args: string[]): Promise<void> {
  const timing = await timeTopicwise([...args, '--yes', '--brokers', kafka.bootstrap, '--tls=false'], { cwd });
  report(`${label}, speed`, MEGABYTES / timing.seconds, 'MB/s');
  report(`${label}, client CPU`, timing.cpuSeconds, 's');
  report(`${label}, peak memory`, timing.peakMegabytes, 'MB', { atMost: 300 });
}

try {
  await kafka.clients.createTopics([TOPIC]);
  await runKafkaTool('org.apache.kafka.tools.ProducerPerformance', [
    ...['--bootstrap-server', kafka.bootstrap, '--topic', TOPIC.name, '--throughput', '-1'],
    ...['--num-records', String(RECORDS), '--record-size', String(RECORD_BYTES)],
    ...['--command-property', 'batch.size=131072', `compression.type=${compression}`],
  ]);
  const deletion = ['topics', 'delete', '--topics', TOPIC.name, '--force'];
  await measure('Backing up, verifying and deleting 1 GB', ...deletion);
  deepStrictEqual(await kafka.clients.listTopics(), []);
  await measure('Verifying and restoring 1 GB', 'undo');
  const ends = await runKafkaTool('org.apache.kafka.tools.GetOffsetShell', [
    '--bootstrap-server',
    kafka.bootstrap,
    '--topic',
    TOPIC.name,
  ]);
  strictEqual(
    sumOf(ends.trim().split('\n'), (line) => Number(line.split(':')[2])),
    RECORDS,
  );
} finally {
  await kafka.stop();
}
