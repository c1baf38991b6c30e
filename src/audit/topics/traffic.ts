import type { TopicSnapshot } from '../../model/snapshot.ts';
import { addDays, DAY_MS, type Day, dayOf, daysBetween, MINUTE_MS, startOfDay } from '../../model/time.ts';
import type { UsageDay } from '../../model/usage.ts';
import type { TopicCriteria } from './criteria.ts';

/** A day with less than this sampled could hide a whole batch job, so it proves no silence. */
const LEAST_COVERAGE = 0.9;
/** Metrics trail the clock, so a day this young may not have begun in them. */
const METRICS_DELAY_MS = 15 * MINUTE_MS;

export interface TopicTraffic {
  /** In the window, without Topicwise's own reads. */
  receivedBytes: number;
  sentBytes: number;
  retainedBytes: number | undefined;
  /** The last day on which it received anything. */
  lastWrittenOn: Day | undefined;
  /** The last day before the window on which the topic counted as in use. */
  lastUsedOn: Day | undefined;
  /** Set where an earlier day shows the topic absent. */
  appearedOn: Day | undefined;
}

export interface TrafficWindow {
  /** The unbroken run of well sampled days that ends now. It can reach back further than the window. */
  coveredDays: number;
  /** Whether that run is long enough to prove silence. */
  sufficient: boolean;
  /** Only topics that the metrics mention. */
  byTopic: Map<string, TopicTraffic>;
}

/** Folds the daily usage into one figure per topic. The window is the last whole days asked for, and today. */
export function foldTraffic(snapshot: TopicSnapshot, criteria: TopicCriteria): TrafficWindow {
  const today = dayOf(snapshot.takenAt);
  const firstDay = addDays(today, -criteria.observationDays);
  const allDays = daysBetween(snapshot.usageDays[0]?.day ?? today, today);
  const ownReads = ownReadsByDay(snapshot);
  const byTopic = new Map<string, TopicTraffic>();
  const earlierBytes = new Map<string, Float64Array>();
  let sizesSeenEarlier = false;

  for (const usage of snapshot.usageDays) {
    const [inWindow, dayIndex, own] = [usage.day >= firstDay, allDays.indexOf(usage.day), ownReads.get(usage.day)];
    usage.topics.forEach((name, index) => {
      const traffic = byTopic.get(name) ?? firstSight(sizesSeenEarlier ? usage.day : undefined);
      byTopic.set(name, traffic);
      const received = usage.receivedBytes[index] ?? 0;
      const sent = Math.max(0, (usage.sentBytes[index] ?? 0) - (own?.get(name) ?? 0));
      const retained = usage.retainedBytes[index] ?? Number.NaN;
      if (!Number.isNaN(retained)) traffic.retainedBytes = Math.round(retained);
      if (received > 0) traffic.lastWrittenOn = usage.day;
      if (inWindow) {
        traffic.receivedBytes += received;
        traffic.sentBytes += sent;
      } else if (received + sent > 0) {
        const daily = earlierBytes.get(name) ?? new Float64Array(allDays.length);
        daily[dayIndex] = received + sent;
        earlierBytes.set(name, daily);
        if (trailingSum(daily, dayIndex, criteria.observationDays) >= criteria.bytesThreshold)
          traffic.lastUsedOn = usage.day;
      }
    });
    // Sizes are reported for silent topics too, so a day that has them lists every topic.
    sizesSeenEarlier ||= usage.retainedBytes.some((bytes) => !Number.isNaN(bytes));
  }

  const coveredDays = coveredDaysOf(snapshot.usageDays, snapshot.takenAt);
  // The Metrics API keeps seven days, of which the oldest is never whole.
  const sufficient = snapshot.usageSource.measured && coveredDays >= Math.max(1, criteria.observationDays - 1);
  return { coveredDays, sufficient, byTopic };
}

function firstSight(appearedOn: Day | undefined): TopicTraffic {
  return {
    receivedBytes: 0,
    sentBytes: 0,
    retainedBytes: undefined,
    lastWrittenOn: undefined,
    lastUsedOn: undefined,
    appearedOn,
  };
}

function trailingSum(daily: Float64Array, lastIndex: number, days: number): number {
  let sum = 0;
  for (let index = Math.max(0, lastIndex - days + 1); index <= lastIndex; index++) sum += daily[index] ?? 0;
  return sum;
}

function coveredDaysOf(usageDays: UsageDay[], now: number): number {
  const coverage = new Map(usageDays.map((usage) => [usage.day, usage.coverage]));
  const today = dayOf(now);
  const todayMs = now - startOfDay(today);
  const isCovered = (day: Day, elapsedMs: number): boolean =>
    (coverage.get(day) ?? 0) >= (LEAST_COVERAGE * elapsedMs) / DAY_MS;
  if (!isCovered(today, todayMs - METRICS_DELAY_MS)) return 0;
  let wholeDays = 0;
  while (isCovered(addDays(today, -wholeDays - 1), DAY_MS)) wholeDays++;
  return wholeDays + Math.floor((todayMs / DAY_MS) * 10) / 10;
}

function ownReadsByDay({ ownReads }: TopicSnapshot): Map<Day, Map<string, number>> {
  const byDay = new Map<Day, Map<string, number>>();
  for (const { at, topic, bytes } of ownReads) {
    const byTopic = byDay.get(dayOf(at)) ?? new Map<string, number>();
    byDay.set(dayOf(at), byTopic.set(topic, (byTopic.get(topic) ?? 0) + bytes));
  }
  return byDay;
}
