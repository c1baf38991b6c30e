import { groupBy, unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { type JournalRun, type JournalStep, undoneRunIds } from '../../model/journal.ts';
import { hasSucceeded, type ItemReport, type RunSummary } from '../../model/plan.ts';
import { changeKey, describeChange } from '../../retire/change-text.ts';
import type { Run } from '../../run/run.ts';
import { readJournal } from '../../store/journal.ts';

/** Who changed what and when, newest first. It reads the workspace alone. */
export async function changeHistory(run: Run): Promise<RunSummary[]> {
  const runs = await readJournal(run.workspace);
  const undone = undoneRunIds(runs);
  return runs.map((one) => summaryOf(one, undone.has(one.id))).reverse();
}

export function runNamed<T extends { id: number }>(runs: T[], runId: string): T {
  const found = runs.find(({ id }) => String(id) === runId);
  if (found) return found;
  throw new UsageError(`There is no run "${runId}" in this workspace.`, '`topicwise history` lists the runs.');
}

function summaryOf(run: JournalRun, isUndone: boolean): RunSummary {
  const { id, command, place, actor, startedAt, finishedAt, undoes } = run;
  const byItem = groupBy(run.steps, ({ item }) => item);
  const names = unique([...byItem.keys(), ...run.objections.keys()]);
  const items = names.map((name) => itemOf(run, name, byItem.get(name) ?? []));
  return {
    id,
    command,
    place,
    actor,
    startedAt,
    finishedAt,
    undoes,
    status: isUndone ? 'undone' : statusOf(run),
    items,
  };
}

function statusOf({ finishedAt, complete }: JournalRun): RunSummary['status'] {
  if (finishedAt === undefined) return 'unfinished';
  return complete ? 'done' : 'partial';
}

function itemOf(run: JournalRun, name: string, attempts: JournalStep[]): ItemReport {
  const { refusal, forced } = run.objections.get(name) ?? {};
  const latest = new Map(attempts.map((attempt) => [changeKey(name, attempt.step), attempt]));
  const steps = [...latest.values()].map(({ step, outcome, problem }) => ({
    action: step.action,
    description: describeChange(step),
    outcome,
    problem,
  }));
  const failed = steps.find(({ outcome }) => !hasSucceeded(outcome));
  if (failed) {
    const reason = failed.problem ?? 'The run stopped before this was confirmed.';
    return { name, status: 'failed', reason, forced, steps, notes: [] };
  }
  return { name, status: refusal === undefined ? 'done' : 'refused', reason: refusal, forced, steps, notes: [] };
}
