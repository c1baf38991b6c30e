import { DIMENSIONS, type Dimension } from './capacity.ts';

/** What one unit of capacity can carry. A limit that nobody publishes is absent. */
export type UnitLimits = Partial<Record<Dimension, number>>;

/** How many units the load fills of each limit. What was not measured is absent. */
export type Needs = Partial<Record<Dimension, number>>;

export interface BindingLimit {
  dimension: Dimension;
  /** In units, and not rounded. */
  need: number;
}

/** The loads are in the units of their limits. */
export function needsOf(loads: Partial<Record<Dimension, number>>, limits: UnitLimits): Needs {
  return Object.fromEntries(
    DIMENSIONS.flatMap((dimension) => {
      const [load, limit] = [loads[dimension], limits[dimension]];
      return load === undefined || !limit ? [] : [[dimension, load / limit]];
    }),
  );
}

/** The limit that asks for the most units, or the first of those that do. Undefined where none asks for any. */
export function bindingLimit(needs: Needs): BindingLimit | undefined {
  let highest: BindingLimit | undefined;
  for (const dimension of DIMENSIONS) {
    const need = needs[dimension] ?? 0;
    if (need > (highest?.need ?? 0)) highest = { dimension, need };
  }
  return highest;
}
