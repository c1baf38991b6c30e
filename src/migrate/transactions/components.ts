import { addTo } from '../../model/collections.ts';

/** Splits items into the sets that share a key, directly or through other items. */
export function componentsOf<T>(items: readonly T[], keysOf: (item: T) => Iterable<string>): T[][] {
  const itemsByKey = new Map<string, T[]>();
  for (const item of items) for (const key of keysOf(item)) addTo(itemsByKey, key, item);
  const placed = new Set<T>();
  const components: T[][] = [];
  for (const first of items) {
    if (placed.has(first)) continue;
    // A set's iterator also visits what is added on the way.
    const component = new Set([first]);
    for (const item of component) {
      placed.add(item);
      for (const key of keysOf(item)) {
        for (const neighbour of itemsByKey.get(key) ?? []) component.add(neighbour);
        itemsByKey.delete(key);
      }
    }
    components.push([...component]);
  }
  return components;
}
