import { strictEqual } from 'node:assert';
import { fileURLToPath } from 'node:url';
import { sumOf } from '../src/model/collections.ts';
import { runKafkaTool } from '../test/rig/java.ts';
import { startKafka } from '../test/rig/kafka.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { report, timeProcess } from './support.ts';

// `npm run bench -- backup zstd` measures a compressed topic.
const [compression = 'none'] = process.argv.slice(2);
const TOPIC = { name: 'ledger', partitions: 6 };
const RECORDS = 1_000_000;
const RECORD_BYTES = 1000;
const MEGABYTES = (RECORDS * RECORD_BYTES) / 1e6;

const kafka = await startKafka({ jvmFlags: ['-XX:TieredStopAtLevel=4'] });

async function measure(label: string, step: string, ...args: string[]): Promise<string> {
  const script = fileURLToPath(new URL('backup/step.ts', import.meta.url));
  const cwd = fileURLToPath(new URL('..', import.meta.url));
  const timing = await timeProcess(process.execPath, ['--import', 'tsx', script, step, kafka.bootstrap, ...args], {
    cwd,
  });
  report(`${label}, speed`, MEGABYTES / timing.seconds, 'MB/s');
  report(`${label}, client CPU`, timing.cpuSeconds, 's');
  report(`${label}, peak memory`, timing.peakMegabytes, 'MB', { atMost: 300 });
  return timing.stdout;
}

try {
  await kafka.clients.createTopics([TOPIC]);
  await runKafkaTool('org.apache.kafka.tools.ProducerPerformance', [
    ...['--bootstrap-server', kafka.bootstrap, '--topic', TOPIC.name, '--throughput', '-1'],
    ...['--num-records', String(RECORDS), '--record-size', String(RECORD_BYTES)],
    ...['--command-property', 'batch.size=131072', `compression.type=${compression}`],
  ]);
  const backup = await measure('Backing up and verifying 1 GB', 'backup', TOPIC.name, scratchFolder());
  strictEqual(JSON.parse(backup).records, RECORDS);
  await kafka.clients.deleteTopics([TOPIC.name]);
  await kafka.clients.createTopics([TOPIC]);
  await measure('Verifying and restoring 1 GB', 'restore', backup);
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
