import { readCsv, scratchFolder } from '../test/support/cli.ts';
import { startSandboxProcess } from '../test/support/sandbox-process.ts';
import { median, report, timeProcess, timeTopicwise } from './support.ts';

const TOPICS = 10_000;
const GROUPS = 200;
const GROUPS_A_PAGE = 1000;

async function startUp() {
  const [ours, bare] = [[], []];
  for (let round = 0; round < 15; round++) {
    bare.push((await timeProcess(process.execPath, ['-e', '0'])).seconds);
    ours.push((await timeTopicwise(['--help'])).seconds);
  }
  report('--help', median(ours) * 1000, 'ms');
  report('--help over node -e 0', median(ours) / median(bare), 'times', { atMost: 4 });
}

async function demo() {
  report('demo', (await timeTopicwise(['demo'])).seconds, 's', { atMost: 10 });
}

async function largeCluster() {
  const sandbox = await startSandboxProcess({ topics: TOPICS, groups: GROUPS }, { latencyMs: 50 });
  const kafkaOnly = Object.entries(await sandbox.env()).filter(([name]) => !/REGISTRY|FLINK/.test(name));
  const cwd = scratchFolder();
  const timing = await timeTopicwise(['topics', 'orphaned', '--include-cost-estimate'], {
    cwd,
    env: Object.fromEntries(kafkaOnly),
  });
  const counts = await sandbox.takeCounts();
  await sandbox.close();
  if (readCsv(cwd, 'orphaned_topics.csv').length !== TOPICS) throw new Error('Some topics were not judged.');

  // The lists of topics, configs and groups; a lag call a group; and three metrics, of which the silent tenth has one.
  const minimum = 3 + GROUPS + (TOPICS + 2 * 0.9 * TOPICS) / GROUPS_A_PAGE;
  console.log(
    `  topics orphaned with configs, ${TOPICS} topics and ${GROUPS} groups at 50 ms a request:`,
    counts.byRoute,
  );
  report('time', timing.seconds, 's');
  report('requests', counts.total, `against a minimum of ${minimum}`);
  report('requests over the minimum', counts.total / minimum, 'times', { atMost: 1.2 });
  report('the same without the lag calls', (counts.total - GROUPS) / (minimum - GROUPS), 'times');
  report('peak memory', timing.peakMegabytes, 'MB', { atMost: 400 });
}

await startUp();
await demo();
await largeCluster();
