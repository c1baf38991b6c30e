import { Random } from '../../src/sandbox/state/random.ts';

/** The same seed gives the same throws. */
export class Dice extends Random {
  /** A whole number from `least` to just under `limit`. */
  below(least: number, limit: number): number {
    return Math.floor(this.between(least, limit));
  }

  oneIn(count: number): boolean {
    return this.below(0, count) === 0;
  }
}
