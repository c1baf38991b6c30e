import { addTo } from '../../model/collections.ts';
import type { SourceHistory, TopicValues } from '../../model/owner-sources.ts';
import type { Day } from '../../model/time.ts';

/** What a source said of a topic, from a day on. */
export interface Said {
  from: Day | undefined;
  values: string[];
}

/** By topic, newest first. */
export function saidByTopic({ changes }: SourceHistory): Map<string, Said[]> {
  const byTopic = new Map<string, Said[]>();
  for (const { from, topics } of changes.toReversed()) {
    for (const [topic, values] of topics) addTo(byTopic, topic, { from, values });
  }
  return byTopic;
}

/**
 * Adds a reading. What changed holds from today. A new topic was made at some time since the last reading, so it is
 * dated from that. A topic that is not listed keeps what was known, since a list shows only what the key may see.
 */
export function withReading(history: SourceHistory, reading: TopicValues, today: Day): SourceHistory {
  const known = saidByTopic(history);
  const { readOn } = history;
  // A clock that was set back must not put a change before those that are stored.
  const day = readOn !== undefined && readOn > today ? readOn : today;
  const sorted: TopicValues = reading.map(([topic, values]) => [topic, values.toSorted()]);
  const added = sorted.filter(([topic]) => !known.has(topic));
  const changed = sorted.filter(([topic, values]) => {
    const [latest] = known.get(topic) ?? [];
    return latest && JSON.stringify(latest.values) !== JSON.stringify(values);
  });
  const changes = [
    { from: readOn, topics: added },
    { from: day, topics: changed },
  ].filter(({ topics }) => topics.length > 0);
  return { ...history, changes: [...history.changes, ...changes], readOn: day, failure: undefined };
}
