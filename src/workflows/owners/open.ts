import { clustersIfAny } from '../../collect/side-sources.ts';
import { Owners } from '../../cost/owners/owners.ts';
import { namesEnvironments } from '../../cost/owners/stamp.ts';
import { laterOf, monthPeriod } from '../../model/blocks.ts';
import type { Period } from '../../model/cost.ts';
import type { CostLedger } from '../../model/ledger.ts';
import type { ClusterPlace, OwnerPeriod, OwnerRecords, OwnerTerms, TeamLookup } from '../../model/owner-sources.ts';
import { addDays, dayOf } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import type { Settings } from '../../settings/settings.ts';
import { readLedger, readSplitIndex } from '../../store/cost/documents.ts';
import { readOwnerRecords } from '../../store/owners.ts';
import type { CostBook } from '../cost/book.ts';
import { storePlaces } from './sync.ts';
import { ownerTermsOf, withPlaces } from './terms.ts';

export interface Ownership {
  owners: Owners;
  terms: OwnerTerms;
  records: OwnerRecords;
}

const opened = new WeakMap<CostBook, { settings: Settings; ownership: Promise<Ownership> }>();

/** Those of principals and clusters, by id. */
export function displayNamesOf({ principalNames, clusters }: CostLedger): Map<string, string> {
  return new Map([...principalNames, ...clusters.map(({ id, name }) => [id, name] as const)]);
}

/** From this run's settings and what is stored. It asks no source. */
export function ownershipOf(run: Run, book: CostBook): Promise<Ownership> {
  const known = opened.get(book);
  if (known?.settings === run.settings) return known.ownership;
  const ownership = readOwnership(run, book);
  opened.set(book, { settings: run.settings, ownership });
  ownership.catch(() => opened.delete(book));
  return ownership;
}

export async function ownersOfBook(run: Run, book: CostBook): Promise<Owners> {
  return (await ownershipOf(run, book)).owners;
}

/** Says who owned a topic in a period, and why. It leaves out closed months, whose teams today's settings do not decide. */
export async function ownerPeriodsOf(
  run: Run,
  book: CostBook,
  { from, to }: Period,
): Promise<(clusterId: string, topic: string) => OwnerPeriod[]> {
  const owners = await ownersOfBook(run, book);
  const closed = book.records.closed
    .map(({ closing }) => monthPeriod(closing.month))
    .filter((month) => month.from <= to);
  const open = { from: closed.reduce((day, month) => laterOf(day, addDays(month.to, 1)), from), to };
  return (clusterId, topic) => owners.explain(clusterId, topic, open);
}

async function readOwnership({ settings, workspace }: Run, book: CostBook): Promise<Ownership> {
  const terms = ownerTermsOf(settings, book.reader.index.fileTerms);
  const records = await readOwnerRecords(workspace, await workspace.view(), terms);
  const billed = book.catalog.clusters.map(({ id, name }) => [id, name] as const);
  return { owners: new Owners(terms, new Map([...billed, ...displayNamesOf(book.ledger)]), records), terms, records };
}

/** Today's owners on one cluster, which no sync need have seen. */
export async function teamsOfCluster(
  { workspace, startedAt }: Run,
  cluster: Partial<ClusterPlace> & { id: string; settings: Settings },
  principalNames: ReadonlyMap<string, string> = new Map(),
): Promise<TeamLookup> {
  const { id, name, settings } = cluster;
  const view = await workspace.view();
  const terms = ownerTermsOf(
    settings,
    settings.hasFile ? undefined : (await readSplitIndex(workspace, view)).fileTerms,
  );
  const [ledger, records] = await Promise.all([readLedger(workspace, view), readOwnerRecords(workspace, view, terms)]);
  const names = new Map([...displayNamesOf(ledger), ...principalNames]);
  if (name !== undefined) names.set(id, name);
  const places = withPlaces(records.places, name === undefined ? [] : [{ ...cluster, name }]);
  return new Owners(terms, names, { ...records, places }).on(id, dayOf(startedAt));
}

/** An audit can come before any sync, and a rule that names an environment must know where its clusters are. */
export async function placeUnsynced(run: Run): Promise<void> {
  if (namesEnvironments(ownerTermsOf(run.settings))) await storePlaces(run, await clustersIfAny(run));
}
