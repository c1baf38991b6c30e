import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/model/time.ts';
import type { Dice } from './dice.ts';
import { DAYS, FIRST_DAY } from './estate.ts';

const TROUBLES = [
  'protocol down',
  'protocol hides groups',
  'a partition offline',
  'REST down',
  'REST hides groups',
  'REST gives no lag',
  'metrics down',
  'Connect down',
  'links down',
  'scan skipped',
  'clock wrong',
] as const;

export type Trouble = (typeof TROUBLES)[number];

export interface Span {
  from: number;
  to: number;
}

export interface Scan {
  day: number;
  realTime: number;
  /** What this machine's clock says. */
  at: number;
  troubles: Set<Trouble>;
}

/** What goes wrong with an estate's scans, the same whichever sources they use. */
export interface Schedule {
  scans: Scan[];
  /** Time that the metrics never sampled. */
  hole: Span | undefined;
  isFaultless: boolean;
}

export function scheduleOf(dice: Dice): Schedule {
  const isFaultless = dice.oneIn(3);
  const spells = Array.from({ length: isFaultless ? 0 : dice.below(1, 5) }, () => {
    const from = dice.oneIn(4) ? 0 : dice.below(0, DAYS);
    return { trouble: dice.pick(TROUBLES), from, to: from + dice.pick([1, 3, 10, 30, DAYS + 1]) };
  });
  const skewMs = dice.pick([-1, 1]) * dice.pick([2 * HOUR_MS, 3 * DAY_MS, 50 * DAY_MS, 400 * DAY_MS]);
  const timeOfDay = dice.below(0, DAY_MS - HOUR_MS);
  const scans = Array.from({ length: DAYS + 1 }, (_, day): Scan => {
    const troubles = new Set(spells.filter(({ from, to }) => day >= from && day < to).map(({ trouble }) => trouble));
    const realTime = FIRST_DAY + day * DAY_MS + timeOfDay + dice.below(0, 10 * MINUTE_MS);
    return { day, realTime, at: realTime + (troubles.has('clock wrong') ? skewMs : 0), troubles };
  });
  // Whoever tries Topicwise scans more than once on the first day.
  scans.splice(1, 0, { ...scans[0], realTime: scans[0].realTime + 2 * HOUR_MS, at: scans[0].at + 2 * HOUR_MS });
  const from = FIRST_DAY + dice.below(-50 * DAY_MS, DAYS * DAY_MS);
  const hole = { from, to: from + dice.pick([10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, 3 * DAY_MS]) };
  return {
    scans: scans.filter(({ troubles }) => !troubles.has('scan skipped')),
    hole: !isFaultless && dice.oneIn(3) ? hole : undefined,
    isFaultless,
  };
}
