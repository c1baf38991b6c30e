import { valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf, judge } from '../../model/finding.ts';
import { type Dependant, dependantsOf } from '../../model/graph.ts';
import { isInternalTopic } from '../../model/inventory.ts';
import { DAY_MS } from '../../model/time.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { type ClusterFacts, type TopicFacts, topicFactsOf } from './facts.ts';
import { ageCheck, dependencyChecks, groupCheck, lockCheck, subscriberCheck, totalLag } from './holder-checks.ts';
import {
  busyByMetrics,
  earlierUse,
  measuredDays,
  metricsSawWriteSince,
  silenceByMetrics,
  unmeasuredWrite,
} from './metrics-checks.ts';
import { lastMessageAge, movement, silenceByOffsets, silentMs } from './offset-checks.ts';

export function judgeTopics(cluster: ClusterFacts): TopicFinding[] {
  const { topics, dependencies } = cluster.snapshot;
  const examined = topics.map((topic) => {
    const facts = topicFactsOf(cluster, topic);
    return { name: topic.name, facts, activity: activityChecks(facts) };
  });
  const silent = new Set(examined.filter(({ activity }) => showsSilence(activity)).map(({ name }) => name));
  const dependants = dependantsOf(dependencies, (name) => silent.has(name));
  return examined.map(({ name, facts, activity }) => findingOf(facts, activity, dependants(name)));
}

function showsSilence(activity: Check[]): boolean {
  return activity.every(({ outcome }) => outcome === 'clear' || outcome === 'unchecked');
}

function findingOf(facts: TopicFacts, activity: Check[], dependants: Dependant[]): TopicFinding {
  const { topic, usage, snapshot, partitions } = facts;
  const checks = [
    ...activity,
    groupCheck(facts),
    subscriberCheck(facts),
    ageCheck(facts),
    lockCheck(facts),
    internalCheck(facts),
    configCheck(facts),
  ];
  const bytesAreKnown = facts.traffic.sufficient || usage !== undefined;
  return {
    kind: 'topic',
    clusterId: snapshot.clusterId,
    name: topic.name,
    ...judge([
      ...checks.filter((check) => check !== undefined),
      ...dependencyChecks(dependants, snapshot.dependencies.gaps),
    ]),
    silent: showsSilence(activity),
    scannedAt: snapshot.takenAt,
    topicId: topic.id,
    partitionCount: topic.partitionCount || undefined,
    receivedBytes: bytesAreKnown ? Math.round(usage?.receivedBytes ?? 0) : undefined,
    sentBytes: bytesAreKnown ? Math.round(usage?.sentBytes ?? 0) : undefined,
    consumerLag: totalLag(facts),
    retainedBytes: valueIfMeasured(snapshot.sizes)?.get(topic.name)?.leaderBytes ?? usage?.retainedBytes,
    policy: facts.policy,
    lastWriteAt: facts.lastWriteAt,
    windowDays: windowDaysOf(facts),
    endOffsets: partitions?.toSorted((a, b) => a.partition - b.partition).map(({ end }) => end),
    dependants,
  };
}

/** Whether anything wrote to the topic or read from it. */
function activityChecks(facts: TopicFacts): Check[] {
  const { seen, criteria } = facts;
  const busy = busyByMetrics(facts);
  if (busy) return [busy];

  const byMetrics = facts.judgedBy === 'metrics';
  // Writes that the metrics saw were weighed against the threshold. Offsets tell of those that they missed.
  const moved = seen?.end?.lastMoved;
  const written = moved && byMetrics && metricsSawWriteSince(facts, moved.after) ? undefined : moved;
  const checks = [
    ...(byMetrics ? [silenceByMetrics(facts)] : silenceByOffsets(facts)),
    byMetrics ? unmeasuredWrite(facts) : undefined,
    byMetrics && criteria.checkLastMessage ? lastMessageAge(facts) : undefined,
    byMetrics
      ? undefined
      : checkOf('reads')('unchecked', 'Without metrics for the whole window, a reader with no group can be missed.'),
    movement(facts, 'end offsets', written, 'Its end offsets moved'),
    movement(facts, 'commits', seen?.lastRead, "A group's offsets on it moved"),
    earlierUse(facts),
    criteria.bytesThreshold === 0
      ? checkOf('threshold')('hold', 'ORPHAN_BYTES_THRESHOLD is 0, so no topic counts as silent.')
      : undefined,
  ];
  return checks.filter((check) => check !== undefined);
}

function internalCheck({ topic }: TopicFacts): Check | undefined {
  const isInternal = topic.internal || isInternalTopic(topic.name);
  return isInternal
    ? checkOf('internal')('hold', 'It is an internal topic of Kafka, Connect or Confluent.')
    : undefined;
}

function configCheck({ policy }: TopicFacts): Check | undefined {
  return policy ? undefined : checkOf('configs')('unchecked', 'Its configs were not read.');
}

function windowDaysOf(facts: TopicFacts): number | undefined {
  if (facts.judgedBy === 'metrics') return facts.snapshot.usageSource.measured ? measuredDays(facts) : undefined;
  const days = Math.floor((silentMs(facts) / DAY_MS) * 10) / 10;
  return facts.partitions && Number.isFinite(days) ? days : undefined;
}
