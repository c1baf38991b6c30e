import { withoutOwnReads } from '../audit/topics/own-reads.ts';
import type { Advice, Load } from '../model/advice.ts';
import { groupBy, sumOf } from '../model/collections.ts';
import { isCandidate } from '../model/finding.ts';
import type { TopicSnapshot } from '../model/snapshot.ts';
import { addDays, dayOf } from '../model/time.ts';
import type { UsageDay } from '../model/usage.ts';
import type { AdviceSnapshot, RemainingTopic } from './snapshot.ts';

/** A week takes in the quiet days with the busy ones. */
const TYPICAL_DAYS = 7;

interface Flow {
  written: number;
  read: number;
}

const flowsOf = new WeakMap<TopicSnapshot, Map<string, Flow>>();

/** The whole days of the last week. */
export function typicalDays({ usageDays, takenAt }: TopicSnapshot): UsageDay[] {
  const from = addDays(dayOf(takenAt), -TYPICAL_DAYS);
  return usageDays.filter(({ day, complete }) => complete && day >= from);
}

/** Each topic's mean day, without Topicwise's own reads. Every rule asks, so it is worked out once. */
function dailyFlows(seen: TopicSnapshot): Map<string, Flow> {
  const known = flowsOf.get(seen);
  if (known) return known;
  const days = typicalDays(seen);
  const readByOthers = withoutOwnReads(seen.ownReads);
  const flows = new Map<string, Flow>();
  for (const { day, topics, receivedBytes, sentBytes } of days) {
    topics.forEach((name, at) => {
      const flow = flows.get(name) ?? { written: 0, read: 0 };
      const sent = sentBytes[at] ?? 0;
      flow.written += (receivedBytes[at] ?? 0) / days.length;
      flow.read += sent && readByOthers(name, day, sent) / days.length;
      flows.set(name, flow);
    });
  }
  flowsOf.set(seen, flows);
  return flows;
}

/** The topics that are not waste, less what `earlier` frees of them. A figure that was not measured is zero. */
export function remainingTopics({ seen, topics }: AdviceSnapshot, earlier: readonly Advice[]): RemainingTopic[] {
  const flows = dailyFlows(seen);
  const byTopic = groupBy(earlier, ({ name }) => name);
  return topics
    .filter((finding) => !isCandidate(finding))
    .map((finding) => {
      const [flow, advice] = [flows.get(finding.name), byTopic.get(finding.name)];
      const less = (part: keyof Load, whole = 0): number =>
        advice ? Math.max(0, whole - sumOf(advice, ({ frees }) => frees?.[part] ?? 0)) : whole;
      return {
        finding,
        storedBytes: less('storedBytes', finding.retainedBytes),
        writtenBytesPerDay: less('writtenBytesPerDay', flow?.written),
        readBytesPerDay: less('readBytesPerDay', flow?.read),
        partitions: less('partitions', finding.partitionCount),
      };
    });
}
