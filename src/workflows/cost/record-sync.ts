import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../collect/cluster.ts';
import type { ReadBill } from '../../collect/cost/bill.ts';
import type { TakenInventory } from '../../collect/cost/inventory.ts';
import { mergeInventories } from '../../cost/inventory.ts';
import { billStateOf, daysToPrice, latestNamed, type UsageOutcome, widened, withOutcome } from '../../cost/ledger.ts';
import { cardOn } from '../../cost/rate-card.ts';
import { reviseBill } from '../../cost/revision.ts';
import { blockOf, contains } from '../../model/blocks.ts';
import { compareText, groupBy } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { Ledger, LedgerCluster } from '../../model/ledger.ts';
import { type Day, dayOf } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readLedger, storedBills, storedInventories, storedLedger, withCostLease } from '../../store/cost/documents.ts';
import type { StagedFile } from '../../store/cost/write-split.ts';
import type { Documents } from '../../store/documents.ts';
import { policyOf, rateCardsOf } from './policies.ts';

/** What one sync saw of one cluster. */
export interface ClusterSync extends TakenInventory, UsageOutcome {
  cluster: Cluster;
  source: Evidence<unknown>;
}

interface Seen {
  clusters: (ClusterSync & { period: Period })[];
  askedFrom: Day | undefined;
  bill: ReadBill | undefined;
  principalNames: Map<string, string> | undefined;
}

/** Stores the bill, the inventories and the outages in one commit, and nothing that is as it was. */
export function recordSync(run: Run, seen: Seen): Promise<void> {
  return withCostLease(run.workspace, async () => {
    const ledger = await readLedger(run.workspace);
    const next = nextLedger(ledger, seen, dayOf(run.startedAt));
    warnOfRepricing(run, ledger, next);
    const staged = await Promise.all([
      stageIfChanged(run, storedLedger, 'current', () => next),
      stageInventories(run, seen.clusters),
      ...(seen.bill ? stageBill(run, seen.bill) : []),
    ]);
    await run.workspace.commit(() => ({ put: staged.flat() }));
  });
}

/** A new price is often meant from now on, and earlier months may have been charged to the teams already. */
function warnOfRepricing({ log }: Run, before: Ledger, after: Ledger): void {
  for (const { id, name, priced, rateCards = [] } of before.clusters) {
    const cardsNow = after.clusters.find((cluster) => cluster.id === id)?.rateCards ?? [];
    const [was, is] = [rateCards, cardsNow].map((cards) => priced && JSON.stringify(cardOn(cards, priced.from)));
    if (was === undefined || was === is) continue;
    log.warn(
      `The new prices of ${name} apply to every stored day since ${priced?.from}. To keep the past, list both under cost.rate_card, the new with a \`from\` date.`,
    );
  }
}

function nextLedger(
  ledger: Ledger,
  { clusters, askedFrom, bill, principalNames = new Map() }: Seen,
  today: Day,
): Ledger {
  const byId = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster]));
  const absent = ledger.clusters.filter(({ id }) => !clusters.some(({ cluster }) => cluster.id === id));
  for (const synced of clusters) {
    const { id, name, platform, settings } = synced.cluster;
    const known = { failedSyncs: {}, ...byId.get(id), id, name };
    const noted = withOutcome(known, synced, synced.period, policyOf(settings).retryLimit);
    const priced = platform === 'kafka' && {
      priced: pricedPeriod(synced, known, latestNamed(absent, name), askedFrom, today),
      rateCards: rateCardsOf(settings, known),
    };
    byId.set(id, { ...noted, ...priced });
  }
  const states = bill?.days.map((day) => [day, billStateOf(day, today)]) ?? [];
  return {
    organisationId: bill?.organisationId ?? ledger.organisationId,
    billDays: { ...ledger.billDays, ...Object.fromEntries(states) },
    clusters: [...byId.values()].sort((a, b) => compareText(a.id, b.id)),
    principalNames: [...new Map([...ledger.principalNames, ...principalNames])],
  };
}

/** A cluster that comes back under a new id is charged from where its `predecessor` of the same name stopped. */
function pricedPeriod(
  synced: Seen['clusters'][number],
  { priced }: LedgerCluster,
  predecessor: LedgerCluster | undefined,
  askedFrom: Day | undefined,
  today: Day,
): Period | undefined {
  const snapshot = synced.inventory?.withoutMetrics && contains(synced.period, today) ? [today] : [];
  const days = [...daysToPrice(synced, synced.period, askedFrom ?? priced?.from), ...snapshot];
  return widened(
    priced,
    days.filter((day) => day > (predecessor?.priced?.to ?? '')),
  );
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
