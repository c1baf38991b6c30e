import { rm } from 'node:fs/promises';
import { periodBefore } from '../../model/blocks.ts';
import type { CostFilter } from '../../model/cost.ts';
import { MINUTE_MS } from '../../model/time.ts';
import type { Run } from '../../run/run.ts';
import type { Settings } from '../../settings/settings.ts';
import { readClosings } from '../../store/cost/closed.ts';
import { Labels } from '../../store/cost/labels.ts';
import { SplitReader } from '../../store/cost/read-split.ts';
import { inOrder } from '../../store/cost/tables.ts';
import type { Workspace, WorkspaceView } from '../../store/workspace.ts';
import { CostBook } from './book.ts';
import { type StagedSplit, stageSplit, type Work, workOf, workWithin } from './refresh.ts';

/** How long the questions under way get to finish on a book that a newer one has replaced. */
const REPLACED_GRACE_MS = MINUTE_MS;

interface Opened {
  book: CostBook;
  /** Whether some of it was split for this run alone. */
  isUnstored: boolean;
  discard(): Promise<unknown>;
}

const latest = new WeakMap<Workspace, { revision: number; settings: Settings; opened: Promise<Opened> }>();

/**
 * The cost under this run's settings, with closed months as they were closed. It stores nothing: open days that were
 * stored under other settings are split again into files that end with the run.
 */
export async function openCostBook(run: Run): Promise<CostBook> {
  const { workspace, settings } = run;
  const { revision } = await workspace.view();
  const known = latest.get(workspace);
  if (known?.revision === revision && known.settings === settings) return (await known.opened).book;
  const opened = workOf(run).then((work) => open(run, work));
  latest.set(workspace, { revision, settings, opened });
  Promise.all([known?.opened, opened]).then(
    ([replaced]) => replaced?.isUnstored && setTimeout(replaced.discard, REPLACED_GRACE_MS).unref(),
    () => latest.delete(workspace),
  );
  return (await opened).book;
}

/** As `openCostBook`, for questions about one filter's period and the one before it, which alone are split again. */
export async function openCostBookFor(run: Run, filter: CostFilter): Promise<CostBook> {
  const work = await workOf(run);
  const narrowed = async (): Promise<Work> => {
    const labels = await Labels.read(run.workspace, work.view);
    const { period } = (await bookOf(run, work, { index: work.stored, labels, files: [] })).select(filter);
    // A sync that is under way may have stored later days than the split has.
    return workWithin(work, { from: periodBefore(period).from, to: filter.to ?? '9999-12-31' });
  };
  const { book, isUnstored } = await open(run, work.outdated.length > 0 ? await narrowed() : work);
  if (isUnstored)
    run.log.info(
      'These figures follow the settings as they are now, and are not stored. `topicwise cost sync` stores them.',
    );
  return book;
}

async function open(run: Run, work: Work): Promise<Opened> {
  const split = await stageSplit(run, work);
  const discard = (): Promise<unknown> => Promise.allSettled(split.files.map(({ path }) => rm(path)));
  const isUnstored = split.files.length > 0;
  if (isUnstored) run.onClose(async () => void (await discard()));
  return { book: await bookOf(run, work, split), isUnstored, discard };
}

async function bookOf({ workspace, now }: Run, work: Work, { index, labels, files }: StagedSplit): Promise<CostBook> {
  const { ledger, closed, changes } = work;
  const staged = new Map(files.map((file) => [file.name, { ...file, writtenAt: now() }]));
  const view: WorkspaceView = { ...work.view, file: (name) => staged.get(name) ?? work.view.file(name) };
  const blocks = inOrder([...closed.flatMap((month) => month.blocks), ...index.blocks]);
  const records = { ledger, closed, changes, closings: await readClosings(workspace, view) };
  return new CostBook(new SplitReader(workspace, view, { ...index, blocks }, labels), records, now);
}
