import { globMatcher } from '../model/glob.ts';
import type { Day } from '../model/time.ts';
import type { KeepRule } from '../settings/keep.ts';

export interface KeptTopic {
  topic: string;
  glob: string;
  detail: string;
}

export function rulesInForce(rules: readonly KeepRule[], today: Day): KeepRule[] {
  return rules.filter(({ until }) => until === undefined || until >= today);
}

/** What each rule matches, and what it nearly matches: a slip in a rule must not cost the topic that it was meant for. */
export function keptTopics(rules: readonly KeepRule[], topics: readonly string[], today: Day): KeptTopic[] {
  return rulesInForce(rules, today).flatMap(({ topic: glob, reason, until }) => {
    const why = reason.replace(/\.?$/, '.');
    const exact = new Set(topics.filter(globMatcher(glob)));
    const holds = `The keep rule ${glob} holds it${until ? ` until ${until}` : ''}: ${why}`;
    const nearly = `The keep rule ${glob} nearly matches it, and holds it until the rule is corrected: ${why}`;
    const isNear = nearMatcher(glob, exact.size > 0);
    return topics.flatMap((topic) => {
      if (exact.has(topic)) return { topic, glob, detail: holds };
      return isNear(topic) ? { topic, glob, detail: nearly } : [];
    });
  });
}

/** Case never counts. For a rule that matches nothing, nor do separators, and `.*` may be a regular expression's. */
function nearMatcher(glob: string, matchesSome: boolean): (topic: string) => boolean {
  const loosen = (text: string): string => (matchesSome ? text : text.replace(/[._]/g, '-')).toLowerCase();
  const matches = globMatcher(loosen(matchesSome ? glob : glob.replaceAll('.*', '*')));
  return (topic) => matches(loosen(topic));
}
