import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import { judge } from '../../model/finding.ts';
import { hasMembers } from '../../model/inventory.ts';
import { lostHistoryChecks } from '../../model/lost-history.ts';
import { type GroupSnapshot, totalUnread } from '../../model/snapshot.ts';
import { DAY_MS, HOUR_MS } from '../../model/time.ts';
import type { GroupClass, GroupFinding, TopicFinding } from '../../model/topic-finding.ts';
import { formatSpan, plural } from '../../text/format.ts';
import { proofOfReading, proofOfSilence, recentSentBytes, standsBeforeOldRecords } from './reading.ts';
import { type GroupCriteria, type GroupFacts, removalChecks } from './removal-checks.ts';

/** A class, and why. */
type Classified = [GroupClass, string];

/** The class says how the group is doing now. The verdict says whether it can go, which takes a whole cycle. */
export function judgeGroups(
  snapshot: GroupSnapshot,
  topicFindings: TopicFinding[],
  criteria: GroupCriteria,
): GroupFinding[] {
  const topics = new Map(topicFindings.map((finding) => [finding.name, finding]));
  const lost = lostHistoryChecks(snapshot.observations.lost, 'group', snapshot.takenAt, criteria.cycleDays * DAY_MS);
  return snapshot.listing.groups.map((group) => {
    const positions = valueIfMeasured(group.positions) ?? [];
    const committedTopics = unique(positions.map(({ topic }) => topic));
    const commits = committedTopics.flatMap((topic) => snapshot.observations.commits.get(group.id)?.get(topic) ?? []);
    const topicNames = unique([...committedTopics, ...group.subscribedTopics]);
    return findingOf({
      snapshot,
      group,
      criteria,
      topics,
      positions,
      commits,
      topicNames,
      lostHistory: lost(group.id),
      windowMs: criteria.windowHours * HOUR_MS,
    });
  });
}

function findingOf(facts: GroupFacts): GroupFinding {
  const { group, snapshot, positions } = facts;
  const [classification, why] = classify(facts);
  const judgement = judge(removalChecks(facts, classification, why));
  return {
    kind: 'group',
    clusterId: snapshot.clusterId,
    name: group.id,
    ...judgement,
    reason: judgement.reason.includes(why) ? judgement.reason : `${why} ${judgement.reason}`,
    scannedAt: snapshot.takenAt,
    classification,
    state: group.state,
    type: group.type,
    memberCount: hasMembers(group) ? group.members.length || undefined : 0,
    totalLag: group.positions.measured ? totalUnread(positions) : undefined,
    topicSentBytes: positions.length > 0 ? recentSentBytes(facts) : undefined,
    topics: [...groupBy(positions, ({ topic }) => topic)].map(([topic, onTopic]) => ({
      topic,
      partitionCount: onTopic.length,
      committed: sumOf(onTopic, ({ offset }) => offset),
      lag: totalUnread(onTopic),
    })),
  };
}

function classify(facts: GroupFacts): Classified {
  const { group, positions, snapshot } = facts;
  if (!group.positions.measured) return ['UNKNOWN', 'Its offsets and lag could not be read.'];
  if (positions.length === 0) return classifyWithoutOffsets(facts);
  const reading = proofOfReading(facts);
  if (reading) return ['HEALTHY', reading];

  const lag = totalUnread(positions);
  if (lag === undefined)
    return ['UNKNOWN', 'The end of one of its partitions could not be read, so its lag is unknown.'];
  if (lag === 0) {
    const markers = positions.some(({ onlyMarkers }) => onlyMarkers)
      ? ' (what Kafka shows as lag is transaction markers)'
      : '';
    return readsOnlySilentTopics(facts)
      ? ['IDLE_NO_DATA', `Caught up${markers}, on topics that are silent.`]
      : ['IDLE_CAUGHT_UP', `Caught up${markers}, with nothing new read in the last ${formatSpan(facts.windowMs)}.`];
  }

  const behind = `${plural(lag, 'record')} behind.`;
  if (!snapshot.listing.markersChecked && positions.every((position) => (position.lag ?? 0) <= 1)) {
    return [
      'UNKNOWN',
      `${behind} One a partition may be a transaction marker, which only the Kafka protocol can tell.`,
    ];
  }
  const silence = proofOfSilence(facts);
  if (silence) return ['ZOMBIE', `${behind} ${silence}`];
  // A live member may be working through a backlog between two commits.
  if (!hasMembers(group) && standsBeforeOldRecords(facts)) {
    return [
      'ZOMBIE',
      `${behind} It has no members, and stands still before records that are over ${formatSpan(facts.windowMs)} old.`,
    ];
  }
  return [
    'UNKNOWN',
    `${behind} Nothing shows yet whether it is reading: a scan ${formatSpan(facts.windowMs)} from now will.`,
  ];
}

function classifyWithoutOffsets(facts: GroupFacts): Classified {
  const { group } = facts;
  if (!hasMembers(group)) {
    return facts.snapshot.allTopicsVisible.measured
      ? ['DEAD', 'It has no members and no committed offsets.']
      : ['UNKNOWN', 'It has no members, and no offsets on the topics that this user may see.'];
  }
  if (!['consumer', 'share', 'streams', ''].includes(group.protocolType)) {
    return ['HEALTHY', `Its live members coordinate through it (protocol ${group.protocolType}), and read no topic.`];
  }
  return readsOnlySilentTopics(facts)
    ? ['IDLE_NO_DATA', 'Its members wait on topics that are silent.']
    : ['UNKNOWN', 'It has members but commits no offsets, so its lag is unknown.'];
}

function readsOnlySilentTopics({ topicNames, criteria }: GroupFacts): boolean {
  return topicNames.length > 0 && topicNames.every((topic) => criteria.silentTopics.has(topic));
}
