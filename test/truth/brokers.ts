/** What the brokers show of an estate, over the Kafka protocol and over REST. */

import { type Evidence, measured, notMeasured, valueIfMeasured } from '../../src/model/evidence.ts';
import type { PartitionOffsets, Topic, TopicPolicy } from '../../src/model/inventory.ts';
import { type Observations, observe } from '../../src/model/observations.ts';
import type { ByTopic, GroupListing, GroupSnapshot, GroupWithLag } from '../../src/model/snapshot.ts';
import { DAY_MS, HOUR_MS } from '../../src/model/time.ts';
import { bytesOf, CYCLE_DAYS, type Estate, endAt, groupAt, keptAt, type RealTopic, type Write } from './estate.ts';
import type { Scan } from './faults.ts';

export const ABSENT = notMeasured('not_configured', 'It is not configured.', 'Configure it.');
export const DOWN = notMeasured('failed', 'It did not answer.', 'Try again.');
const DENIED = notMeasured('denied', 'The key may not see everything.', 'Give it a role.');
const SECOND_SAMPLE_MS = 10_000;

export interface BrokerView extends Pick<GroupSnapshot, 'windowStarts' | 'cycleStarts' | 'offsetsRetentionMs'> {
  topics: Evidence<Topic[]>;
  offsets: ByTopic<PartitionOffsets[]>;
  lastWrites: ByTopic<number>;
  policies: ByTopic<TopicPolicy>;
  sizes: ByTopic<{ leaderBytes: number }>;
  groups: Evidence<GroupListing>;
}

export function topicOf(name: string, id?: string): Topic {
  return { name, partitionCount: 1, replicationFactor: 3, id, internal: false };
}

export function blindView(cause: typeof ABSENT): BrokerView {
  return {
    topics: cause,
    offsets: cause,
    lastWrites: cause,
    policies: cause,
    sizes: cause,
    groups: cause,
    windowStarts: cause,
    cycleStarts: cause,
    offsetsRetentionMs: undefined,
  };
}

export function protocolView(estate: Estate, scan: Scan): BrokerView {
  const { realTime, at, troubles } = scan;
  if (troubles.has('protocol down')) return blindView(DOWN);
  const existing = existingTopics(estate, scan);
  const offline = troubles.has('a partition offline') ? existing[0]?.name : undefined;
  const logs = existing
    .filter(({ name }) => name !== offline)
    .map((topic) => [topic, keptAt(topic, realTime)] as const);
  const ofLogs = <T>(pick: (kept: Write[], topic: RealTopic) => T): Map<string, T> =>
    new Map(logs.map(([topic, kept]) => [topic.name, pick(kept, topic)]));
  const startOf = (write: Write | undefined): number | null => (write ? write.end - write.records : null);
  const startsSince = (time: number): GroupSnapshot['windowStarts'] =>
    measured(ofLogs((kept) => new Map([[0, startOf(kept.find(({ stamp }) => stamp >= time))]])));

  const stamps = ofLogs((kept) => Math.max(...kept.map(({ stamp }) => stamp)));
  const lastWrites = new Map([...stamps].filter(([, stamp]) => stamp > -Infinity));
  // Confluent Cloud shows neither this topic nor the brokers' settings.
  const commits = estate.groups.flatMap(({ commits }) => commits.findLast(({ at }) => at <= realTime)?.at ?? []);
  if (!estate.isCloud && commits.length > 0) lastWrites.set('__consumer_offsets', Math.max(...commits));
  const hidesGroups = troubles.has('protocol hides groups');
  return {
    topics: measured(existing.map(({ name }) => topicOf(name, `id of ${name}`))),
    offsets: measured(
      ofLogs((kept, topic) => {
        const end = endAt(topic, realTime);
        return [{ partition: 0, start: startOf(kept[0]) ?? end, end }];
      }),
    ),
    lastWrites: measured(lastWrites),
    policies: policiesOf(existing),
    sizes: measured(ofLogs((kept) => ({ leaderBytes: bytesOf(kept) }))),
    groups: measured({
      groups: hidesGroups ? [] : groupsOf(estate, scan, offline),
      whole: hidesGroups ? DENIED : measured(true),
      markersChecked: true,
    }),
    windowStarts: startsSince(at - HOUR_MS),
    cycleStarts: startsSince(at - CYCLE_DAYS * DAY_MS),
    offsetsRetentionMs: estate.isCloud ? undefined : estate.offsetsRetentionMs,
  };
}

/** REST has no offsets, stamps or ids. It gives lag on Dedicated clusters only, and leaves out groups without a word. */
export function restView(estate: Estate, scan: Scan, withoutProtocol: typeof ABSENT): BrokerView {
  const { troubles } = scan;
  if (troubles.has('REST down')) return { ...blindView(withoutProtocol), topics: DOWN, policies: DOWN, groups: DOWN };
  const existing = existingTopics(estate, scan);
  const mayHideGroups = troubles.has('REST hides groups');
  const visible = mayHideGroups ? [] : groupsOf(estate, scan);
  const lacksLag = troubles.has('REST gives no lag') && visible.length > 0;
  const groups = visible.map((group) => ({
    ...group,
    members: [],
    ...(lacksLag && { offsets: [], subscribedTopics: [], positions: withoutProtocol }),
  }));
  const whole = mayHideGroups ? ABSENT : lacksLag ? withoutProtocol : measured(true as const);
  return {
    ...blindView(withoutProtocol),
    topics: measured(existing.map(({ name }) => topicOf(name))),
    policies: policiesOf(existing),
    groups: measured({ groups, whole, mayHideGroups, markersChecked: false }),
  };
}

/** A scan that sees offsets for the first time samples them twice. */
export function remember(known: Observations, { topics, offsets, groups }: BrokerView, { at }: Scan): void {
  const listing = valueIfMeasured(groups);
  const sample = {
    offsets: valueIfMeasured(offsets),
    groups: listing?.groups.filter(({ positions }) => positions.measured),
  };
  const groupsAreAll = listing?.whole.measured;
  observe(known, { ...sample, at, topics: valueIfMeasured(topics), groupsAreAll, cycleDays: CYCLE_DAYS });
  const counters = [
    ...[...known.topics.values()].map(({ end }) => end),
    ...[...known.commits.values()].flatMap((byTopic) => [...byTopic.values()]),
  ];
  if (offsets.measured && counters.some((counter) => counter?.stillSince === at && !counter.lastMoved))
    observe(known, { ...sample, at: at + SECOND_SAMPLE_MS });
}

function existingTopics({ topics }: Estate, { realTime }: Scan): RealTopic[] {
  return topics.filter(({ createdAt }) => createdAt <= realTime);
}

function policiesOf(topics: RealTopic[]): ByTopic<TopicPolicy> {
  const policyOf = ({ compacted, retentionMs }: RealTopic): TopicPolicy => ({
    cleanupPolicy: compacted ? 'compact' : 'delete',
    retentionMs: Number.isFinite(retentionMs) ? retentionMs : -1,
    retentionBytes: -1,
    segmentMs: DAY_MS,
  });
  return measured(new Map(topics.map((topic) => [topic.name, policyOf(topic)])));
}

function groupsOf(estate: Estate, { realTime }: Scan, offline?: string): GroupWithLag[] {
  return estate.groups.flatMap((group) => {
    const state = groupAt(estate, group, realTime);
    if (!state) return [];
    const { offset, hasMembers } = state;
    const committed = { topic: group.topic.name, partition: 0, offset };
    const lag = committed.topic === offline ? undefined : endAt(group.topic, realTime) - offset;
    return {
      id: group.name,
      state: hasMembers ? 'STABLE' : 'EMPTY',
      type: 'classic',
      protocolType: 'consumer',
      members: hasMembers ? [{ id: 'member', clientId: group.name, host: undefined }] : [],
      subscribedTopics: hasMembers ? [committed.topic] : [],
      offsets: [committed],
      positions: measured([{ ...committed, lag, onlyMarkers: false }]),
    };
  });
}
