import type { Retirement, Watch } from '../model/retirement.ts';
import { HOUR_MS, isoTime } from '../model/time.ts';

/** The time between two daily runs, with room for a late start and for summer time. One clock reading is trusted this far. */
export const LEEWAY_MS = 26 * HOUR_MS;

function waitOf({ startedAt, noticeMs, lockedAt, lockMs }: Retirement): { since: number; periodMs: number } {
  return lockedAt === undefined ? { since: startedAt, periodMs: noticeMs } : { since: lockedAt, periodMs: lockMs };
}

/**
 * Why a wait that seems to be over may not be. The clock may be wrong now, or may have been wrong when the wait
 * began, so the period must also have passed without the one reading, and without the other.
 */
export function doubtAboutWait(retirement: Retirement, now: number): string | undefined {
  const { since, periodMs } = waitOf(retirement);
  const { firstLookAt = now, lastLookAt = since } = watchOf(retirement);
  if (now + LEEWAY_MS < firstLookAt + periodMs) {
    return `No run looked at it between ${isoTime(since)} and ${isoTime(firstLookAt)}, and a wrong clock would look the same. Run daily: it moves on from ${isoTime(firstLookAt + periodMs - LEEWAY_MS)}.`;
  }
  if (lastLookAt + LEEWAY_MS < since + periodMs) {
    return `No run looked at it between ${isoTime(lastLookAt)} and ${isoTime(now)}, and a wrong clock would look the same. It moves on if the next run agrees on the date.`;
  }
  return undefined;
}

/** The watch, with this run's look added. `lockBinds` is undefined where the brokers were not asked. */
export function watchAfter(retirement: Retirement, now: number, lockBinds: boolean | undefined): Watch {
  const earlier = watchOf(retirement);
  return {
    // A first look that lies in the future was taken by a clock that has since been put right.
    firstLookAt: Math.min(earlier.firstLookAt ?? now, now),
    lastLookAt: now,
    lockBinds: earlier.lockBinds === false ? false : (lockBinds ?? earlier.lockBinds),
  };
}

/** Format 1 recorded no looks, so there the date that was announced stands. */
function watchOf(retirement: Retirement): Watch {
  return retirement.watch ?? { firstLookAt: waitOf(retirement).since };
}
