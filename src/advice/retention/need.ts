import { mean, median } from 'd3-array';
import { isCandidate } from '../../model/finding.ts';
import type { TopicSnapshot } from '../../model/snapshot.ts';
import { DAY_MS, type Day } from '../../model/time.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { historyOf, type TopicDay } from '../history.ts';
import { reasonsToKeep } from '../purpose.ts';

/** A retention is twice what its readers were seen to need, and is proposed only where it halves today's. */
export const MARGIN = 2;

/** Of a day's writes. Less beyond the usual reads is the noise of readers that keep up. */
const LEAST_REPLAYED = 0.25;

export interface Need {
  days: number;
  on: Day;
}

/**
 * The furthest back that a reader went, in days of writes. Readers that keep up read what is written, once each.
 * Whatever a day sent beyond that is a replay or a batch job. The known readers cap the usual multiple, so that a job
 * which reads everything every night does not pass for many readers that keep up. A replay that takes several
 * days in a row goes back as far as all of them together.
 */
export function deepestRead(history: TopicDay[], { dependants }: TopicFinding): Need | undefined {
  const whole = history.filter((day) => day.whole);
  const writtenPerDay = mean(whole, ({ written }) => written);
  if (!writtenPerDay) return undefined;
  const readers = Math.max(1, dependants.filter(({ kind }) => kind === 'group').length);
  const usual = median(whole, ({ read, written }) => (written ? read / written : undefined)) ?? 0;
  let inARow = 0;
  return history
    .map(({ day, read, written }) => {
      const beyond = (times: number): number => Math.max(0, read - times * written) / writtenPerDay;
      inARow = beyond(usual) < LEAST_REPLAYED ? 0 : inARow + beyond(usual);
      return { on: day, days: Math.max(inARow, beyond(Math.min(readers, usual))) };
    })
    .reduce((a, b) => (b.days > a.days ? b : a));
}

/** By topic, the `retention.ms` that is worth a closer look. It rests on nothing but what an audit has seen. */
export function retentionsToWeigh(seen: TopicSnapshot, topics: TopicFinding[], floorDays: number): Map<string, number> {
  const isFarLonger = ({ policy }: TopicFinding, days: number): boolean =>
    policy !== undefined && (policy.retentionMs < 0 || policy.retentionMs >= MARGIN * days * DAY_MS);
  const toKeep = reasonsToKeep(seen.dependencies);
  const long = topics.filter(
    (topic) =>
      topic.retainedBytes && isFarLonger(topic, floorDays) && !isCandidate(topic) && toKeep(topic).length === 0,
  );
  const history = historyOf(seen, new Set(long.map(({ name }) => name)));
  return new Map(
    long.flatMap((topic): [string, number][] => {
      const need = deepestRead(history.get(topic.name) ?? [], topic)?.days ?? 0;
      const days = Math.max(floorDays, Math.ceil(MARGIN * need));
      return isFarLonger(topic, days) ? [[topic.name, days * DAY_MS]] : [];
    }),
  );
}
