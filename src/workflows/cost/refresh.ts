import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { bookingIn, splitAdjustments } from '../../cost/adjustments.ts';
import { factsOf } from '../../cost/block-facts.ts';
import { splitBill } from '../../cost/split-bill.ts';
import { blockOf, monthOf, monthPeriod, overlapOf } from '../../model/blocks.ts';
import { unique } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import type { SplitBlock, SplitIndex } from '../../model/ledger.ts';
import type { Run } from '../../run/run.ts';
import { teamDetailsOf } from '../../settings/team-details.ts';
import { readBillChanges, readClosedMonths } from '../../store/cost/closed.ts';
import { readLedger, readSplitIndex, storedSplitIndex, withCostLease } from '../../store/cost/documents.ts';
import { Labels } from '../../store/cost/labels.ts';
import { inOrder, namesOfBlock, rowsName } from '../../store/cost/tables.ts';
import { type StagedFile, stageBlock, stageMonth } from '../../store/cost/write-split.ts';
import type { WorkspaceView } from '../../store/workspace.ts';
import { type AdjustedMonth, adjustedMonths, type CostState, revisedDays } from './adjustments.ts';
import { SplitInputs } from './split-inputs.ts';

/** While DuckDB reads one block and writes another, a third is split. */
const BLOCKS_AT_ONCE = 3;

/** How the stored split of the open months differs from the one that this run's settings give. */
export interface Work extends CostState {
  stored: SplitIndex;
  kept: SplitBlock[];
  /** Stored blocks that no longer agree with their inputs, and the blocks to split in their place or anew. */
  outdated: SplitBlock[];
  toSplit: Period[];
  adjusted: AdjustedMonth[];
  toAdjust: AdjustedMonth[];
  costCentres: SplitIndex['costCentres'];
}

/** A split whose new files are on disk, and in no manifest yet. */
export interface StagedSplit {
  index: SplitIndex;
  labels: Labels;
  files: StagedFile[];
}

/**
 * Brings the stored split into line with the stored bill, the stored usage and this run's settings. It asks no source,
 * and writes nothing where nothing has changed. Gives the number of days that it split.
 */
export async function refreshCost(run: Run): Promise<number> {
  if (isUpToDate(await workOf(run))) return 0;
  return withCostLease(run.workspace, () => storeSplit(run));
}

/**
 * For the holder of the cost lease. One commit holds all of it, so that a reader never sees two sets of rules, and a
 * crash leaves the old split.
 */
export async function storeSplit(run: Run): Promise<number> {
  const work = await workOf(run);
  if (isUpToDate(work)) return 0;
  const { index, files } = await stageSplit(run, work);
  const put = [...files, await storedSplitIndex.stage(run.workspace, 'current', index)];
  await run.workspace.commit(() => ({ put, remove: work.outdated.flatMap(namesOfBlock) }));
  const fresh = index.blocks.filter((block) => !work.kept.includes(block));
  return unique(fresh.flatMap((block) => [...block.chargedDays, ...block.rateCardDays])).length;
}

function isUpToDate({ outdated, toSplit, toAdjust, stored, costCentres }: Work): boolean {
  const sameCentres = stored.blocks.length === 0 || isDeepStrictEqual(stored.costCentres ?? [], costCentres);
  return outdated.length + toSplit.length + toAdjust.length === 0 && sameCentres;
}

/** What is to be done to the stored split, or to an `unstored` one whose files the view has. */
export async function workOf(run: Run, unstored?: { view: WorkspaceView; index: SplitIndex }): Promise<Work> {
  const { workspace, settings } = run;
  const view = unstored?.view ?? (await workspace.view());
  const [ledger, stored, closed, changes] = await Promise.all([
    readLedger(workspace, view),
    unstored?.index ?? readSplitIndex(workspace, view),
    readClosedMonths(workspace, view),
    readBillChanges(workspace, view),
  ]);
  const inputs = await SplitInputs.open(run, view, ledger, stored.fileTerms);
  const state = { view, ledger, inputs, closed, changes };
  const adjusted = adjustedMonths(state);
  const isCurrent = (block: SplitBlock): boolean =>
    block.adjusts
      ? adjusted.some(({ month, stamp }) => month === monthOf(block.span.from) && stamp === block.stamp)
      : block.stamp === inputs.stampOf(blockOf(block.span.from), block);
  const kept = stored.blocks.filter(isCurrent);
  const current = new Set(kept.flatMap(({ span, adjusts }) => (adjusts ? [] : blockOf(span.from).from)));
  const isOpen = ({ from }: Period): boolean => !closed.some(({ closing }) => closing.month === monthOf(from));
  const done = new Set([...kept.map(({ stamp }) => stamp), ...(stored.emptyAdjustments ?? [])]);
  const centres = [...teamDetailsOf(settings)].flatMap(([team, { costCentre }]): [string, string][] =>
    costCentre === undefined ? [] : [[team, costCentre]],
  );
  return {
    ...state,
    stored,
    kept,
    outdated: stored.blocks.filter((block) => !kept.includes(block)),
    toSplit: inputs.blocks().filter((block) => isOpen(block) && !current.has(block.from)),
    adjusted,
    toAdjust: adjusted.filter(({ stamp }) => !done.has(stamp)),
    costCentres: settings.hasFile ? centres : (stored.costCentres ?? []),
  };
}

/** The same work, less that on stored blocks which have no day of the period. Their teams are no longer known. */
export function workWithin(work: Work, period: Period): Work {
  const spared = work.outdated.filter(({ span, adjusts }) => !adjusts && !overlapOf(blockOf(span.from), period));
  return {
    ...work,
    kept: [...work.kept, ...spared.map((block) => ({ ...block, teams: { topic: [], principal: [] } }))],
    outdated: work.outdated.filter((block) => !spared.includes(block)),
    toSplit: work.toSplit.filter(({ from }) => !spared.some(({ span }) => blockOf(span.from).from === from)),
  };
}

export async function stageSplit(run: Run, work: Work): Promise<StagedSplit> {
  const { workspace, log } = run;
  const { view, inputs, kept, outdated, toSplit, toAdjust, adjusted, costCentres } = work;
  const labels = await Labels.read(workspace, view);
  const [fresh, files]: [SplitBlock[], StagedFile[]] = [[], []];
  const splitBlock = async (days: Period): Promise<void> => {
    const { lines, context } = await inputs.load(days);
    const split = splitBill(lines, context);
    const facts = factsOf(split, days);
    files.push(...(await stageBlock(workspace, facts, split, labels)));
    fresh.push({ ...facts, stamp: inputs.stampOf(days, facts) });
    log.progress('Splitting the bill', fresh.length, toSplit.length);
  };
  const queue = new PQueue({ concurrency: BLOCKS_AT_ONCE });
  await queue.addAll(toSplit.map((days) => () => splitBlock(days))).finally(() => queue.clear());

  for (const { month, sources, stamp } of toAdjust) {
    const revised = await revisedDays(run, work, sources);
    if (revised.length === 0) continue;
    const split = splitAdjustments(revised, bookingIn(month, work.changes));
    const adjusts = unique(revised.flatMap(({ differing }) => differing.map(({ day }) => monthOf(day))));
    // An adjustment is no sign that its day's own bill has come.
    const block = { ...factsOf(split, monthPeriod(month)), chargedDays: [], accounts: [], adjusts, stamp };
    files.push(...(await stageBlock(workspace, block, split, labels)));
    fresh.push(block);
  }

  const blocks = inOrder([...kept, ...fresh]);
  const changedMonths = unique([...outdated, ...fresh].map(({ span }) => monthOf(span.from)));
  const months = await Promise.all(changedMonths.map((month) => stageMonthOf(run, view, month, blocks, files)));
  const index: SplitIndex = {
    blocks,
    sharedCost: inputs.terms.teams.sharedCost,
    fileTerms: inputs.terms.fileTerms(blocks.flatMap(({ clusters }) => clusters)),
    emptyAdjustments: adjusted.map(({ stamp }) => stamp).filter((stamp) => !blocks.some((one) => one.stamp === stamp)),
    costCentres,
  };
  return {
    index,
    labels,
    files: [...files, ...months.flat(), ...(fresh.length > 0 ? await labels.stage(workspace) : [])],
  };
}

async function stageMonthOf(
  { workspace }: Run,
  stored: WorkspaceView,
  month: string,
  all: SplitBlock[],
  staged: StagedFile[],
): Promise<StagedFile[]> {
  const blocks = all.filter(({ span }) => monthOf(span.from) === month);
  const [first] = blocks;
  if (!first) return [];
  const pathOf = (name: string): string[] | string =>
    (staged.find((file) => file.name === name) ?? stored.file(name))?.path ?? [];
  return Promise.all(
    (['topic', 'principal'] as const).map((view) =>
      stageMonth(
        workspace,
        view,
        first,
        blocks.flatMap((block) => pathOf(rowsName(view, 'blocks', block))),
      ),
    ),
  );
}
