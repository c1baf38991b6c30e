import { type Check, checkOf } from '../../model/finding.ts';
import { DAY_MS, dayOf, HOUR_MS, startOfDay } from '../../model/time.ts';
import type { History, Silence, Watch } from '../../model/watch.ts';
import { formatSpan, plural } from '../../text/format.ts';

/** What one run saw. */
export interface Look {
  at: number;
  /** The latest use that it saw. */
  lifeAt?: number;
  /** The latest activity of any size. A trickle below the user's threshold is no use, and no silence either. */
  stirredAt?: number;
  /** A service's own record covers all the time from then until now. */
  witnessedSince?: number;
  /** Any use since an earlier look would have shown in this one, if that look is at most this long ago. */
  reachMs?: number;
}

/** Two machines that share a workspace never quite agree on the time. */
const CLOCK_SLACK_MS = HOUR_MS;

const cycleCheck = checkOf('cycle');

/** Adds a look to what earlier ones showed. */
export function extendWatch(earlier: Watch | undefined, look: Look): Watch {
  const latest = (...times: (number | undefined)[]): number => Math.max(...times.map((time) => time ?? -Infinity));
  const lastLifeAt = Math.min(look.at, latest(earlier?.lastLifeAt, look.lifeAt));
  const stirredAt = Math.min(look.at, latest(lastLifeAt, look.stirredAt));
  // A silence that ends in the future was timed by another clock than ours.
  const before = earlier?.silence && earlier.silence.until <= look.at + CLOCK_SLACK_MS ? earlier.silence : undefined;
  const [silence] = silencesOf(before, look)
    .map((one) => (stirredAt > one.since ? restarted(one, stirredAt) : one))
    .sort((a, b) => provenMs(b) - provenMs(a));
  return { ...(Number.isFinite(lastLifeAt) && { lastLifeAt }), ...(silence && { silence }) };
}

function silencesOf(before: Silence | undefined, { at, witnessedSince, reachMs }: Look): Silence[] {
  if (witnessedSince === undefined && reachMs === undefined) return before ? [before] : [];
  const fresh = { since: witnessedSince ?? at, until: at, doubtMs: 0 };
  if (!before) return [fresh];
  if (fresh.since <= before.until) return [{ ...before, until: at }, fresh];
  const stepMs = at - before.until;
  return stepMs <= (reachMs ?? 0)
    ? [{ ...before, until: at, doubtMs: Math.max(before.doubtMs, stepMs) }, fresh]
    : [fresh];
}

function restarted({ until, doubtMs }: Silence, since: number): Silence {
  return { since, until, doubtMs: Math.min(doubtMs, Math.max(0, until - since)) };
}

function provenMs({ since, until, doubtMs }: Silence): number {
  return until - since - doubtMs;
}

/** A day on which the service does not report the thing proves nothing, so only the days after the last such one count. */
export function lookAtHistory({ from, recordsByDay }: History, at: number, threshold = 0): Look {
  const lastAbove = (least: number): number | undefined => {
    const days = [...recordsByDay].filter(([, records]) => records > least).map(([day]) => day);
    return days.length === 0 ? undefined : Math.min(at, Math.max(...days) + DAY_MS);
  };
  // Just after midnight, today has no points yet.
  const lastDay = startOfDay(dayOf(at - HOUR_MS));
  let firstDay = lastDay;
  while (recordsByDay.has(firstDay - DAY_MS)) firstDay -= DAY_MS;
  const since = firstDay <= from ? from : Math.min(at, firstDay + DAY_MS);
  const witnessedSince = recordsByDay.has(lastDay) ? since : undefined;
  return { at, lifeAt: lastAbove(threshold), stirredAt: lastAbove(0), witnessedSince };
}

/** Holds what lived within the cycle. */
export function lifeChecks({ lastLifeAt }: Watch, at: number, cycleDays: number): Check[] {
  if (lastLifeAt === undefined || at - lastLifeAt >= cycleDays * DAY_MS) return [];
  const when = at - lastLifeAt < DAY_MS ? 'in the last 2 days' : `about ${formatSpan(at - lastLifeAt)} ago`;
  return [cycleCheck('hold', `It was used ${when}, within the cycle of ${plural(cycleDays, 'day')}.`)];
}

/** A hold, a proof, or what a proof still takes. `provided` finishes the sentence "It can be unused ... if". */
export function cycleCheckOf(watch: Watch, at: number, cycleDays: number, provided: string): Check {
  const [life] = lifeChecks(watch, at, cycleDays);
  if (life) return life;
  const cycle = plural(cycleDays, 'day');
  if (watch.silence?.until !== at) {
    return cycleCheck(
      'unproven',
      `Nothing shows for how long it has been silent. It can be unused after ${cycle}, if ${provided}.`,
    );
  }
  const shownMs = Math.max(0, provenMs(watch.silence));
  if (shownMs >= cycleDays * DAY_MS) return cycleCheck('proof', `It has been silent for a whole cycle of ${cycle}.`);
  const shown = `Its silence is shown for ${Math.floor(shownMs / DAY_MS)} of the cycle's ${cycle}.`;
  const dueDay = dayOf(at + cycleDays * DAY_MS - shownMs);
  return cycleCheck('unproven', `${shown} It can be unused on ${dueDay} at the earliest, if ${provided}.`);
}
