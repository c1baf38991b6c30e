import { everyCluster } from '../src/collect/clusters.ts';
import { adviceCsv } from '../src/report/advice-csv.ts';
import { writeReport } from '../src/views/report.ts';
import { finishAdvice } from '../src/workflows/advise/advice.ts';
import { auditEverything } from '../src/workflows/audit-everything.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { inRun } from '../test/support/run.ts';
import { startSandboxProcess } from '../test/support/sandbox-process.ts';
import { report } from './support.ts';

const topics = Number(process.argv[2] ?? 10_000);
const sandbox = await startSandboxProcess({ topics, groups: 200 }, {});
// The estate keeps 7 days, so this floor makes most topics get advice, which is the slowest case.
const env = { ...(await sandbox.env()), RETENTION_FLOOR_DAYS: '3', ADVICE_LEAST_SAVING: '0' };

await inRun({ env, flags: {} }, async (run) => {
  const started = performance.now();
  await run.workspace.prepare();
  const clusters = await everyCluster(run);
  const { results } = await auditEverything(run, clusters);
  await writeReport(run, `${scratchFolder()}/report.html`);
  const scanned = performance.now();
  const findings = results.flatMap((result) => result.findings);
  const { advice } = await finishAdvice(run, clusters, findings, { commitment: undefined });
  adviceCsv(advice, run.startedAt);
  const advised = performance.now();
  if (advice.length < topics / 10) throw new Error(`Only ${advice.length} of ${topics} topics got advice.`);
  console.log(`  ${topics} topics, with ${advice.length} pieces of advice`);
  report('a scan with advice over one without', (advised - started) / (scanned - started), 'times', { atMost: 1.2 });
}).finally(() => sandbox.close());
