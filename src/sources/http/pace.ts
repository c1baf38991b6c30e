import { setTimeout as sleep } from 'node:timers/promises';

const SECOND_MS = 1000;

/** Lets at most so many requests start in any one second. */
export class Pace {
  readonly #perSecond: number;
  /** When the latest requests started, or will. */
  readonly #starts: number[] = [];

  constructor(perSecond: number) {
    this.#perSecond = perSecond;
  }

  /** Books the next free start, and gives the wait until then. */
  book(now: number): number {
    const oldest = this.#starts.length < this.#perSecond ? undefined : this.#starts.shift();
    const start = oldest === undefined ? now : Math.max(now, oldest + SECOND_MS);
    this.#starts.push(start);
    return start - now;
  }

  async turn(signal: AbortSignal): Promise<void> {
    const waitMs = this.book(performance.now());
    if (waitMs > 0) await sleep(waitMs, undefined, { signal });
  }
}
