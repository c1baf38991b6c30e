import type { RankedItems } from '../../cost/items.ts';
import type {
  CostDay,
  CostFilter,
  CostSummary,
  CostTotal,
  Movers,
  Period,
  Receiver,
  SplitView,
  TopicCost,
} from '../../model/cost.ts';
import { TopicwiseError, UsageError } from '../../model/errors.ts';
import { someOf } from '../../model/format.ts';
import { PROVIDERS } from '../../providers/registry.ts';
import { checkWritable, writeOutput } from '../../report/output-file.ts';
import type { Run } from '../../run/run.ts';
import { type ExportFormat, exportRows } from '../../store/cost/export.ts';
import { warnOfUnbilledTeamRules } from '../team-rules.ts';
import { type CostBook, openCostBook } from './book.ts';
import { refuseIdleTotal, warnOfIdleOverrides } from './policies.ts';
import { refreshCost } from './refresh.ts';
import { SplitTerms } from './terms.ts';

const TOTALS_BY = { team: 'team', cluster: 'cluster', 'line-type': 'lineType' } as const;

export type Breakdown = 'topic' | 'principal' | 'team' | 'cluster' | 'line-type' | 'day' | 'zombies';

export type CostTable =
  | ({ by: 'topic' | 'principal' | 'zombies' } & RankedItems)
  | { by: 'team' | 'cluster' | 'line-type'; totals: CostTotal[] }
  | { by: 'day'; days: CostDay[] };

interface Reconciled {
  view: SplitView;
  summary: CostSummary;
  sharedCostPolicy: string;
}

export type CostReport = CostTable & Reconciled;

export type MoversBy = Exclude<Breakdown, 'day' | 'zombies'>;
export type MoverReport = { by: MoversBy } & Movers<Receiver | CostTotal> & Reconciled;

export interface CostExport {
  file: string;
  format: ExportFormat;
  view: SplitView;
  summary: CostSummary;
}

/** One table of stored cost under this run's settings, with its reconciliation. */
export async function showCost(run: Run, by: Breakdown, filter: CostFilter = {}, limit?: number): Promise<CostReport> {
  const asked = by === 'principal' ? { ...filter, view: by } : filter;
  const book = await bookFor(run, asked);
  const [table, checked] = await Promise.all([tableOf(book, by, asked, limit), reconciled(book, asked)]);
  return { ...table, ...checked };
}

/** What changed against the period before. */
export async function showMovers(
  run: Run,
  by: MoversBy,
  filter: CostFilter = {},
  limit?: number,
): Promise<MoverReport> {
  const asked = by === 'principal' ? { ...filter, view: by } : filter;
  const book = await bookFor(run, asked);
  const movers = await (by === 'topic' || by === 'principal'
    ? book.movers(asked, limit)
    : book.movingTotals(TOTALS_BY[by], asked, limit));
  return { by, ...movers, ...(await reconciled(book, { ...asked, ...movers.period })) };
}

async function reconciled(book: CostBook, filter: CostFilter): Promise<Reconciled> {
  const { sharedCostPolicy } = book.catalog;
  return { view: filter.view ?? 'topic', summary: await book.summary(filter), sharedCostPolicy };
}

async function tableOf(book: CostBook, by: Breakdown, filter: CostFilter, limit?: number): Promise<CostTable> {
  if (by === 'day') {
    const days = await book.daily(filter);
    const awaited = filter.to === undefined ? book.awaitedDays().filter((day) => day > (days.at(-1)?.day ?? '')) : [];
    return {
      by,
      days: [
        ...days,
        ...awaited.map((day): CostDay => ({ day, status: 'not_billed', amount: undefined, byLineType: [] })),
      ],
    };
  }
  if (by === 'team' || by === 'cluster' || by === 'line-type')
    return { by, totals: await book.totals(TOTALS_BY[by], filter) };
  return { by, ...(await book.items(filter, { limit, zombies: by === 'zombies' })) };
}

/** Why a topic costs what it does, on each cluster that has one of that name. */
export async function explainCost(
  run: Run,
  topic: string,
  filter: Partial<Period> & Pick<CostFilter, 'clusters'> = {},
): Promise<TopicCost[]> {
  const book = await bookFor(run, filter);
  const selection = { ...book.select(filter), names: [topic] };
  const found = (await book.reader.sums(['clusterId', 'kind'], selection)).filter(({ kind }) => kind === 'topic');
  if (found.length === 0) {
    const { from, to } = selection.period;
    throw new TopicwiseError(
      `No cost is stored for a topic called ${topic} from ${from} to ${to}.`,
      'Check its name and exclude_topic_patterns, or choose other days. `topicwise cost show --topic GLOB` searches.',
    );
  }
  const refs = found.sort((a, b) => b.amount - a.amount).map(({ clusterId }) => ({ clusterId, topic }));
  return book.topics(refs, selection.period);
}

/** Writes every row of the period. The file appears whole or not at all. */
export async function exportCost(
  run: Run,
  file: string,
  format: ExportFormat,
  filter: CostFilter = {},
): Promise<CostExport> {
  await checkWritable(file);
  const book = await bookFor(run, filter);
  const selection = book.select(filter);
  if (book.reader.blockFiles(selection.view, selection.period).length === 0) {
    const { from, to } = selection.period;
    throw new TopicwiseError(
      `Nothing is billed from ${from} to ${to}, so ${file} was not written.`,
      `The stored bill runs from ${book.catalog.billed?.from} to ${book.catalog.billed?.to}. \`topicwise cost sync --from DATE\` reads more.`,
    );
  }
  const providers = PROVIDERS.map(({ id, focus }) => {
    const firstAccount = book.ledger.accounts.find(({ provider }) => provider === id)?.account || 'unknown';
    return { id, ...focus, firstAccount };
  });
  await writeOutput(file, exportRows(book.reader, selection, format, providers));
  return { file, format, view: selection.view, summary: await book.summary(filter) };
}

/** A filter that names something unknown is refused, since its answer would be a $0 that looks real. */
async function bookFor(run: Run, filter: CostFilter): Promise<CostBook> {
  await refreshCost(run);
  const book = await openCostBook(run);
  const { billed, clusters, teams, lineTypes } = book.catalog;
  if (!billed) {
    throw new TopicwiseError(`No bill is stored in ${run.workspace.folder}.`, 'Run `topicwise cost sync` first.');
  }
  const terms = new SplitTerms(run, book.ledger, book.reader.index.fileTerms);
  refuseIdleTotal(
    run,
    book.ledger.clusters.flatMap(({ id, priced }) => (priced ? terms.settingsOf(id) : [])),
  );
  refuseUnknown(
    'cluster',
    filter.clusters,
    clusters.flatMap(({ id, name }) => (id === name ? id : [name, id])),
  );
  if (!run.settings.hasFile && book.reader.index.fileTerms) {
    run.log.info('There is no settings file here, so the teams and cost settings are those last read from one.');
  }
  warnOfIdleOverrides(run, lineTypes);
  warnOfUnbilledTeamRules(run, book);
  refuseUnknown('team', filter.teams, teams);
  refuseUnknown('line type', filter.lineTypes, lineTypes);
  return book;
}

function refuseUnknown(what: string, given: string[] | undefined, known: string[]): void {
  const unknown = given?.find((name) => !known.includes(name));
  if (unknown === undefined) return;
  throw new UsageError(`The stored cost has no ${what} called ${unknown}.`, `Choose from ${someOf(known, 30)}.`);
}
