import { isDeepStrictEqual } from 'node:util';
import type { Cluster } from '../../collect/cluster.ts';
import type { TakenInventory } from '../../collect/cost/inventory.ts';
import { changesOf, differences } from '../../cost/adjustments.ts';
import { mergeInventories } from '../../cost/inventory.ts';
import {
  cardOn,
  daysToPrice,
  isSettled,
  latestNamed,
  type UsageOutcome,
  widened,
  withDaysRead,
  withOutcome,
} from '../../cost/ledger.ts';
import { reviseBill } from '../../cost/revision.ts';
import type { BillLine } from '../../model/bill.ts';
import { blockOf, contains, monthOf } from '../../model/blocks.ts';
import type { BillChange } from '../../model/closing.ts';
import { compareText, groupBy } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { CostLedger, LedgerCluster } from '../../model/ledger.ts';
import { type Day, dayOf } from '../../model/time.ts';
import type { AccountBill, Provider } from '../../providers/provider.ts';
import type { Run } from '../../run/run.ts';
import { readBillChanges, readClosedMonths, storedBillChanges } from '../../store/cost/closed.ts';
import { readLedger, storedBills, storedInventories, storedLedger, withCostLease } from '../../store/cost/documents.ts';
import type { StagedFile } from '../../store/cost/write-split.ts';
import type { Documents } from '../../store/documents.ts';
import { policyOf, rateCardsOf } from './policies.ts';

/** What one sync saw of one cluster. */
export interface ClusterSync extends TakenInventory, UsageOutcome {
  cluster: Cluster;
  provider: Provider;
  source: Evidence<unknown>;
}

interface Seen {
  clusters: (ClusterSync & { period: Period })[];
  askedFrom: Day | undefined;
  bills: AccountBill[];
  principalNames: [id: string, name: string][];
}

/**
 * Stores the bills, the inventories and the outages in one commit, and nothing that is as it was.
 * Gives the changes that it found on days that were settled or closed.
 */
export function recordSync(run: Run, seen: Seen): Promise<BillChange[]> {
  return withCostLease(run.workspace, async () => {
    const ledger = await readLedger(run.workspace);
    const next = nextLedger(ledger, seen, dayOf(run.startedAt));
    warnOfRepricing(run, ledger, next);
    const closed = await readClosedMonths(run.workspace, await run.workspace.view());
    const isNews = (line: BillLine): boolean =>
      isSettled(ledger, line) || closed.some(({ closing }) => closing.month === monthOf(line.day));
    const differing: BillLine[][] = [];
    const staged = await Promise.all([
      stageIfChanged(run, storedLedger, 'current', () => next),
      stageInventories(run, seen.clusters),
      ...stageBills(run, seen.bills, (stored, revised) => differing.push(differences(stored, revised).filter(isNews))),
    ]);
    const changes = changesOf(differing.flat(), dayOf(run.startedAt)).sort((a, b) => compareText(a.day, b.day));
    if (changes.length > 0) {
      const all = [...(await readBillChanges(run.workspace)), ...changes];
      staged.push([await storedBillChanges.stage(run.workspace, 'all', all)]);
    }
    await run.workspace.commit(() => ({ put: staged.flat() }));
    return changes;
  });
}

/** A new price is often meant from now on, and earlier months may have been charged to the teams already. */
function warnOfRepricing({ log }: Run, before: CostLedger, after: CostLedger): void {
  for (const { id, name, priced, rateCards = [] } of before.clusters) {
    const cardsNow = after.clusters.find((cluster) => cluster.id === id)?.rateCards ?? [];
    const [was, is] = [rateCards, cardsNow].map((cards) => priced && JSON.stringify(cardOn(cards, priced.from)));
    if (was === undefined || was === is) continue;
    log.warn(
      `The new prices of ${name} apply to every stored day since ${priced?.from}, but for closed months. To keep the past, list both under cost.rate_card, the new with a \`from\` date.`,
    );
  }
}

function nextLedger(ledger: CostLedger, { clusters, askedFrom, bills, principalNames }: Seen, today: Day): CostLedger {
  const byId = new Map(ledger.clusters.map((cluster) => [cluster.id, cluster]));
  const absent = ledger.clusters.filter(({ id }) => !clusters.some(({ cluster }) => cluster.id === id));
  for (const synced of clusters) {
    const { id, name, settings } = synced.cluster;
    const known = { failedSyncs: {}, ...byId.get(id), id, name, provider: synced.provider.id };
    const noted = withOutcome(known, synced, synced.period, policyOf(settings).retryLimit);
    const priced = synced.provider.rateCards && {
      priced: pricedPeriod(synced, known, latestNamed(absent, name), askedFrom, today),
      rateCards: rateCardsOf(settings, known),
    };
    byId.set(id, { ...noted, ...priced });
  }
  return {
    accounts: bills.reduce((accounts, bill) => withDaysRead(accounts, bill, today), ledger.accounts),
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

function stageBills(
  run: Run,
  bills: AccountBill[],
  onChange: (stored: BillLine[], revised: BillLine[]) => void,
): Promise<StagedFile[]>[] {
  const parts = bills.flatMap((bill) => {
    const days = groupBy(bill.lines, ({ day }) => day);
    return [...groupBy(days, ([day]) => blockOf(day).from)].map(([block, ofBlock]) => ({
      block,
      bill,
      read: ofBlock.flatMap(([, lines]) => lines),
    }));
  });
  return [...groupBy(parts, ({ block }) => block)].map(([block, ofBlock]) =>
    stageIfChanged(
      run,
      storedBills,
      block,
      (stored = []) => ofBlock.reduce((lines, { bill, read }) => reviseBill(lines, bill, read, bill.uses?.of), stored),
      (stored = [], revised) => onChange(stored, revised),
    ),
  );
}

async function stageIfChanged<T>(
  { workspace }: Run,
  documents: Documents<T>,
  key: string,
  change: (stored: T | undefined) => T,
  onChange?: (stored: T | undefined, next: T) => void,
): Promise<StagedFile[]> {
  const stored = await documents.read(workspace, key);
  const next = change(stored);
  // Most of the three months that are read again come back as they were, and texts compare faster than objects.
  const text = JSON.stringify(next);
  if (text === JSON.stringify(stored) || isDeepStrictEqual(stored, JSON.parse(text))) return [];
  onChange?.(stored, next);
  return [await documents.stage(workspace, key, next)];
}
