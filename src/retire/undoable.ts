import { UsageError } from '../model/errors.ts';
import { effectiveSteps, type JournalRun, undoneRunIds } from '../model/journal.ts';

/** Commands that undo cannot take back, with what to do in its place. */
const ONE_WAY = new Map([
  ['topics restore', '`topicwise topics delete` removes the topic again.'],
  ['backups delete', 'Its backups are gone.'],
]);

export function canBeUndone(command: string): boolean {
  return !takesBack(command) && !ONE_WAY.has(command);
}

/** An undo that has work left comes first. Then comes the latest run that changed something and is not undone. */
export function latestToUndo(journal: JournalRun[]): JournalRun {
  const undone = undoneRunIds(journal);
  const last = journal.at(-1);
  const unfinished = last?.complete === false && journal.find(({ id }) => id === last.undoes);
  const latest =
    unfinished ||
    journal.findLast((run) => !takesBack(run.command) && !undone.has(run.id) && effectiveSteps([run]).length > 0);
  if (latest) return checkUndoable(latest);
  throw new UsageError(
    'There is nothing to undo in this workspace.',
    'Check TOPICWISE_HOME, or see `topicwise history`.',
  );
}

export function checkUndoable(run: JournalRun): JournalRun {
  if (canBeUndone(run.command)) return run;
  if (takesBack(run.command))
    throw new UsageError(
      `Run ${run.id} took another run back, and cannot be undone itself.`,
      'Run the first command again.',
    );
  throw new UsageError(
    `Run ${run.id} (${run.command}) cannot be undone. ${ONE_WAY.get(run.command)}`,
    'To undo an earlier run, give its number from `topicwise history`.',
  );
}

function takesBack(command: string): boolean {
  return command === 'undo' || command === 'retire cancel';
}
