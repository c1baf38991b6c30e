import { bySaving } from '../model/finding.ts';
import type { AnyFinding } from '../model/kinds.ts';
import { isUnderWay, type Retirement } from '../model/retirement.ts';
import type { Run } from '../run/run.ts';
import { type ScanRecord, type StoredFindings, storedFindings, storedScans } from '../store/findings.ts';
import { storedRetirements } from '../store/retirements.ts';
import type { Workspace } from '../store/workspace.ts';
import { type CostBook, openCostBook } from '../workflows/cost/index.ts';

/** What the views read: the workspace at one revision. No view reaches a cluster. */
export interface Snapshot {
  run: Run;
  scan: ScanRecord | undefined;
  audits: StoredFindings[];
  /** Of every kind and cluster, dearest first. */
  findings: AnyFinding[];
  /** The retirements that are under way. */
  retiring: Retirement[];
  book: CostBook;
  clusterNames: Map<string, string>;
}

const latest = new WeakMap<Workspace, { revision: number; snapshot: Promise<Snapshot> }>();

/** Cheap while nothing has been committed, by this process or any other. */
export async function openSnapshot(run: Run): Promise<Snapshot> {
  const { revision } = await run.workspace.view();
  const known = latest.get(run.workspace);
  if (known?.revision === revision) return known.snapshot;
  const snapshot = load(run);
  latest.set(run.workspace, { revision, snapshot });
  snapshot.catch(() => latest.delete(run.workspace));
  return snapshot;
}

async function load(run: Run): Promise<Snapshot> {
  const [scan, audits, retirements, book] = await Promise.all([
    storedScans.read(run.workspace, 'latest'),
    storedFindings.readAll(run.workspace),
    storedRetirements.readAll(run.workspace),
    openCostBook(run),
  ]);
  const clusters = [...book.catalog.clusters, ...(scan?.clusters ?? [])];
  return {
    run,
    scan,
    audits,
    findings: audits.flatMap((audit) => audit.findings).sort(bySaving),
    retiring: retirements.flat().filter(isUnderWay),
    book,
    clusterNames: new Map(clusters.map(({ id, name }) => [id, name])),
  };
}

/** Works something out once for each snapshot. */
export function derived<T>(derive: (snapshot: Snapshot) => T): (snapshot: Snapshot) => T {
  const known = new WeakMap<Snapshot, T>();
  return (snapshot) => {
    const value = known.get(snapshot) ?? derive(snapshot);
    known.set(snapshot, value);
    return value;
  };
}

/** A statement's finding has the id of its environment where others have that of a cluster. */
export function clusterName({ clusterNames, scan }: Snapshot, id: string): string {
  return (
    clusterNames.get(id) ?? scan?.clusters.find(({ environmentId }) => environmentId === id)?.environmentName ?? id
  );
}
