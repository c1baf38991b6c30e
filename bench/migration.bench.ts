import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WaveInput, WaveTopic } from '../src/migrate/waves/input.ts';
import { planWaves } from '../src/migrate/waves/plan-waves.ts';
import { runbook, wavesYaml } from '../src/report/migration/wave-files.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { startSandboxProcess } from '../test/support/sandbox-process.ts';
import { report, timeTopicwise } from './support.ts';

const WAVE_TOPICS = 100_000;
const names = Array.from({ length: WAVE_TOPICS }, (_, index) => `domain-${index % 40}.events.stream-${index}`);
/** A fifth of the topics, in groups of four. */
const groups = Array.from({ length: WAVE_TOPICS / 20 }, (_, index) => names.slice(index * 4, index * 4 + 4));

async function assess(): Promise<void> {
  console.log('migrate assess: 10,000 topics, 500 principals and 10,000 ACLs, at 50 ms a request');
  const sandbox = await startSandboxProcess({ topics: 10_000, principals: 500, acls: 10_000 }, { latencyMs: 50 });
  try {
    const timing = await timeTopicwise(['migrate', 'assess', '--xlsx', 'model.xlsx'], { env: await sandbox.env() });
    const { total, cpuSeconds } = await sandbox.takeCounts();
    report('whole process, workbook included', timing.seconds, 's', { atMost: 10 });
    report('its CPU time', timing.cpuSeconds, 's');
    report("the sandbox's CPU time", cpuSeconds, 's');
    report('peak memory', timing.peakMegabytes, 'MB');
    report('requests', total, '');
  } finally {
    await sandbox.close();
  }
}

async function wavesFromFile(): Promise<void> {
  console.log('migrate waves: 100,000 topics from a migration.yaml');
  const list = (topics: string[], indent: string) => topics.map((topic) => `${indent}- ${topic}\n`).join('');
  const entries = groups.map((topics, index) => `  - name: group-${index + 1}\n    topics:\n${list(topics, '      ')}`);
  const file = join(scratchFolder(), 'migration.yaml');
  writeFileSync(file, `groups:\n${entries.join('')}individual_topics:\n${list(names.slice(groups.length * 4), '  ')}`);
  const timing = await timeTopicwise(['migrate', 'waves', '--transactions', file]);
  report('whole process', timing.seconds, 's', { atMost: 3 });
  report('its CPU time', timing.cpuSeconds, 's');
  report('peak memory', timing.peakMegabytes, 'MB');
}

function wavesWithReaders(): void {
  console.log('migrate waves: 100,000 collected topics with sizes, teams, subjects and 20,000 overlapping readers');
  const topics = names.map(
    (name, index): WaveTopic => ({
      name,
      partitions: 1 + (index % 12),
      bytes: (index % 97) * 2 ** 26,
      bytesPerSecond: index % 1013,
      team: `team-${index % 40}`,
      verdict: index % 10 === 9 ? 'unused' : 'in_use',
      reason: 'Nothing wrote or read it in 7 days.',
      dependants: [
        { kind: 'group', name: `consumer-${(index * 7919) % 20_000}` },
        { kind: 'connector', name: 'archive-everything' },
        { kind: 'subject', name: `${name}-value` },
      ],
    }),
  );
  const input: WaveInput = {
    clusterId: 'lkc-1',
    topics,
    transactions: {
      groups: groups.map((members, index) => ({
        name: `group-${index + 1}`,
        topics: members,
        applications: [`app-${index}`],
        warnings: [],
      })),
      ...{ applications: [], individualTopics: [], unconfirmedTopics: [], deletedTopics: [], unresolved: [] },
      complete: true,
    },
    blindSpots: [],
    limits: { topics: 100, partitions: 600, bytes: 2 ** 39 },
  };
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  const plan = planWaves(input);
  const written = wavesYaml(plan).length + runbook(plan, false).length;
  report('plan, YAML and runbook', (performance.now() - startedAt) / 1000, 's', { atMost: 3 });
  report('their CPU time', process.cpuUsage(cpuBefore).user / 1e6, 's');
  report('waves', plan.waves.length, '');
  report('text', written / 2 ** 20, 'MB');
}

await assess();
await wavesFromFile();
wavesWithReaders();
