import type { ReadBill } from '../../collect/cost/bill.ts';
import { usageReader } from '../../collect/usage-source.ts';
import { unpricedLineTypes } from '../../cost/rate-card.ts';
import { unique } from '../../model/collections.ts';
import {
  attempt,
  type Evidence,
  type Gap,
  gapsOf,
  type NotMeasured,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { plural, someOf } from '../../model/format.ts';
import type { Ledger, LedgerCluster } from '../../model/ledger.ts';
import { dayOf } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readLedger } from '../../store/cost/documents.ts';
import { policyOf } from './policies.ts';
import type { ClusterSync } from './record-sync.ts';
import { SplitInputs } from './split-inputs.ts';
import type { CostSync } from './sync.ts';

/** What a sync could not see. Only a metrics source that is down makes the result partial. */
export async function syncGaps(
  run: Run,
  synced: ClusterSync[],
  bill: Evidence<ReadBill> | undefined,
): Promise<Pick<CostSync, 'gaps' | 'missingBills'>> {
  const ledger = await readLedger(run.workspace);
  const known = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster]));
  const missingBills = bill && !bill.measured ? [bill] : [];
  const gaps = [...missingBills.flatMap((missing) => gapsOf(missing, { subject: 'billing', required: false }))];
  gaps.push(...(valueIfMeasured(bill)?.uses.gaps ?? []), ...unsyncedClusterGaps(valueIfMeasured(bill), known));
  for (const one of synced) {
    const { id, name, platform } = one.cluster;
    const stored = known.get(id);
    gaps.push(...outageGaps(one, stored), ...(await uncoveredGaps(run, one)));
    if (platform === 'kafka' && !stored?.rateCards?.length) {
      const missing = noPrices(name);
      missingBills.push(missing);
      gaps.push(...gapsOf(missing, { subject: 'billing', clusterId: id, required: false }));
    } else {
      const isSoleEvidence = platform === 'kafka' && !one.source.measured && one.sourceAnswered;
      gaps.push(...one.gaps.map((gap) => ({ ...gap, required: isSoleEvidence && !one.inventory })));
      gaps.push(...(await unpricedGaps(run, ledger, stored)));
    }
  }
  return { gaps, missingBills };
}

export function noPrices(clusterName: string): NotMeasured {
  return notMeasured(
    'not_configured',
    `Cluster ${clusterName} has no Confluent bill, and no prices are set for it.`,
    'Give --monthly-total DOLLARS to `topicwise cost sync`, or set cost.rate_card in topicwise.yaml.',
  );
}

function outageGaps({ cluster, source, sourceAnswered }: ClusterSync, stored: LedgerCluster | undefined): Gap[] {
  if (source.measured || sourceAnswered) return [];
  const failures = Object.values(stored?.failedSyncs ?? {});
  const failed = failures.filter((count) => count >= policyOf(cluster.settings).retryLimit).length;
  const effects = [
    failures.length > failed && `${plural(failures.length - failed, 'day')} pending`,
    failed > 0 && `${plural(failed, 'day')} unattributed until it is back`,
  ].filter(Boolean);
  const detail = effects.length === 0 ? source.detail : `${source.detail} That leaves ${effects.join(' and ')}.`;
  return gapsOf({ ...source, detail }, { subject: 'usage', clusterId: cluster.id, required: true });
}

/** A source that answers and lacks the latest day usually has a wrong label or metric name. */
async function uncoveredGaps(run: Run, { cluster, source, days }: ClusterSync): Promise<Gap[]> {
  const reader = usageReader(run, cluster);
  const latest = [...days.values()].findLast((status) => status !== 'running');
  if (!source.measured || !reader.measured || latest !== 'not_covered' || !days.has(dayOf(run.startedAt))) return [];
  const why = await attempt(() => reader.value.whyUncovered());
  return gapsOf(why.measured ? why.value : why, { subject: 'usage', clusterId: cluster.id, required: false });
}

function unsyncedClusterGaps(bill: ReadBill | undefined, known: Map<string, LedgerCluster>): Gap[] {
  const others = unique(bill?.lines.map(({ clusterId }) => clusterId) ?? []).filter(
    (id) => id !== '' && !known.has(id),
  );
  if (others.length === 0) return [];
  const missing = notMeasured(
    'cut_off',
    `The bill also covers ${someOf(others)}, which no sync has measured, so that money is unattributed.`,
    'Add each cluster that still exists to topicwise.yaml, or sync with the Cloud key alone.',
  );
  return gapsOf(missing, { subject: 'other clusters', required: false });
}

async function unpricedGaps(run: Run, ledger: Ledger, cluster: LedgerCluster | undefined): Promise<Gap[]> {
  const { priced, rateCards } = cluster ?? {};
  if (!cluster || !priced || !rateCards) return [];
  const inputs = new SplitInputs(run, await run.workspace.view(), ledger);
  const evidenceOf = await inputs.evidenceIn({ from: priced.to, to: priced.to });
  const unpriced = unpricedLineTypes(priced.to, rateCards, evidenceOf(cluster.id, priced.to));
  if (unpriced.length === 0) return [];
  const missing = notMeasured(
    'cut_off',
    `Nothing measured the quantity of ${unpriced.join(' or ')} on ${priced.to}, so the total leaves it out.`,
    "Set PROMETHEUS_URL to a Prometheus that scrapes the brokers' JMX exporter.",
  );
  return gapsOf(missing, { subject: 'rate card', clusterId: cluster.id, required: false });
}
