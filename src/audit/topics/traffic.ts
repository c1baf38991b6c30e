import type { TopicSnapshot } from '../../model/snapshot.ts';
import { addDays, DAY_MS, type Day, dayOf, startOfDay } from '../../model/time.ts';
import type { TopicCriteria } from './criteria.ts';
import { withoutOwnReads } from './own-reads.ts';

/** Sizes are daily means, so a read of nearly that much may have been all of the topic. */
const NEARLY_WHOLE = 0.9;

/** What the metrics show of one topic within the cycle, without Topicwise's own reads. */
export interface TopicTraffic {
  /** In the observation window. */
  receivedBytes: number;
  sentBytes: number;
  /** On the last day that gives it. */
  retainedBytes: number | undefined;
  lastWrittenOn: Day | undefined;
  lastReadOn: Day | undefined;
  /** All that was read is a small part of the topic, on a single day. */
  onlyBrowsed: boolean;
  /** Where trickles are excused: the last day with traffic on which a window's worth reached the threshold. */
  lastAboveThresholdOn: Day | undefined;
  /** The first day that mentions it, or mentions it again. */
  presentSince: Day;
  /** A day before `presentSince` shows it absent. */
  appeared: boolean;
  lastMentionedOn: Day;
}

/** Folds the daily usage into one figure per topic that it mentions. Window and cycle are whole days, and today. */
export function foldTraffic(snapshot: TopicSnapshot, criteria: TopicCriteria): Map<string, TopicTraffic> {
  const today = dayOf(snapshot.takenAt);
  const windowFrom = addDays(today, -criteria.observationDays);
  const cycleFrom = addDays(today, -Math.max(criteria.cycleDays, criteria.observationDays));
  const readByOthers = withoutOwnReads(snapshot.ownReads);
  const windowTotal = trailingTotals(cycleFrom, criteria);
  const byTopic = new Map<string, TopicTraffic>();
  // Sizes are reported for silent topics too, so a day that has them lists every topic.
  let lastListedOn: Day | undefined;

  for (const usage of snapshot.usageDays) {
    const { day } = usage;
    const [inWindow, inCycle] = [day >= windowFrom, day >= cycleFrom];
    usage.topics.forEach((name, index) => {
      let traffic = byTopic.get(name);
      if (!traffic) {
        traffic = firstSight(day, lastListedOn !== undefined);
        byTopic.set(name, traffic);
      } else if (lastListedOn !== undefined && traffic.lastMentionedOn < lastListedOn) {
        [traffic.presentSince, traffic.appeared] = [day, true];
      }
      traffic.lastMentionedOn = day;
      const retained = usage.retainedBytes[index] ?? Number.NaN;
      if (!Number.isNaN(retained)) traffic.retainedBytes = Math.round(retained);

      const received = usage.receivedBytes[index] ?? 0;
      const sentToAll = usage.sentBytes[index] ?? 0;
      if (!inCycle || received + sentToAll <= 0) return;
      const sent = sentToAll > 0 ? readByOthers(name, day, sentToAll) : 0;
      if (received > 0) traffic.lastWrittenOn = day;
      if (sent > 0) {
        const isSmall = sent < Math.min(criteria.bytesThreshold, retained * NEARLY_WHOLE);
        traffic.onlyBrowsed = isSmall && traffic.lastReadOn === undefined;
        traffic.lastReadOn = day;
      }
      if (inWindow) {
        traffic.receivedBytes += received;
        traffic.sentBytes += sent;
      }
      const isWeighed = criteria.excusesTrickles && received + sent > 0;
      if (isWeighed && windowTotal(name, day, received + sent) >= criteria.bytesThreshold)
        traffic.lastAboveThresholdOn = day;
    });
    if (usage.retainedBytes.some((bytes) => !Number.isNaN(bytes))) lastListedOn = day;
  }
  return byTopic;
}

function firstSight(day: Day, appeared: boolean): TopicTraffic {
  return {
    receivedBytes: 0,
    sentBytes: 0,
    retainedBytes: undefined,
    lastWrittenOn: undefined,
    lastReadOn: undefined,
    onlyBrowsed: false,
    lastAboveThresholdOn: undefined,
    presentSince: day,
    appeared,
    lastMentionedOn: day,
  };
}

/** Notes a topic's bytes of one day, and gives its total over the observation window that ends on that day. */
function trailingTotals(
  firstDay: Day,
  { observationDays, cycleDays }: TopicCriteria,
): (topic: string, day: Day, bytes: number) => number {
  const byTopic = new Map<string, Float64Array>();
  return (topic, day, bytes) => {
    const daily = byTopic.get(topic) ?? new Float64Array(Math.max(cycleDays, observationDays) + 1);
    byTopic.set(topic, daily);
    const last = (startOfDay(day) - startOfDay(firstDay)) / DAY_MS;
    daily[last] = bytes;
    let total = 0;
    for (let index = Math.max(0, last - observationDays + 1); index <= last; index++) total += daily[index] ?? 0;
    return total;
  };
}
