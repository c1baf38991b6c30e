import { groupBy, unique } from '../../model/collections.ts';
import type { CommittedOffset } from '../../model/inventory.ts';
import { type Backup, savedRecords } from './files.ts';

export type Translate = (commit: CommittedOffset) => number;

/**
 * A replay numbers records from 0 with no gaps, so a commit becomes the number of saved records before it. The group
 * then reads next the very record that it would have read. Commits on other topics stay as they are.
 */
export async function translateOffsets(backup: Backup, commits: readonly CommittedOffset[]): Promise<Translate> {
  const byPartition = groupBy(
    commits.filter(({ topic }) => topic === backup.topic),
    ({ partition }) => partition,
  );
  const translations = new Map<number, Map<number, number>>();
  for (const { partition } of backup.partitions) {
    const offsets = unique((byPartition.get(partition) ?? []).map(({ offset }) => offset));
    if (offsets.length > 0) translations.set(partition, await countRecordsBefore(backup, partition, offsets));
  }
  return ({ topic, partition, offset }) => {
    if (topic !== backup.topic) return offset;
    const translated = partition < backup.partitions.length ? translations.get(partition)?.get(offset) : 0;
    if (translated === undefined) throw new Error(`Offset ${offset} was not among the commits to translate`);
    return translated;
  };
}

async function countRecordsBefore(backup: Backup, partition: number, offsets: number[]): Promise<Map<number, number>> {
  const pending = offsets.toSorted((a, b) => b - a);
  const counts = new Map<number, number>();
  let count = 0;
  for await (const chunk of savedRecords(backup, partition)) {
    for (const [record] of chunk) {
      while ((pending.at(-1) ?? Infinity) <= record.offset) counts.set(pending.pop() as number, count);
      if (pending.length === 0) return counts;
      count++;
    }
  }
  for (const offset of pending) counts.set(offset, count);
  return counts;
}
