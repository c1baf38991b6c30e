import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { oneCluster } from '../src/collect/clusters.ts';
import { collectConnectors } from '../src/collect/connectors/connectors.ts';
import { collectStatements } from '../src/collect/flink/statements.ts';
import { collectRecentUsage } from '../src/collect/usage.ts';
import type { LargeSpec } from '../src/sandbox/index.ts';
import { auditSchemas } from '../src/workflows/audits/index.ts';
import { readCsv, scratchFolder } from '../test/support/cli.ts';
import { inRun } from '../test/support/run.ts';
import { type SandboxProcess, startSandboxProcess } from '../test/support/sandbox-process.ts';
import { report, timeTopicwise } from './support.ts';

const LATENCY_MS = 50;
const ESTATE = { topics: 10_000, subjects: 5000, versions: 20_000, connectors: 500, statements: 1000 };
const GROUPS = 1000;

async function withSandbox(spec: LargeSpec, measure: (sandbox: SandboxProcess) => Promise<void>) {
  const sandbox = await startSandboxProcess(spec, { latencyMs: LATENCY_MS });
  await measure(sandbox).finally(() => sandbox.close());
}

function expectCount(what: string, found: number, expected: number) {
  if (found !== expected) throw new Error(`Expected ${expected} ${what}, and found ${found}.`);
}

async function schemaAudits(sandbox: SandboxProcess) {
  let shared = 0;
  const audit = await inRun({ env: await sandbox.env() }, async (run) => {
    // A scan reads these for its other audits anyway.
    const cluster = await oneCluster(run);
    await Promise.all([collectRecentUsage(run, cluster), collectConnectors(run, cluster), collectStatements(run)]);
    shared = (await sandbox.takeCounts()).total;
    return auditSchemas(run);
  });
  expectCount('versions', audit.findings.length, ESTATE.versions);
  expectCount('files', audit.files(audit.findings).length, 3);
  const { total, byService } = await sandbox.takeCounts();
  report('three schema audits, requests of their own', total, 'requests', { atMost: 30 });
  report('of those, to the registry', byService.registry, 'requests');
  report('beside those, for the traffic, connectors and statements that a scan shares', shared, 'requests');
}

async function connectorDump(sandbox: SandboxProcess) {
  const cwd = scratchFolder();
  const { seconds } = await timeTopicwise(['connectors', 'dump'], { cwd, env: await sandbox.env() });
  const paths = readdirSync(join(cwd, 'connector_configs'), { recursive: true, encoding: 'utf8' });
  expectCount('configs', paths.filter((path) => path.endsWith('.json')).length, ESTATE.connectors);
  report('dump of 500 connectors, calls to Connect', (await sandbox.takeCounts()).byService.connect, 'requests', {
    atMost: 1,
  });
  report('dump, time', seconds, 's');
}

async function fullScan(sandbox: SandboxProcess) {
  const cwd = scratchFolder();
  const { seconds, cpuSeconds, peakMegabytes } = await timeTopicwise(['scan'], { cwd, env: await sandbox.env() });
  const rowsOf = (file: string) => readCsv(cwd, 'topicwise-report', file).length;
  expectCount('topics', rowsOf('orphaned_topics.csv'), ESTATE.topics);
  expectCount('versions', rowsOf('unused_schema_versions.csv'), ESTATE.versions);
  expectCount('connectors', rowsOf('idle_connectors.csv'), ESTATE.connectors);
  expectCount('statements', rowsOf('idle_flink_statements.csv'), ESTATE.statements);
  const counts = await sandbox.takeCounts();
  report('full scan, time', seconds, 's', { atMost: 15 });
  report('full scan, peak memory', peakMegabytes, 'MB', { atMost: 600 });
  report('full scan, CPU', cpuSeconds, 's');
  report("full scan, the sandbox's CPU on the same machine", counts.cpuSeconds, 's');
  report('full scan, requests', counts.total, 'requests');
}

/** Over REST it takes a call for each group, so it is timed apart. */
async function groupLag(sandbox: SandboxProcess) {
  const cwd = scratchFolder();
  const { seconds } = await timeTopicwise(['groups', 'health'], { cwd, env: await sandbox.env() });
  expectCount('groups', readCsv(cwd, 'idle_consumers.csv').length, GROUPS);
  report('lag of 1,000 groups over REST', seconds, 's');
}

await withSandbox(ESTATE, async (sandbox) => {
  for (const measure of [schemaAudits, connectorDump, fullScan]) await measure(sandbox);
});
await withSandbox({ topics: GROUPS, groups: GROUPS }, groupLag);
