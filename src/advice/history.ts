import { withoutOwnReads } from '../audit/topics/own-reads.ts';
import { addTo } from '../model/collections.ts';
import type { TopicSnapshot } from '../model/snapshot.ts';
import type { Day } from '../model/time.ts';
import type { UsageDay } from '../model/usage.ts';

export interface TopicDay {
  day: Day;
  /** The whole day was measured, so a zero means that nothing moved. */
  whole: boolean;
  written: number;
  /** By others than Topicwise. */
  read: number;
}

const LEAST_COVERAGE = 0.9;

export function isWholeDay({ complete, coverage, unverified }: UsageDay): boolean {
  return complete && coverage >= LEAST_COVERAGE && !unverified;
}

/** The stored days that mention each of these topics, oldest first. */
export function historyOf(
  { usageDays, ownReads }: Pick<TopicSnapshot, 'usageDays' | 'ownReads'>,
  wanted: ReadonlySet<string>,
): Map<string, TopicDay[]> {
  const readByOthers = withoutOwnReads(ownReads);
  const history = new Map<string, TopicDay[]>();
  if (wanted.size === 0) return history;
  for (const usage of usageDays) {
    const { day, topics, receivedBytes, sentBytes } = usage;
    const whole = isWholeDay(usage);
    topics.forEach((name, at) => {
      if (!wanted.has(name)) return;
      const sent = sentBytes[at] ?? 0;
      addTo(history, name, {
        day,
        whole,
        written: receivedBytes[at] ?? 0,
        read: sent && readByOthers(name, day, sent),
      });
    });
  }
  return history;
}
