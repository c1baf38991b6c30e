import { groupBy, unique } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import { globMatcher } from '../../model/glob.ts';
import { CLAIMS, fixedStartOf, type Ownable, type OwnershipRule, PLACES, UNOWNED } from '../../model/ownership.ts';
import { spellingKey } from '../../model/team.ts';
import { TopicIndex } from '../../model/topic-index.ts';
import { plural, someOf } from '../../text/format.ts';
import type { Owners } from './owners.ts';
import type { TopicName } from './proposals.ts';

const MOST_NAMED = 5;

/** Says which topics a source contradicts itself about, on any day of the period. */
export function ambiguityWarnings(owners: Owners, topics: TopicName[], period: Period): string[] {
  const doubts = topics.flatMap(({ clusterId, name }) => {
    if (owners.claimsOn(clusterId, name).every(({ owner }) => owner)) return [];
    const doubt = owners.explain(clusterId, name, period).findLast(({ owner, source }) => owner === UNOWNED && source);
    return doubt ? `${name} (${doubt.from} to ${doubt.to}): ${doubt.basis}` : [];
  });
  if (doubts.length === 0) return [];
  const shown = doubts.sort().slice(0, MOST_NAMED);
  const advice = 'Correct the source, or add a rule under `teams:` and put `rules` first in owners.order.';
  return [[`No owner was guessed for ${plural(doubts.length, 'topic')}. ${advice}`, ...shown].join('\n  ')];
}

/** Names that differ only by case stay apart, since nothing says which spelling is meant. */
export function spellingWarnings(teams: string[]): string[] {
  const clashes = [...groupBy(unique(teams), spellingKey).values()].filter((names) => names.length > 1);
  if (clashes.length === 0) return [];
  const listed = clashes.map((names) =>
    names
      .sort()
      .map((name) => `"${name}"`)
      .join(' / '),
  );
  return [
    `These team names differ only by case, and count as separate teams: ${someOf(listed, 10)}. If they are one, list the other spellings under owners.aliases.`,
  ];
}

/** The globs that match none of the known names. A kind of name that is not given is not checked. */
export function idleGlobs(
  rules: readonly OwnershipRule[],
  known: Ownable,
): { team: string; key: string; glob: string }[] {
  const keys = [...CLAIMS, ...PLACES].filter((key) => rules.some((rule) => rule[key]));
  const indexes = new Map(keys.map((key) => [key, known[key] && new TopicIndex(known[key])]));
  const matchesSome = (names: TopicIndex | undefined, glob: string): boolean =>
    !names || names.has(glob) || names.startingWith(fixedStartOf(glob)).some(globMatcher(glob));
  return rules.flatMap((rule) =>
    keys.flatMap((key) =>
      (rule[key] ?? []).flatMap((glob) => (matchesSome(indexes.get(key), glob) ? [] : { team: rule.team, key, glob })),
    ),
  );
}
