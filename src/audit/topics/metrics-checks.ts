import { type Check, checkOf } from '../../model/finding.ts';
import { formatBytes, formatSpan, plural } from '../../model/format.ts';
import { HISTORY_DAYS } from '../../model/observations.ts';
import { addDays, dayOf, HOUR_MS } from '../../model/time.ts';
import type { TopicFacts } from './facts.ts';

const traffic = checkOf('traffic');

/** The days of the window that the metrics really span. */
export function measuredDays({ traffic: window, criteria }: Pick<TopicFacts, 'traffic' | 'criteria'>): number {
  return Math.min(window.coveredDays, criteria.observationDays);
}

/** Bytes above the threshold are a sign of life, however little of the window the metrics span. */
export function busyByMetrics(facts: TopicFacts): Check | undefined {
  const { usage, criteria } = facts;
  if (!usage || usage.receivedBytes + usage.sentBytes < Math.max(criteria.bytesThreshold, 1)) return undefined;
  const groupless = usage.sentBytes > 0 && facts.snapshot.groups.measured && facts.readers.length === 0;
  const moved = `${formatBytes(usage.receivedBytes)} written and ${formatBytes(usage.sentBytes)} read`;
  const span = plural(Math.ceil(measuredDays(facts)) || criteria.observationDays, 'day');
  return traffic('use', `${moved} in the last ${span}${groupless ? ', by a reader that has no group' : ''}.`);
}

export function silenceByMetrics(facts: TopicFacts): Check {
  const { usage, criteria, snapshot } = facts;
  if (!snapshot.usageSource.measured) return traffic('missing', 'Traffic unchecked: the metrics could not be read.');
  if (!facts.traffic.sufficient) {
    return traffic(
      'missing',
      `Traffic unchecked: the metrics span ${measuredDays(facts)} of the last ${criteria.observationDays} days.`,
    );
  }
  if (!usage && facts.holdsData)
    return traffic('missing', 'Traffic unchecked: it holds records, but is not in the metrics yet.');
  const bytes = usage ? usage.receivedBytes + usage.sentBytes : 0;
  const moved = bytes === 0 ? 'No traffic' : `Only ${formatBytes(bytes)} of traffic`;
  const [seenDays, windowDays] = [Math.floor(facts.traffic.coveredDays), Math.floor(measuredDays(facts))];
  const limit = seenDays > criteria.observationDays ? '' : ', which is as far back as the metrics go';
  return traffic('clear', `${moved} in the last ${plural(windowDays, 'day')}${limit}.`);
}

export function metricsSawWriteSince({ usage }: TopicFacts, time: number): boolean {
  return usage?.lastWrittenOn !== undefined && usage.lastWrittenOn >= dayOf(time);
}

/** Metrics trail the clock, may have short gaps, and lack the window's oldest hours. The brokers know better. */
export function unmeasuredWrite(facts: TopicFacts): Check | undefined {
  const { lastWriteAt, windowStart, snapshot } = facts;
  // A stamp far in the future says nothing about when it was written.
  const isInWindow =
    lastWriteAt !== undefined && lastWriteAt >= windowStart && lastWriteAt <= snapshot.takenAt + HOUR_MS;
  if (!isInWindow || !facts.traffic.sufficient || metricsSawWriteSince(facts, lastWriteAt)) return undefined;
  const age = formatSpan(snapshot.takenAt - lastWriteAt);
  return checkOf('writes')('use', `Last written to ${age} ago, which the metrics do not show.`);
}

export function earlierUse({ usage, snapshot }: TopicFacts): Check | undefined {
  const lastUsedOn = usage?.lastUsedOn;
  if (lastUsedOn === undefined || lastUsedOn < addDays(dayOf(snapshot.takenAt), -HISTORY_DAYS)) return undefined;
  return checkOf('history')('hold', `Silent now, but in use on ${lastUsedOn}: it may belong to a monthly job.`);
}
