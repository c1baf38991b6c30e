export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** From `from` up to, but not including, `until`. Epoch milliseconds. */
export interface Span {
  from: number;
  until: number;
}

export function overlap(first: Span, second: Span): Span | undefined {
  const from = Math.max(first.from, second.from);
  const until = Math.min(first.until, second.until);
  return from < until ? { from, until } : undefined;
}

export function floorTo(time: number, step: number): number {
  return Math.floor(time / step) * step;
}

/** Formatting a date is slow, and every cluster is asked about the same hours. */
const knownTimestamps = new Map<number, string>();

export function timestamp(time: number): string {
  const text = knownTimestamps.get(time) ?? new Date(time).toISOString().replace('.000Z', 'Z');
  if (knownTimestamps.size < 20_000) knownTimestamps.set(time, text);
  return text;
}

export function dateOf(time: number): string {
  return timestamp(time).slice(0, 10);
}

/** The simulated organisation's time. Given a number it stands still until moved; given a function it follows it. */
export class Clock {
  readonly startedAt: number;
  readonly #source: () => number;
  #offset = 0;

  constructor(now: number | (() => number) = Date.now) {
    this.#source = typeof now === 'number' ? () => now : now;
    this.startedAt = this.now();
  }

  now(): number {
    return this.#source() + this.#offset;
  }

  daysAgo(days: number): number {
    return this.now() - days * DAY;
  }

  advance(milliseconds: number): void {
    this.#offset += milliseconds;
  }

  set(time: number): void {
    this.advance(time - this.now());
  }
}
