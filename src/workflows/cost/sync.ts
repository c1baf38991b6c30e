import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../collect/cluster.ts';
import { everyCluster } from '../../collect/clusters.ts';
import { collectBill, collectPrincipalNames, type ReadBill } from '../../collect/cost/bill.ts';
import { type TakenInventory, takeInventory } from '../../collect/cost/inventory.ts';
import type { Run } from '../../collect/run.ts';
import { syncUsage } from '../../collect/usage.ts';
import { mergeInventories } from '../../cost/inventory.ts';
import {
  billStateOf,
  DAYS_WITHOUT_METRICS,
  daysToPrice,
  firstDayOf,
  type UsageOutcome,
  unsettledDays,
  widened,
  withOutcome,
} from '../../cost/ledger.ts';
import { reviseBill } from '../../cost/revision.ts';
import { blockOf, contains, daysOf, earlierOf, laterOf } from '../../model/blocks.ts';
import { compareText, groupBy } from '../../model/collections.ts';
import type { CostSummary, Period } from '../../model/cost.ts';
import { UsageError } from '../../model/errors.ts';
import { type Evidence, type Gap, type NotMeasured, valueIfMeasured } from '../../model/evidence.ts';
import type { Ledger, LedgerCluster } from '../../model/ledger.ts';
import { addDays, type Day, dayOf } from '../../model/time.ts';
import { BILL_HISTORY_DAYS } from '../../sources/confluent/billing.ts';
import { readLedger, storedBills, storedInventories, storedLedger, withCostLease } from '../../store/cost/documents.ts';
import type { StagedFile } from '../../store/cost/write-split.ts';
import type { Documents } from '../../store/documents.ts';
import { openCostBook } from './book.ts';
import { policyOf, rateCardsOf } from './policies.ts';
import { refreshCost } from './refresh.ts';
import { syncGaps } from './sync-gaps.ts';

export interface CostSync {
  /** Undefined while nothing at all is billed. */
  summary: CostSummary | undefined;
  /** How many days were split, those that share a block with a changed day included. */
  splitDays: number;
  /** Why a bill is missing: the Billing API failed, or a self-managed cluster has no prices. */
  missingBills: NotMeasured[];
  gaps: Gap[];
}

/** What one sync saw of one cluster. */
export interface ClusterSync extends TakenInventory, UsageOutcome {
  cluster: Cluster;
  source: Evidence<unknown>;
}

/**
 * Reads the usage and the bill, stores both, and splits from what is stored. Without dates it reads whatever is new
 * or may still change. A missing bill is an optional gap here, so that it costs `scan` only the money.
 */
export async function syncCost(run: Run, asked: Partial<Period> = {}): Promise<CostSync> {
  const reach = reachOf(asked, dayOf(run.startedAt));
  const [clusters, before] = await Promise.all([everyCluster(run), readLedger(run.workspace)]);
  const synced = await Promise.all(clusters.map((cluster) => syncCluster(run, cluster, reach)));
  const periodOf = (some: ClusterSync[]): Period => {
    const known = new Map(before.clusters.map((cluster) => [cluster.id, cluster]));
    const first = asked.from ?? firstDayOf(some.map((one) => [one, known.get(one.cluster.id)]));
    const from = first ?? addDays(reach.to, -DAYS_WITHOUT_METRICS);
    return { from: laterOf(from, reach.from), to: reach.to };
  };
  const inCloud = synced.filter(({ cluster }) => cluster.platform === 'confluent');
  const cloudPeriod = periodOf(inCloud);
  const days =
    asked.from === undefined && asked.to === undefined ? unsettledDays(before, cloudPeriod) : daysOf(cloudPeriod);
  const cloudClusters = inCloud.map(({ cluster }) => cluster);
  const [bill, principalNames] =
    inCloud.length === 0
      ? []
      : await Promise.all([collectBill(run, cloudClusters, days, before), collectPrincipalNames(run)]);

  await withCostLease(run.workspace, async () => {
    const ledger = await readLedger(run.workspace);
    const byId = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster]));
    for (const one of synced) {
      const period = inCloud.includes(one) ? cloudPeriod : periodOf([one]);
      byId.set(one.cluster.id, noted(run, byId.get(one.cluster.id), one, period, asked));
    }
    const read = valueIfMeasured(bill);
    const states = read?.days.map((day) => [day, billStateOf(day, dayOf(run.startedAt))]) ?? [];
    const next: Ledger = {
      organisationId: read?.organisationId ?? ledger.organisationId,
      billDays: { ...ledger.billDays, ...Object.fromEntries(states) },
      clusters: [...byId.values()].sort((a, b) => compareText(a.id, b.id)),
      principalNames: [...new Map([...ledger.principalNames, ...(principalNames ?? [])])],
    };
    const staged = await Promise.all([
      stageIfChanged(run, storedLedger, 'current', () => next),
      stageInventories(run, synced),
      ...(read ? stageBill(run, read) : []),
    ]);
    await run.workspace.commit(() => ({ put: staged.flat() }));
  });

  const splitDays = await refreshCost(run);
  const book = await openCostBook(run);
  const summary = book.catalog.billed && (await book.summary(asked));
  return { summary, splitDays, ...(await syncGaps(run, synced, bill)) };
}

/** The days that a sync may touch. */
function reachOf(asked: Partial<Period>, today: Day): Period {
  const oldest = addDays(today, -BILL_HISTORY_DAYS);
  const { from = oldest, to = today } = asked;
  if (from < oldest || to < oldest) {
    throw new UsageError('A sync goes back one year at most, as the Billing API does.', `Start on ${oldest} or later.`);
  }
  if (from > today)
    throw new UsageError(`--from ${from} is in the future.`, `Start on ${today} or earlier. Days are in UTC.`);
  if (from > to) throw new UsageError(`--from ${from} is after --to ${to}.`, 'Swap the two dates.');
  return { from, to: earlierOf(to, today) };
}

async function syncCluster(run: Run, cluster: Cluster, { from, to }: Period): Promise<ClusterSync> {
  const { source, days } = await syncUsage(run, cluster, from, to);
  const withoutMetrics = !source.measured && source.cause === 'not_configured';
  const taken = await takeInventory(run, cluster, withoutMetrics && cluster.platform === 'kafka');
  return { cluster, source, days, sourceAnswered: source.measured || withoutMetrics, ...taken };
}

function noted(
  run: Run,
  known: LedgerCluster | undefined,
  synced: ClusterSync,
  period: Period,
  asked: Partial<Period>,
): LedgerCluster {
  const { id, name, platform, settings } = synced.cluster;
  const cluster = withOutcome({ failedSyncs: {}, ...known, id, name }, synced, period, policyOf(settings).retryLimit);
  if (platform === 'confluent') return cluster;
  const today = dayOf(run.startedAt);
  const snapshot = synced.inventory?.withoutMetrics && contains(period, today) ? [today] : [];
  const pricedFrom = asked.from ?? known?.priced?.from;
  const priced = widened(known?.priced, [...daysToPrice(synced, period, pricedFrom), ...snapshot]);
  return { ...cluster, priced, rateCards: rateCardsOf(settings, known) };
}

function stageInventories(run: Run, synced: ClusterSync[]): Promise<StagedFile[]> | [] {
  const taken = synced.flatMap(({ inventory }) => inventory ?? []);
  if (taken.length === 0) return [];
  return stageIfChanged(run, storedInventories, dayOf(run.startedAt), (earlier = []) => {
    const byCluster = new Map(earlier.map((inventory) => [inventory.clusterId, inventory]));
    for (const later of taken) byCluster.set(later.clusterId, mergeInventories(byCluster.get(later.clusterId), later));
    return [...byCluster.values()];
  });
}

function stageBill(run: Run, { lines, uses }: ReadBill): Promise<StagedFile[]>[] {
  const byDay = groupBy(lines, ({ day }) => day);
  return [...groupBy(byDay, ([day]) => blockOf(day).from)].map(([key, days]) =>
    stageIfChanged(run, storedBills, key, (stored = []) =>
      reviseBill(
        stored,
        days.flatMap(([, read]) => read),
        uses.of,
      ),
    ),
  );
}

async function stageIfChanged<T>(
  { workspace }: Run,
  documents: Documents<T>,
  key: string,
  change: (stored: T | undefined) => T,
): Promise<StagedFile[]> {
  const stored = await documents.read(workspace, key);
  const next = change(stored);
  return isDeepStrictEqual(stored, JSON.parse(JSON.stringify(next)))
    ? []
    : [await documents.stage(workspace, key, next)];
}
