import type { KeptBackup } from '../model/backup.ts';
import { type BackupRef, type Change, markKey } from '../model/change.ts';
import { groupBy } from '../model/collections.ts';
import { effectiveSteps, type JournalRun, undoneRunIds } from '../model/journal.ts';
import { inPhase, type PlanItem, refused, unchanged } from '../model/plan.ts';
import { formatBytes, plural } from '../text/format.ts';
import { deletionsByBackup } from './backup-restore.ts';

const NEEDS_LEAVE = 'A backup may be the only copy of its records. To destroy it, add --discard-data.';

/** One item for each topic that has backups, and a refusal for each that was named and never had one. */
export function backupDeletionsOf(
  backups: KeptBackup[],
  named: string[],
  earlier: JournalRun[],
  { discardData }: { discardData: boolean },
): PlanItem[] {
  const byTopic = groupBy(backups, ({ topic }) => topic);
  const found = [...byTopic].map(([name, ofTopic]): PlanItem => {
    const notes = ofTopic.map(lossOf);
    if (!discardData) return { ...refused(name, NEEDS_LEAVE), notes: notes.map((loss) => `If you do: ${loss}`) };
    const deletions = ofTopic.map(({ folder }): Change => ({ action: 'delete-backup', folder }));
    return { name, steps: inPhase(0, deletions), notes };
  });
  const gone = new Set(
    effectiveSteps(earlier).flatMap(({ item, step }) => (step.action === 'delete-backup' ? item : [])),
  );
  const lacking = named.filter((name) => !byTopic.has(name));
  return [
    ...found,
    ...lacking.map((name) =>
      gone.has(name)
        ? unchanged(name, 'Its backups have been deleted already.')
        : refused(name, 'It has no backup. `topicwise backups list` shows all.'),
    ),
  ];
}

function lossOf({ records, bytes, neededByRun }: KeptBackup): string {
  if (records === undefined)
    return `A backup of ${formatBytes(bytes)} goes, which is incomplete and cannot be restored.`;
  const loss = `${plural(records, 'record')} (${formatBytes(bytes)}) can no longer be restored`;
  if (neededByRun === undefined) return `Its ${loss} from this backup.`;
  return `Its ${loss}, and run ${neededByRun}, which deleted the topic, can no longer be undone in full.`;
}

/** For a backup, the run that deleted its topic and has not been undone. */
export function runsNeedingBackups(journal: JournalRun[]): (backup: BackupRef) => number | undefined {
  const undone = undoneRunIds(journal);
  const deletions = deletionsByBackup(journal.filter(({ id }) => !undone.has(id)));
  return (backup) => deletions.get(markKey(backup))?.runId;
}
