import { BillCalendar } from '../../cost/calendar.ts';
import { FULL_COVERAGE } from '../../cost/cluster-day.ts';
import { costDaysOf, reconcile, type TopicExplainer, topicExplainer, totalsOf } from '../../cost/explain.ts';
import {
  dearestItems,
  itemsOf,
  NO_CLUSTER,
  type RankedItems,
  type Ranking,
  type ReceiverSum,
  receiverKey,
  treeOf,
} from '../../cost/items.ts';
import { comparisonOf, moversOf } from '../../cost/movers.ts';
import { NO_TEAM } from '../../cost/unassigned.ts';
import { monthOf, monthPeriod, periodBefore } from '../../model/blocks.ts';
import { compareText, groupBy, sumOf, unique } from '../../model/collections.ts';
import type {
  CostCatalog,
  CostDay,
  CostFilter,
  CostItem,
  CostNode,
  CostSummary,
  CostTotal,
  Movers,
  Period,
  TeamStatement,
  TopicCost,
} from '../../model/cost.ts';
import { matchesAny } from '../../model/glob.ts';
import type { CostLedger } from '../../model/ledger.ts';
import type { Money } from '../../model/money.ts';
import { SHARED_COST_POLICIES } from '../../model/ownership.ts';
import type { Selection } from '../../model/split.ts';
import { type Day, dayOf } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import { readLedger, readSplitIndex } from '../../store/cost/documents.ts';
import { Labels } from '../../store/cost/labels.ts';
import { SplitReader } from '../../store/cost/read-split.ts';
import type { Workspace } from '../../store/workspace.ts';

/** A page asks for the table, the tree and the movers of one selection, and then pages through the table. */
const REMEMBERED_SELECTIONS = 8;

export type TotalsBy = 'cluster' | 'team' | 'lineType';

export interface TopicRef {
  clusterId: string;
  topic: string;
}

const openBooks = new WeakMap<Workspace, { revision: number; book: Promise<CostBook> }>();

/** The stored cost as it stands. It only reads, so call `refreshCost` first where the settings may have changed. */
export async function openCostBook({ workspace, now }: Run): Promise<CostBook> {
  const view = await workspace.view();
  const open = openBooks.get(workspace);
  if (open?.revision === view.revision) return open.book;
  const book = Promise.all([
    readLedger(workspace, view),
    readSplitIndex(workspace, view),
    Labels.read(workspace, view),
  ]).then(([ledger, index, labels]) => new CostBook(new SplitReader(workspace, view, index, labels), ledger, now));
  openBooks.set(workspace, { revision: view.revision, book });
  book.catch(() => openBooks.delete(workspace));
  return book;
}

/** Every question about cost. The CLI, the dashboard and the report all ask here, so they agree to the cent. */
export class CostBook {
  readonly catalog: CostCatalog;
  readonly reader: SplitReader;
  readonly ledger: CostLedger;
  readonly #names: Map<string, string>;
  readonly #now: () => number;
  readonly #receivers = new Map<string, Promise<{ sums: ReceiverSum[]; items: CostItem[] }>>();

  constructor(reader: SplitReader, ledger: CostLedger, now: () => number) {
    const { blocks, sharedCost } = reader.index;
    this.reader = reader;
    this.ledger = ledger;
    this.#now = now;
    this.#names = new Map([
      ...blocks.flatMap((block) => block.resourceNames),
      ...ledger.principalNames,
      ...ledger.clusters.map(({ id, name }): [string, string] => [id, name]),
      ['', NO_CLUSTER],
    ]);
    const all = (pick: (block: (typeof blocks)[number]) => string[]): string[] => unique(blocks.flatMap(pick)).sort();
    this.catalog = {
      billed: this.#calendarOf().span,
      months: all((block) => [...block.chargedDays, ...block.rateCardDays].map(monthOf)),
      clusters: all((block) => block.clusters.filter((id) => id !== ''))
        .map((id) => ({ id, name: this.nameOf(id) }))
        .sort((a, b) => compareText(a.name, b.name)),
      teams: all((block) => [...block.teams.topic, ...block.teams.principal]).filter((team) => team !== NO_TEAM),
      lineTypes: reader.lineTypes(),
      sharedCostPolicy: SHARED_COST_POLICIES[sharedCost],
    };
  }

  /** The display name of a cluster, principal or resource. */
  readonly nameOf = (id: string): string => this.#names.get(id) ?? id;

  /** The days after the last billed one that a sync has asked for. */
  awaitedDays(): Day[] {
    const last = this.catalog.billed?.to ?? '';
    return unique(this.ledger.accounts.flatMap(({ days }) => Object.keys(days)))
      .filter((day) => day > last)
      .sort();
  }

  /** A filter with its period filled in, and its names and globs resolved. */
  select(filter: CostFilter = {}): Selection {
    const given = (list: string[] | undefined): string[] | undefined => (list?.length ? list : undefined);
    const [wanted, globs, view] = [given(filter.clusters), given(filter.names), filter.view ?? 'topic'];
    const named = this.catalog.clusters.filter(({ name }) => wanted?.includes(name)).map(({ id }) => id);
    const clusters =
      wanted && unique([...wanted.filter((one) => !named.some((id) => this.nameOf(id) === one)), ...named]);
    return {
      view,
      period: this.#calendarOf(clusters).periodOf(filter, dayOf(this.#now())),
      clusters,
      lineTypes: given(filter.lineTypes),
      teams: given(filter.teams),
      names: globs && this.reader.labels.texts.filter((text) => matchesAny(globs, text, this.nameOf(text))),
    };
  }

  async summary(filter?: CostFilter): Promise<CostSummary> {
    const selection = this.select(filter);
    const { period } = selection;
    const calendar = this.#calendarOf(selection.clusters);
    const earlier = periodBefore(period);
    const [total, previousTotal, parts, bill] = await Promise.all([
      this.#totalOf(selection),
      this.#totalOf({ ...selection, period: earlier }),
      this.reader.sums(['kind', 'method', 'reason', 'lineType'], { ...selection, teams: undefined, names: undefined }),
      this.reader.billed(selection, FULL_COVERAGE),
    ]);
    const billedDays = calendar.billedDaysIn(earlier);
    return {
      period,
      total,
      billedDays: calendar.billedDaysIn(period),
      provisionalDays: calendar.daysWith('provisional', period),
      notBilledDays: calendar.daysWith('not_billed', period),
      previous: billedDays === 0 ? undefined : { period: earlier, total: previousTotal, billedDays },
      reconciliation: reconcile(parts, bill),
    };
  }

  async daily(filter?: CostFilter): Promise<CostDay[]> {
    const selection = this.select(filter);
    const sums = await this.reader.sums(['day', 'lineType'], selection);
    return costDaysOf(sums, selection.period, this.#calendarOf(selection.clusters));
  }

  async totals(by: TotalsBy, filter?: CostFilter): Promise<CostTotal[]> {
    const dimension = by === 'cluster' ? 'clusterId' : by;
    const sums = await this.reader.sums([dimension], this.select(filter));
    return totalsOf(sums, (sum) => sum[dimension], by === 'cluster' ? this.nameOf : undefined);
  }

  async items(filter?: CostFilter, ranking: Ranking = {}): Promise<RankedItems> {
    return dearestItems((await this.#receiversOf(this.select(filter))).items, ranking);
  }

  async tree(filter: CostFilter | undefined, maxLeaves: number): Promise<CostNode[]> {
    return treeOf((await this.#receiversOf(this.select(filter))).sums, this.nameOf, maxLeaves);
  }

  async movers(filter?: CostFilter, limit?: number): Promise<Movers> {
    const itemsIn = async (period: Period): Promise<CostItem[]> =>
      (await this.#receiversOf(this.select({ ...filter, ...period }))).items;
    const { movers, ...compared } = await this.#compare(filter, itemsIn, receiverKey, limit);
    return { ...compared, movers: movers.map(({ teams, methods, storageAmount, silent, ...mover }) => mover) };
  }

  movingTotals(by: TotalsBy, filter?: CostFilter, limit?: number): Promise<Movers<CostTotal>> {
    return this.#compare(
      filter,
      (period) => this.totals(by, { ...filter, ...period }),
      ({ key }) => key,
      limit,
    );
  }

  async statement(team: string, month: string, ranking?: Ranking): Promise<TeamStatement & { items: RankedItems }> {
    const filter = { ...monthPeriod(month), teams: [team] };
    const [summary, items, sums] = await Promise.all([
      this.summary(filter),
      this.items(filter, ranking),
      this.reader.sums(['lineType', 'shared'], this.select(filter)),
    ]);
    const sharedSums = sums.filter((sum) => sum.shared);
    const shared = sumOf(sharedSums, (sum) => sum.amount);
    return {
      team,
      month,
      summary,
      direct: summary.total - shared,
      shared,
      sharedCostPolicy: this.catalog.sharedCostPolicy,
      byLineType: totalsOf(sums, ({ lineType }) => lineType),
      sharedByLineType: totalsOf(sharedSums, ({ lineType }) => lineType),
      items,
    };
  }

  /** One topic's cost by day, and why. A topic that has no rows gets an amount of zero and no lines. */
  async topic(clusterId: string, topic: string, period?: Partial<Period>): Promise<TopicCost> {
    return (await this.#explainer([{ clusterId, topic }], period))({ clusterId, topic });
  }

  /** As `topic`, for many at the price of one. */
  async topics(refs: TopicRef[], period?: Partial<Period>): Promise<TopicCost[]> {
    return refs.map(await this.#explainer(refs, period));
  }

  async #explainer(refs: TopicRef[], asked: Partial<Period> = {}): Promise<(ref: TopicRef) => TopicCost> {
    const { period } = this.select({ from: asked.from, to: asked.to });
    const [clusters, names] = [unique(refs.map(({ clusterId }) => clusterId)), unique(refs.map(({ topic }) => topic))];
    const selection: Selection = { view: 'topic', period, clusters, names };
    const [rows, lines] = await Promise.all([
      this.reader.sums(['clusterId', 'kind', 'name', 'day', 'line', 'lineType', 'team', 'method', 'reason'], selection),
      this.reader.lines(selection),
    ]);
    const byTopic = groupBy(rows, ({ kind, clusterId, name }) => `${kind} ${clusterId} ${name}`);
    const byCluster = groupBy(lines, ({ clusterId }) => clusterId);
    const explainers = new Map<string, TopicExplainer>();
    return ({ clusterId, topic }) => {
      const explain =
        explainers.get(clusterId) ??
        topicExplainer(byCluster.get(clusterId) ?? [], period, this.#calendarOf([clusterId]));
      explainers.set(clusterId, explain);
      return {
        clusterId,
        clusterName: this.nameOf(clusterId),
        topic,
        ...explain(byTopic.get(`topic ${clusterId} ${topic}`) ?? []),
      };
    };
  }

  async #compare<Of extends { amount: Money }>(
    filter: CostFilter = {},
    amountsIn: (period: Period) => Promise<Of[]>,
    keyOf: (one: Of) => string,
    limit = Number.POSITIVE_INFINITY,
  ): Promise<Movers<Of>> {
    const { period, clusters } = this.select(filter);
    const compared = comparisonOf(period, this.#calendarOf(clusters), Boolean(filter.from ?? filter.to));
    if (!compared.previousPeriod) return { ...compared, movers: [] };
    const amounts = await Promise.all([amountsIn(compared.period), amountsIn(compared.previousPeriod)]);
    return { ...compared, movers: moversOf(amounts, compared, keyOf, limit) };
  }

  #calendarOf(clusterIds?: string[]): BillCalendar {
    return new BillCalendar(this.reader.index, this.ledger, clusterIds);
  }

  async #totalOf(selection: Selection): Promise<Money> {
    return sumOf(await this.reader.sums([], selection), (sum) => sum.amount);
  }

  #receiversOf(selection: Selection): Promise<{ sums: ReceiverSum[]; items: CostItem[] }> {
    const key = JSON.stringify(selection);
    const receivers =
      this.#receivers.get(key) ??
      this.reader
        .sums(['clusterId', 'kind', 'name', 'team'], selection)
        .then((sums) => ({ sums, items: itemsOf(sums, this.nameOf) }));
    this.#receivers.delete(key);
    this.#receivers.set(key, receivers);
    receivers.catch(() => this.#receivers.delete(key));
    for (const oldest of [...this.#receivers.keys()].slice(0, -REMEMBERED_SELECTIONS)) this.#receivers.delete(oldest);
    return receivers;
  }
}
