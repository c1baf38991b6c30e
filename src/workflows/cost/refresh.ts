import PQueue from 'p-queue';
import { factsOf } from '../../cost/block-facts.ts';
import { splitBill } from '../../cost/split-bill.ts';
import { blockOf, monthOf } from '../../model/blocks.ts';
import { unique } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import type { SplitIndex } from '../../model/ledger.ts';
import type { Run } from '../../run/run.ts';
import { readLedger, readSplitIndex, storedSplitIndex, withCostLease } from '../../store/cost/documents.ts';
import { Labels } from '../../store/cost/labels.ts';
import { namesOfBlock, rowsName } from '../../store/cost/tables.ts';
import { type StagedFile, stageBlock, stageMonth } from '../../store/cost/write-split.ts';
import type { WorkspaceView } from '../../store/workspace.ts';
import { SplitInputs } from './split-inputs.ts';

/** While DuckDB reads one block and writes another, a third is split. */
const BLOCKS_AT_ONCE = 3;

type Block = SplitIndex['blocks'][number];

interface Work {
  view: WorkspaceView;
  inputs: SplitInputs;
  kept: Block[];
  /** Stored blocks that no longer agree with their inputs, and the blocks to split in their place or anew. */
  outdated: Block[];
  toSplit: Period[];
}

/**
 * Brings the split into line with the stored bill, the stored usage and this run's settings. It asks no source,
 * and writes nothing where nothing has changed. Gives the number of days that it split.
 */
export async function refreshCost(run: Run): Promise<number> {
  const { outdated, toSplit } = await workOf(run);
  if (outdated.length + toSplit.length === 0) return 0;
  return withCostLease(run.workspace, async () => splitAndCommit(run, await workOf(run)));
}

async function workOf(run: Run): Promise<Work> {
  const view = await run.workspace.view();
  const [ledger, index] = await Promise.all([readLedger(run.workspace, view), readSplitIndex(run.workspace, view)]);
  const inputs = new SplitInputs(run, view, ledger, index.fileTerms);
  const kept = index.blocks.filter((block) => block.stamp === inputs.stampOf(blockOf(block.span.from), block));
  const current = new Set(kept.map(({ span }) => blockOf(span.from).from));
  const outdated = index.blocks.filter((block) => !kept.includes(block));
  return { view, inputs, kept, outdated, toSplit: inputs.blocks().filter(({ from }) => !current.has(from)) };
}

/** One commit holds all of it, so that a reader never sees two sets of rules, and a crash leaves the old split. */
async function splitAndCommit(run: Run, { view, inputs, kept, outdated, toSplit }: Work): Promise<number> {
  const { workspace, log } = run;
  if (outdated.length + toSplit.length === 0) return 0;
  const labels = await Labels.read(workspace, view);
  const [fresh, files]: [Block[], StagedFile[]] = [[], []];
  const splitBlock = async (block: Period): Promise<void> => {
    const { lines, context } = await inputs.load(block);
    const split = splitBill(lines, context);
    const facts = factsOf(split, block);
    files.push(...(await stageBlock(workspace, block.from, split, labels)));
    fresh.push({ ...facts, stamp: inputs.stampOf(block, facts) });
    log.progress('Splitting the bill', fresh.length, toSplit.length);
  };
  const queue = new PQueue({ concurrency: BLOCKS_AT_ONCE });
  await queue.addAll(toSplit.map((block) => () => splitBlock(block))).finally(() => queue.clear());

  const blocks = [...kept, ...fresh].sort((a, b) => (a.span.from < b.span.from ? -1 : 1));
  const changedMonths = unique([...outdated, ...fresh].map(({ span }) => monthOf(span.from)));
  files.push(
    ...(await Promise.all(changedMonths.map((month) => stageMonthOf(run, view, month, blocks, files)))).flat(),
  );
  const fileTerms = inputs.terms.fileTerms(blocks.flatMap(({ clusters }) => clusters));
  const index: SplitIndex = { blocks, sharedCost: inputs.terms.teams.sharedCost, fileTerms };
  const put = [...files, ...(await labels.stage(workspace)), await storedSplitIndex.stage(workspace, 'current', index)];
  await workspace.commit(() => ({ put, remove: outdated.flatMap(({ span }) => namesOfBlock(span.from)) }));
  return unique(fresh.flatMap((block) => [...block.chargedDays, ...block.rateCardDays])).length;
}

async function stageMonthOf(
  { workspace }: Run,
  stored: WorkspaceView,
  month: string,
  blocks: Block[],
  staged: StagedFile[],
): Promise<StagedFile[]> {
  const days = blocks.map(({ span }) => span.from).filter((day) => monthOf(day) === month);
  if (days.length === 0) return [];
  const pathOf = (name: string): string[] | string =>
    (staged.find((file) => file.name === name) ?? stored.file(name))?.path ?? [];
  return Promise.all(
    (['topic', 'principal'] as const).map((view) =>
      stageMonth(
        workspace,
        view,
        `${month}-01`,
        days.flatMap((day) => pathOf(rowsName(view, 'blocks', day))),
      ),
    ),
  );
}
