import type { Run } from '../collect/run.ts';
import { groupBy } from '../model/collections.ts';
import type { Gap } from '../model/evidence.ts';
import { bySaving, type Finding } from '../model/finding.ts';
import type { OutputFile } from '../report/output-file.ts';
import { type StoredFindings, storedFindings } from '../store/findings.ts';

/** What an audit found, before prices. A single command and `scan` both start from this. */
export interface Audit<F extends Finding = Finding> {
  kind: F['kind'];
  findings: F[];
  gaps: Gap[];
  /** The `clusterId` values that were listed whole, and whose stored findings these replace. */
  covered: string[];
  /** The audit's files, under the names that `scan` gives them. */
  files(priced: F[]): OutputFile[];
}

export interface AuditResult<F extends Finding = Finding> {
  findings: F[];
  gaps: Gap[];
  files: OutputFile[];
}

/** Adds owners and savings, ranks by money, and stores the findings for the dashboard. */
export async function finishAudit<F extends Finding>(run: Run, audit: Audit<F>): Promise<AuditResult<F>> {
  const findings = audit.findings.toSorted(bySaving);
  const byCluster = groupBy(findings, (finding) => finding.clusterId);
  const documents = audit.covered.map((clusterId): [string, StoredFindings] => [
    `${audit.kind}/${clusterId}`,
    { kind: audit.kind, clusterId, scannedAt: run.startedAt, findings: byCluster.get(clusterId) ?? [] },
  ]);
  await storedFindings.write(run.workspace, documents);
  return { findings, gaps: audit.gaps, files: audit.files(findings) };
}
