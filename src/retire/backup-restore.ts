import { type ChangeOf, markKey } from '../model/change.ts';
import type { Evidence } from '../model/evidence.ts';
import { effectiveSteps, type JournalRun } from '../model/journal.ts';
import { type PlanItem, refused, type Standing, type Step, unchanged } from '../model/plan.ts';
import { describeChange } from './change-text.ts';
import { type Occupant, obstacleIn, restorationOf, type SavedTopic } from './restoration.ts';
import { barOnName } from './topic-recheck.ts';

/** By the key of a backup's mark, the latest deletion of its topic. A backup can be made days before that. */
export function deletionsByBackup(journal: JournalRun[]): Map<string, ChangeOf<'delete-topic'> & { runId: number }> {
  const deletions = journal.flatMap((run) =>
    effectiveSteps([run]).flatMap(({ step }) =>
      step.action === 'delete-topic' && step.backup ? { ...step, runId: run.id } : [],
    ),
  );
  return new Map(deletions.map((deletion) => [markKey(deletion.mark), deletion]));
}

/** `topics restore` for one backup. `isResumed` says that an earlier attempt may have left configs to put back. */
export function restoreItemOf(
  saved: SavedTopic,
  name: string,
  found: Evidence<Occupant | undefined>,
  isResumed: boolean,
): PlanItem {
  const bar = barOnName(name);
  if (bar !== undefined) return refused(name, bar);
  if (!found.measured) return refused(name, `${found.detail} ${found.nextStep}`);
  const obstacle = obstacleIn(found.value, saved.topic, name);
  if (obstacle !== undefined) return refused(name, `${obstacle} Give another name with --as.`);
  if (found.value?.holds === 'the backup' && !isResumed) return unchanged(name, 'It has been restored already.');
  return { name, ...restorationOf(saved, name, found.value) };
}

/** A group that is running, or has positions on the topic already, is left as it is. */
export function withoutSettledCommits(item: PlanItem, standings: Map<Step, Standing>): PlanItem {
  const conflicts = item.steps.flatMap((step) => {
    const standing = standings.get(step);
    return typeof standing === 'object' ? `Left out: ${describeChange(step)}. ${standing.conflict}` : [];
  });
  const steps = item.steps.filter((step) => step.action !== 'commit-offsets' || standings.get(step) === 'pending');
  return { ...item, steps, notes: [...item.notes, ...conflicts] };
}
