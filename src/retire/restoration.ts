import type { BackupRef, Change, GroupOffsets, TopicDefinition } from '../model/change.ts';
import { inPhase, type PlanItem } from '../model/plan.ts';
import { plural } from '../text/format.ts';

/** A topic comes back before its records, and they before its groups' commits. */
export const RESTORE_PHASE = { topic: 4, records: 5, commits: 6 };

/** A topic as it was when it went. */
export interface SavedTopic {
  topic: TopicDefinition;
  backup: BackupRef | undefined;
  commits: GroupOffsets[];
}

/** A topic that has the name under which a backup is to come back. */
export interface Occupant {
  partitionCount: number;
  configs: Record<string, string>;
  holds: 'nothing' | 'part of the backup' | 'the backup' | 'the original' | 'other records';
}

export type Restoration = Pick<PlanItem, 'steps' | 'notes'>;

const RENUMBERED = 'Its records get new offsets. Retention grows if old records would expire at once.';

/** Where undo puts the records of a topic whose own name is taken. */
export function spareNameOf(topic: string): string {
  return `${topic.slice(0, 240)}-restored`;
}

/** Why a backup cannot be replayed into the topic that has that name, if it cannot. */
export function obstacleIn(occupant: Occupant | undefined, saved: TopicDefinition, name: string): string | undefined {
  if (occupant?.holds === 'the original') return `Topic ${name} has not been deleted.`;
  if (occupant?.holds === 'other records') return `Topic ${name} holds records that are not from the backup.`;
  const compacts = (configs: Record<string, string>): boolean =>
    configs['cleanup.policy']?.includes('compact') ?? false;
  if (occupant?.holds === 'nothing' && compacts(occupant.configs) && !compacts(saved.configs))
    return `Topic ${name} is compacted now, which would drop some of the records.`;
  return undefined;
}

/** Brings a topic back under a name that is free, or whose occupant is no obstacle. */
export function restorationOf(saved: SavedTopic, name = saved.topic.name, occupant?: Occupant): Restoration {
  const { backup } = saved;
  const isRenamed = name !== saved.topic.name;
  const topic = { ...saved.topic, name };
  const renumbered = { topic: name, backup };
  const commits = isRenamed ? [] : saved.commits;
  const steps = [
    ...inPhase(RESTORE_PHASE.topic, occupant ? adoptionOf(topic, occupant) : [{ action: 'create-topic', topic }]),
    ...inPhase(
      RESTORE_PHASE.records,
      backup ? [{ action: 'replay-records', backup, ...(isRenamed && { into: name }) }] : [],
    ),
    ...inPhase(
      RESTORE_PHASE.commits,
      commits.map((ofGroup) => ({ action: 'commit-offsets', commits: ofGroup, renumbered })),
    ),
  ];
  const notes = [
    backup ? RENUMBERED : 'It comes back empty: no records were backed up.',
    ...(backup && commits.length > 0 ? ["Its groups' commits are translated to the new offsets."] : []),
    ...(isRenamed && saved.commits.length > 0 ? ["Its groups' commits do not come back under another name."] : []),
    ...(occupant?.holds === 'nothing' ? notesOnAdoption(topic, occupant) : []),
  ];
  return { steps, notes };
}

/** What the new topic has set for itself is newer, and stays. */
function adoptionOf(topic: TopicDefinition, occupant: Occupant): Change[] {
  if (occupant.holds !== 'nothing') return [];
  const lacking = Object.entries(topic.configs).filter(([key]) => !Object.hasOwn(occupant.configs, key));
  if (lacking.length === 0 && occupant.partitionCount >= topic.partitionCount) return [];
  const partitionCount = Math.max(occupant.partitionCount, topic.partitionCount);
  return [{ action: 'adopt-topic', topic: { ...topic, partitionCount, configs: Object.fromEntries(lacking) } }];
}

function notesOnAdoption({ name, partitionCount }: TopicDefinition, occupant: Occupant): string[] {
  const exists = `Topic ${name} exists and is empty, so the records go into it. Whoever reads it now gets them as new.`;
  if (occupant.partitionCount <= partitionCount) return [exists];
  return [
    exists,
    `It has ${plural(occupant.partitionCount, 'partition')}, where it had ${partitionCount}. Each record goes to its old one, so a key's new records may go to another.`,
  ];
}
