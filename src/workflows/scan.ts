import { join } from 'node:path';
import type { Cluster } from '../collect/cluster.ts';
import { everyCluster } from '../collect/clusters.ts';
import { placeNames } from '../collect/place-names.ts';
import type { CostSummary } from '../model/cost.ts';
import { distinctGaps } from '../model/evidence.ts';
import { bySaving, type CandidateTotals, candidateTotals, type FindingKind } from '../model/finding.ts';
import { plural, someOf } from '../model/format.ts';
import type { AnyFinding, FindingOf } from '../model/kinds.ts';
import type { Outlook } from '../model/outlook.ts';
import { DAY_MS } from '../model/time.ts';
import { checkWritable, writeOutputs } from '../report/output-file.ts';
import type { Run } from '../run/run.ts';
import { scanSettings } from '../settings/topics.ts';
import { usageSettings } from '../settings/usage.ts';
import { type ClusterSummary, type ScanRecord, storedFindings, storedScans } from '../store/findings.ts';
import { writeReport } from '../views/report.ts';
import { type Audit, demandCoverage, finishAudit } from './audit.ts';
import { auditConnectors, auditFlink, auditSchemas } from './audits/index.ts';
import { openCostBook, syncCost } from './cost/index.ts';
import { auditGroups } from './groups/audit.ts';
import { reviewKeepRules } from './keep-rules.ts';
import { checkedOutlook } from './outlook/index.ts';
import { warnOfUnfoundTeamRules } from './team-rules.ts';
import { auditTopics } from './topics/audit.ts';

const AUDITS: { [Kind in FindingKind]: (run: Run, clusters: Cluster[]) => Promise<Audit<FindingOf[Kind]>> } = {
  topic: auditTopics,
  group: (run, clusters) => auditGroups(run, clusters, { withConfigs: true }),
  schema: (run) => auditSchemas(run),
  connector: (run) => auditConnectors(run),
  statement: (run) => auditFlink(run),
};

export interface ScanResult extends ScanRecord {
  /** Dearest first. */
  findings: AnyFinding[];
  totals: CandidateTotals;
  /** Undefined where there is no bill. */
  cost: CostSummary | undefined;
  /** This month's budgets and forecast, and the anomalies. Undefined where there is no bill. */
  outlook: Outlook | undefined;
  files: string[];
  report: string;
}

/** The main job: every audit and the cost sync, on every configured cluster. It changes nothing on any of them. */
export async function scan(run: Run): Promise<ScanResult> {
  const result = await scanWithoutReport(run, { simulated: false });
  await writeReport(run, result.report);
  return result;
}

/** For a caller that has more to put in the report before it is written. */
export async function scanWithoutReport(run: Run, { simulated }: { simulated: boolean }): Promise<ScanResult> {
  const { folder } = run.settings.read(scanSettings);
  const report = join(folder, 'report.html');
  await checkWritable(report);
  await run.workspace.prepare();
  const clusters = await everyCluster(run);
  const names = clusters.map(({ name }) => name);
  run.log.info(`Scanning ${plural(names.length, 'cluster')}: ${someOf(names, 5)}.`);

  const [cost, ...audits] = await allFinished([
    syncCost(run),
    ...Object.values(AUDITS).map((audit): Promise<Audit> => audit(run, clusters)),
  ]);
  demandCoverage({ covered: audits.flatMap(({ covered }) => covered), gaps: audits.flatMap(({ gaps }) => gaps) });

  const results = await Promise.all(
    audits.filter(({ covered }) => covered.length > 0).map((audit) => finishAudit(run, audit)),
  );
  await reviewKeepRules(run, clusters);
  warnOfUnfoundTeamRules(
    run,
    results.flatMap(({ findings }) => findings),
    { billed: cost.summary !== undefined },
  );
  const files = await writeOutputs(
    folder,
    results.flatMap((result) => result.files),
  );
  const record: ScanRecord = {
    startedAt: run.startedAt,
    finishedAt: run.now(),
    simulated,
    clusters: clusters.map(summaryOf),
    placeNames: placeNames(run).toRecord(),
    gaps: distinctGaps([...audits, cost].flatMap(({ gaps }) => gaps)),
  };
  // A cluster that has left the settings must not promise savings for ever.
  await storedFindings.prune(run.workspace, run.settings.read(usageSettings).cycleDays * DAY_MS);
  await storedScans.write(run.workspace, [['latest', record]]);
  const outlook = await checkedOutlook(run, await openCostBook(run));
  const findings = results.flatMap((result) => result.findings).sort(bySaving);
  return { ...record, findings, totals: candidateTotals(findings), cost: cost.summary, outlook, files, report };
}

/** As `Promise.all`, but a failure waits for the others, so that nothing is still writing when the run closes. */
async function allFinished<const Work extends Promise<unknown>[]>(
  work: Work,
): Promise<{ -readonly [At in keyof Work]: Awaited<Work[At]> }> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

function summaryOf({ id, name, environmentId, environmentName, cloud }: Cluster): ClusterSummary {
  return { id, name, environmentId, environmentName, kind: cloud?.kind };
}
