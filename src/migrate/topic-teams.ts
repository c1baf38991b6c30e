import { type OwnershipRule, rulesFor, teamOn } from '../model/ownership.ts';
import type { Day } from '../model/time.ts';

/** Gives the way to each topic's team on a day. `clusters` holds the names that its cluster goes by. */
export function topicTeams(
  rules: OwnershipRule[],
  clusters: string[],
  day: Day,
): (topic: string) => string | undefined {
  if (rules.length === 0) return () => undefined;
  const known = new Map<string, string | undefined>();
  return (topic) => {
    if (!known.has(topic)) known.set(topic, teamOn(rulesFor(rules, { clusters, topics: [topic] }), day));
    return known.get(topic);
  };
}
