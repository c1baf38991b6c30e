import type { DayInventory } from '../model/bill.ts';
import { unique } from '../model/collections.ts';

/** Two looks at one day. A topic that either saw existed that day, and the later look has the last word on it. */
export function mergeInventories(earlier: DayInventory | undefined, later: DayInventory): DayInventory {
  if (!earlier) return later;
  const topics = [...new Set([...earlier.topics, ...later.topics])].sort();
  const column = (pick: (inventory: DayInventory) => number[] | undefined): number[] | undefined => {
    const values = new Map<string, number>();
    for (const inventory of [earlier, later]) {
      for (const [at, value] of (pick(inventory) ?? []).entries()) values.set(inventory.topics[at] ?? '', value);
    }
    return values.size === 0 ? undefined : topics.map((topic) => values.get(topic) ?? 0);
  };
  const either = (pick: (inventory: DayInventory) => string[] | undefined): string[] | undefined =>
    (pick(earlier) ?? pick(later)) && unique([...(pick(earlier) ?? []), ...(pick(later) ?? [])]).sort();
  const latest = <T>(pick: (inventory: DayInventory) => T[] | undefined): T[] | undefined =>
    pick(later)?.length ? pick(later) : (pick(earlier) ?? pick(later));
  return {
    ...later,
    tieredTopics: either((inventory) => inventory.tieredTopics),
    unitLimits: later.unitLimits ?? earlier.unitLimits,
    tableflowTopics: either((inventory) => inventory.tableflowTopics),
    mirrors: latest((inventory) => inventory.mirrors),
    mirrorSources: latest((inventory) => inventory.mirrorSources),
    topics,
    partitionCounts: column((inventory) => inventory.partitionCounts) ?? [],
    retainedBytes: column((inventory) => inventory.retainedBytes),
    diskBytes: column((inventory) => inventory.diskBytes),
  };
}
