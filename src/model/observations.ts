import { groupBy, sumOf } from './collections.ts';
import type { Group, PartitionOffsets, Topic } from './inventory.ts';
import { DAY_MS } from './time.ts';

/** Use within this many days holds a topic or a group, so that a monthly job is never taken for waste. */
export const HISTORY_DAYS = 45;

/** Something happened between two samples. */
export interface Interval {
  after: number;
  by: number;
}

/** A sum of offsets, followed from sample to sample. */
export interface Counter {
  value: number;
  stillSince: number;
  sampledAt: number;
  lastMoved?: Interval;
}

export interface TopicObservation {
  id?: string;
  seenAt: number;
  /** Known only where an earlier sample showed the topic absent, or under another id. */
  created?: Interval;
  end?: Counter;
  /** When a group's offsets on it last moved. It outlives the group, which Kafka forgets after a week. */
  lastRead?: Interval;
}

/** What all scans of a cluster have seen so far, in a size that does not grow with their number. */
export interface Observations {
  topicsListedAt?: number;
  groupsListedAt?: number;
  topics: Map<string, TopicObservation>;
  /** By group, then topic. */
  commits: Map<string, Map<string, Counter>>;
}

export interface Sample {
  at: number;
  /** All of the cluster's topics, or undefined if this sample did not list them. */
  topics?: Topic[];
  offsets?: Map<string, PartitionOffsets[]>;
  groups?: Pick<Group, 'id' | 'offsets'>[];
  /** No group was hidden or unreadable, so one that turns up later is new. */
  groupsAreAll?: boolean;
}

export function noObservations(): Observations {
  return { topics: new Map(), commits: new Map() };
}

export function endOffsetSum(partitions: PartitionOffsets[]): number {
  return sumOf(partitions, ({ end }) => end);
}

/** Adds a sample, in place. One that is older than what is known already, from a slower process, adds nothing. */
export function observe(known: Observations, sample: Sample): void {
  const { at } = sample;
  if (sample.topics && at > (known.topicsListedAt ?? 0)) observeTopics(known, sample.topics, at);
  for (const [name, partitions] of sample.offsets ?? []) {
    const topic = known.topics.get(name);
    if (topic) topic.end = advanced(topic.end, endOffsetSum(partitions), at);
  }
  if (sample.groups) observeCommits(known, sample.groups, at);
  if (sample.groupsAreAll) known.groupsListedAt = Math.max(at, known.groupsListedAt ?? 0);
}

function observeTopics(known: Observations, topics: Topic[], at: number): void {
  for (const { name, id } of topics) {
    const earlier = known.topics.get(name);
    const recreated = earlier?.id !== undefined && id !== undefined && earlier.id !== id;
    const cameBack = earlier?.seenAt !== known.topicsListedAt;
    const created =
      known.topicsListedAt !== undefined && (recreated || cameBack)
        ? { after: known.topicsListedAt, by: at }
        : earlier?.created;
    known.topics.set(name, { ...(recreated ? {} : earlier), id: id ?? earlier?.id, seenAt: at, created });
  }
  for (const [name, { seenAt }] of known.topics) if (isForgotten(seenAt, at)) known.topics.delete(name);
  known.topicsListedAt = at;
}

function observeCommits(known: Observations, groups: NonNullable<Sample['groups']>, at: number): void {
  // A group that is new since the last listing has committed since then.
  const listedAt = known.groupsListedAt;
  const appeared = listedAt !== undefined && listedAt < at ? { after: listedAt, by: at } : undefined;
  for (const group of groups) {
    const counters = known.commits.get(group.id) ?? new Map<string, Counter>();
    for (const [name, offsets] of groupBy(group.offsets, ({ topic }) => topic)) {
      const earlier = counters.get(name);
      const counter = advanced(
        earlier,
        sumOf(offsets, ({ offset }) => offset),
        at,
      );
      if (!earlier && counter.value > 0) counter.lastMoved = appeared;
      counters.set(name, counter);
      const topic = known.topics.get(name);
      if (topic && counter.lastMoved?.by === at) topic.lastRead = counter.lastMoved;
    }
    known.commits.set(group.id, counters);
  }
  for (const [id, counters] of known.commits) {
    for (const [topic, { sampledAt }] of counters) if (isForgotten(sampledAt, at)) counters.delete(topic);
    if (counters.size === 0) known.commits.delete(id);
  }
}

function advanced(counter: Counter | undefined, value: number, at: number): Counter {
  if (!counter) return { value, stillSince: at, sampledAt: at };
  if (at <= counter.sampledAt) return counter;
  if (value === counter.value) return { ...counter, sampledAt: at };
  return { value, stillSince: at, sampledAt: at, lastMoved: { after: counter.sampledAt, by: at } };
}

function isForgotten(seenAt: number, now: number): boolean {
  return now - seenAt > HISTORY_DAYS * DAY_MS;
}
