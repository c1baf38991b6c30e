import { groupBy, sumOf } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import type { Counter, Interval } from '../../model/observations.ts';
import { type GroupSnapshot, type Position, unreadOf } from '../../model/snapshot.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { formatSpan } from '../../text/format.ts';

/** Kafka has no count of bytes per group, so whether one read is worked out from what is known for certain. */
export interface ReadingFacts {
  snapshot: GroupSnapshot;
  windowMs: number;
  positions: Position[];
  commits: Counter[];
  topics: Map<string, TopicFinding>;
}

/** The proof that the group read within the window, as a sentence. */
export function proofOfReading(facts: ReadingFacts): string | undefined {
  const { snapshot, positions, windowMs } = facts;
  const moved = lastMove(facts.commits);
  if (moved && moved.by >= snapshot.takenAt - windowMs) {
    return `Its offsets moved within the last ${formatSpan(Math.max(snapshot.takenAt - moved.after, 1000))}.`;
  }
  const isWithinRecentRecords = [...groupBy(positions, ({ topic }) => topic)].some(([topic, onTopic]) => {
    const received = valueIfMeasured(snapshot.recentTraffic)?.get(topic)?.receivedRecords ?? 0;
    const coversTopic = onTopic.length === facts.topics.get(topic)?.partitionCount;
    return coversTopic && sumOf(onTopic, ({ lag }) => lag ?? Number.POSITIVE_INFINITY) < received;
  });
  return hasReadPast(facts, snapshot.windowStarts) || isWithinRecentRecords
    ? `It has read records that were written in the last ${formatSpan(windowMs)}.`
    : undefined;
}

/** The proof that it did not. */
export function proofOfSilence(facts: ReadingFacts): string | undefined {
  if (recentSentBytes(facts) === 0)
    return `Its topics sent nothing to anyone in the last ${formatSpan(facts.windowMs)}.`;
  return stillMs(facts.commits) >= facts.windowMs
    ? `Its offsets have not moved for ${formatSpan(stillMs(facts.commits))}.`
    : undefined;
}

/** Whether it stood still between two samples, short of a record that is older than the window. */
export function standsBeforeOldRecords(facts: ReadingFacts): boolean {
  const { snapshot, positions, commits } = facts;
  const isBeforeWindow = (position: Position): boolean => {
    const start = startOf(snapshot.windowStarts, position);
    return start === null || (start !== undefined && position.offset < start);
  };
  return stillMs(commits) > 0 && positions.some((position) => unreadOf(position) && isBeforeWindow(position));
}

export function recentSentBytes({ snapshot, positions }: ReadingFacts): number | undefined {
  const traffic = valueIfMeasured(snapshot.recentTraffic);
  return traffic && sumOf(new Set(positions.map(({ topic }) => topic)), (topic) => traffic.get(topic)?.sentBytes ?? 0);
}

export function lastMove(commits: Counter[]): Interval | undefined {
  return commits.reduce<Interval | undefined>(
    (last, { lastMoved }) => (lastMoved && lastMoved.by > (last?.by ?? 0) ? lastMoved : last),
    undefined,
  );
}

/** How long all of the group's offsets have been seen to stand still. */
export function stillMs(commits: Counter[]): number {
  if (commits.length === 0) return 0;
  return commits.reduce(
    (least, { sampledAt, stillSince }) => Math.min(least, sampledAt - stillSince),
    Number.POSITIVE_INFINITY,
  );
}

/** Whether it has committed past a record that is stamped within the span that `starts` begins. */
export function hasReadPast({ positions, topics }: ReadingFacts, starts: GroupSnapshot['windowStarts']): boolean {
  return positions.some(
    (position) =>
      position.offset > (startOf(starts, position) ?? Number.POSITIVE_INFINITY) &&
      !hasCheck(topics.get(position.topic), 'timestamps'),
  );
}

export function hasCheck(finding: TopicFinding | undefined, wanted: string): boolean {
  return finding?.checks.some(({ name }) => name === wanted) ?? false;
}

function startOf(starts: GroupSnapshot['windowStarts'], { topic, partition }: Position): number | null | undefined {
  return valueIfMeasured(starts)?.get(topic)?.get(partition);
}
