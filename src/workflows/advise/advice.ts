import { adviseOn } from '../../advice/rules.ts';
import type { Estate } from '../../advice/snapshot.ts';
import { savingTotals } from '../../advice/totals.ts';
import { collectAdviceSnapshot } from '../../collect/advice/snapshot.ts';
import type { Cluster } from '../../collect/cluster.ts';
import type { Advice, SavingTotals } from '../../model/advice.ts';
import { groupBy, unique } from '../../model/collections.ts';
import { type AnyFinding, ofKind } from '../../model/kinds.ts';
import type { Run } from '../../run/run.ts';
import { storedAdvice } from '../../store/advice.ts';
import { recentCostOf } from '../cost/price.ts';

export interface Advised {
  /** Dearest first. */
  advice: Advice[];
  savings: SavingTotals;
}

/** `findings` are this run's, with their prices. */
export async function collectEstate(run: Run, clusters: Cluster[], findings: AnyFinding[]): Promise<Estate> {
  const { lines, rates: ratesById } = await recentCostOf(
    run,
    clusters.map(({ id }) => id),
  );
  const topics = groupBy(ofKind(findings, 'topic'), ({ clusterId }) => clusterId);
  const bills = groupBy(lines, ({ clusterId }) => clusterId);
  const snapshots = await Promise.all(
    clusters.map((cluster) => {
      const rates = ratesById.get(cluster.id);
      const known = { topics: topics.get(cluster.id) ?? [], bill: bills.get(cluster.id) ?? [] };
      return rates && collectAdviceSnapshot(run, cluster, { ...known, rates });
    }),
  );
  return { clusters: snapshots.filter((snapshot) => snapshot !== undefined), findings, bill: lines };
}

/** Works out the advice that goes with this run's findings, and stores it for the dashboard. */
export async function finishAdvice(run: Run, clusters: Cluster[], findings: AnyFinding[]): Promise<Advised> {
  const estate = await collectEstate(run, clusters, findings);
  const advice = adviseOn(estate);
  const byPlace = groupBy(advice, ({ clusterId }) => clusterId);
  const places = unique([...estate.clusters, ...ofKind(findings, 'statement')].map(({ clusterId }) => clusterId));
  await storedAdvice.write(
    run.workspace,
    places.map((clusterId) => [
      clusterId,
      { clusterId, advisedAt: run.startedAt, advice: byPlace.get(clusterId) ?? [] },
    ]),
  );
  return { advice, savings: savingTotals(estate, advice) };
}
