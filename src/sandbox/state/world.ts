import type { Clock, Span } from './clock.ts';

/** When something came into being. Without either field it is older than any bill. */
export interface Age {
  ageDays?: number;
  createdAt?: number;
}

export interface Lifetime {
  createdAt: number;
  deletedAt?: number;
}

export function spanOf({ createdAt, deletedAt = Infinity }: Lifetime): Span {
  return { from: createdAt, until: deletedAt };
}

const DEFAULT_AGE_DAYS = 800;

/** What every part of one organisation shares: the time, and the supply of ids. */
export class World {
  readonly #counts = new Map<string, number>();

  constructor(readonly clock: Clock) {}

  /** `lkc-1`, `lkc-2` and so on. */
  nextId(prefix: string): string {
    const count = (this.#counts.get(prefix) ?? 0) + 1;
    this.#counts.set(prefix, count);
    return `${prefix}-${count}`;
  }

  birthOf({ createdAt, ageDays = DEFAULT_AGE_DAYS }: Age): number {
    return createdAt ?? Math.round(this.clock.daysAgo(ageDays));
  }
}
