import { type Check, checkOf } from '../../model/finding.ts';
import { formatSpan } from '../../model/format.ts';
import { isCompacted } from '../../model/inventory.ts';
import { endOffsetSum, HISTORY_DAYS, type Interval } from '../../model/observations.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import type { TopicFacts } from './facts.ts';

const writes = checkOf('writes');
const lastMessage = checkOf('last message');

/** Offsets that moved between two samples: within the window a sign of life, and before it a reason to wait. */
export function movement(
  facts: TopicFacts,
  name: string,
  moved: Interval | undefined,
  what: string,
): Check | undefined {
  const { takenAt } = facts.snapshot;
  if (!moved || moved.by < takenAt - HISTORY_DAYS * DAY_MS) return undefined;
  return moved.after >= facts.windowStart
    ? checkOf(name)('use', `${what} within the last ${formatSpan(Math.max(takenAt - moved.after, 1000))}.`)
    : checkOf(name)(
        'hold',
        `${what} between ${dayOf(moved.after)} and ${dayOf(moved.by)}${moved.by < facts.windowStart ? ': it may belong to a monthly job' : ''}.`,
      );
}

/** How long the topic is known to have gone without a write. Infinite if it never had one. */
export function silentMs({ partitions, holdsData, lastWriteAt, policy, seen, snapshot }: TopicFacts): number {
  if (!partitions) return 0;
  if (endOffsetSum(partitions) === 0) return Number.POSITIVE_INFINITY;
  const watched = seen?.end ? seen.end.sampledAt - seen.end.stillSince : 0;
  if (lastWriteAt !== undefined) return Math.max(watched, snapshot.takenAt - lastWriteAt);
  // Retention removes a record only once it is that old. Without a time limit, something else emptied the topic.
  const retentionMs = !holdsData && policy?.cleanupPolicy.includes('delete') ? policy.retentionMs : 0;
  return Math.max(watched, retentionMs);
}

/** Without metrics. Reads can be seen through groups only, so the topic must be long silent, or empty. */
export function silenceByOffsets(facts: TopicFacts): Check[] {
  const { partitions, holdsData, policy, seen } = facts;
  if (!partitions || !seen?.end)
    return [writes('missing', 'Traffic unchecked: there are no metrics, and its offsets could not be read.')];
  const sampledTwice = seen.end.sampledAt > seen.end.stillSince || seen.end.lastMoved !== undefined;
  if (!sampledTwice) return [writes('missing', 'Traffic unchecked: its offsets could be read only once.')];
  if (endOffsetSum(partitions) === 0) return [writes('clear', 'Nothing has ever been written to it.')];
  if (!holdsData) return [silenceOfEmptied(facts)];

  const compaction = checkOf('compaction');
  const checks = [lastMessageAge(facts)];
  if (!policy)
    checks.push(compaction('missing', 'It holds data and may be compacted, since its configs could not be read.'));
  else if (isCompacted(policy)) {
    checks.push(
      compaction(
        'missing',
        'It is compacted, so it may be a table that is read with no group, which only metrics can show.',
      ),
    );
  }
  return checks;
}

function silenceOfEmptied(facts: TopicFacts): Check {
  const span = formatSpan(silentMs(facts));
  if (silentMs(facts) >= facts.criteria.observationDays * DAY_MS)
    return writes('clear', `It is empty, and has had no write for ${span}.`);
  if (facts.lastWriteAt !== undefined) return writes('use', `It is empty, but was written to ${span} ago.`);
  return writes('missing', `It is empty, but its retention and earlier scans show a silence of only ${span}.`);
}

export function lastMessageAge(facts: TopicFacts): Check {
  const { lastWriteAt, holdsData, criteria } = facts;
  if (holdsData === false) return lastMessage('clear', 'It holds no records.');
  const span = formatSpan(silentMs(facts));
  if (facts.partitions && silentMs(facts) >= criteria.lastMessageThresholdDays * DAY_MS) {
    return lastMessage('clear', `No write for ${span}.`);
  }
  if (lastWriteAt === undefined) return lastMessage('missing', 'Last message unchecked: its time could not be read.');
  return lastWriteAt >= facts.windowStart
    ? lastMessage('use', `Last written to ${span} ago.`)
    : lastMessage(
        'hold',
        `Last written to ${span} ago, and it holds data, which needs ${criteria.lastMessageThresholdDays} days of silence.`,
      );
}
