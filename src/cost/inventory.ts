import type { DayInventory } from '../model/bill.ts';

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
  return {
    ...later,
    topics,
    partitionCounts: column((inventory) => inventory.partitionCounts) ?? [],
    retainedBytes: column((inventory) => inventory.retainedBytes),
    diskBytes: column((inventory) => inventory.diskBytes),
  };
}
