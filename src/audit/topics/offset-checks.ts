import { type Check, checkOf } from '../../model/finding.ts';
import { endOffsetSum, type Interval, watchedMs } from '../../model/observations.ts';
import type { TopicSnapshot } from '../../model/snapshot.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import { formatSpan } from '../../text/format.ts';
import type { TopicFacts } from './facts.ts';

const writes = checkOf('writes');
const lastMessage = checkOf('last message');
const timestamps = checkOf('timestamps');

/** The signs of a write that the brokers give, in this scan or in earlier ones. */
export function writesByOffsets(facts: TopicFacts): Check[] {
  const checks = [movement(facts, 'end offsets', facts.seen?.end?.lastMoved, 'Its end offsets moved'), stamp(facts)];
  return checks.filter((check) => check !== undefined);
}

/** Offsets that moved between two samples: within the window a sign of life, and before it a reason to wait. */
export function movement(
  { snapshot, windowStart, cycleStart }: TopicFacts,
  name: string,
  moved: Interval | undefined,
  what: string,
): Check | undefined {
  if (!moved || moved.by < cycleStart) return undefined;
  return moved.after >= windowStart
    ? checkOf(name)('use', `${what} within the last ${formatSpan(Math.max(snapshot.takenAt - moved.after, 1000))}.`)
    : checkOf(name)(
        'hold',
        `${what} between ${dayOf(moved.after)} and ${dayOf(moved.by)}${moved.by < windowStart ? ': it may belong to a monthly job' : ''}.`,
      );
}

/** A recent timestamp shows a write. An old one shows nothing for certain, since a backfill carries such. */
function stamp({ lastWriteAt, snapshot, windowStart, cycleStart }: TopicFacts): Check | undefined {
  if (lastWriteAt === undefined || lastWriteAt < cycleStart) return undefined;
  const written = `Last written to ${formatSpan(snapshot.takenAt - lastWriteAt)} ago`;
  return lastWriteAt >= windowStart
    ? writes('use', `${written}.`)
    : writes('hold', `${written}: it may belong to a monthly job.`);
}

/** Whether the brokers have shown all that they can of writes. Where they have not, the metrics must. */
export function silenceByOffsets({ partitions, holdsData, lastWriteAt, stampedAt, seen, snapshot }: TopicFacts): Check {
  if (!partitions || !seen?.end)
    return writes('missing', 'Traffic unchecked: there are no metrics, and its offsets could not be read.');
  const sampledTwice = seen.end.sampledAt > seen.end.stillSince || seen.end.lastMoved !== undefined;
  if (!sampledTwice) return writes('missing', 'Traffic unchecked: its offsets could be read only once.');
  if (endOffsetSum(partitions) === 0) return writes('clear', 'Nothing has ever been written to it.');
  if (lastWriteAt !== undefined)
    return writes('clear', `Its newest record is stamped ${formatSpan(snapshot.takenAt - lastWriteAt)} ago.`);
  if (!holdsData) return writes('clear', 'It is empty.');
  return stampedAt === undefined
    ? writes('missing', 'Last message unchecked: its time could not be read.')
    : writes('clear', `Its end offsets have stood still for ${formatSpan(seen.end.sampledAt - seen.end.stillSince)}.`);
}

/** A stamp in the future hides every later write's, and may also mean that our own clock is behind. */
export function timestampCheck({ stampedAt, lastWriteAt, seen, snapshot, criteria }: TopicFacts): Check | undefined {
  if (stampedAt === undefined || lastWriteAt !== undefined) return undefined;
  if (stampedAt < snapshot.takenAt)
    return timestamps('clear', `Its newest record is stamped ${dayOf(stampedAt)}, which is not believed.`);
  const doubt = 'Its newest record is stamped in the future, which is not believed';
  return seen?.end && watchedMs(seen.end) >= criteria.cycleDays * DAY_MS
    ? timestamps('clear', `${doubt}.`)
    : timestamps('unproven', `${doubt}, so scans must see its end offsets stand still for a cycle.`);
}

/** What CHECK_LAST_MESSAGE asks for beyond the cycle. */
export function lastMessageCheck(facts: TopicFacts): Check | undefined {
  const { criteria, holdsData, lastWriteAt, stampedAt, snapshot } = facts;
  if (!criteria.checkLastMessage || holdsData === false) return undefined;
  if (stampedAt === undefined) return lastMessage('missing', 'Last message unchecked: its time could not be read.');
  const { lastMessageThresholdDays: days } = criteria;
  if (lastWriteAt === undefined || lastWriteAt >= facts.cycleStart) return undefined;
  const ageMs = snapshot.takenAt - lastWriteAt;
  return ageMs < days * DAY_MS
    ? lastMessage('hold', `Last written to ${formatSpan(ageMs)} ago, and LAST_MESSAGE_THRESHOLD_DAYS asks for ${days}.`)
    : undefined;
}

/** Brokers that the user has named, and that did not answer. They may know of a write that the metrics do not. */
export function brokersHaveFailed({ offsets }: TopicSnapshot): boolean {
  return !offsets.measured && offsets.cause !== 'not_configured';
}

/** Brokers that answered for the cluster can still fail for one topic, as when a partition is offline. */
export function faultOfOffsets({ snapshot, partitions }: TopicFacts): Check | undefined {
  return brokersHaveFailed(snapshot) || (snapshot.offsets.measured && !partitions)
    ? checkOf('offsets')('missing', 'Its offsets could not be read.')
    : undefined;
}
