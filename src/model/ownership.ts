import { globMatcher, matchesAny } from './glob.ts';
import type { Day } from './time.ts';

/** What no rule claims. */
export const UNOWNED = 'unowned';
/** What belongs to everybody: support, credits, money that could not be split, and whatever a rule gives it. */
export const SHARED = 'shared';

export type SharedCostPolicy = 'separate' | 'proportional' | 'even';

export const SHARED_COST_POLICIES: Record<SharedCostPolicy, string> = {
  separate: 'Shared cost stays in a row of its own.',
  proportional: "Shared cost is spread each day in proportion to the teams' own cost.",
  even: 'Shared cost is spread each day evenly over the teams that have cost of their own.',
};

/**
 * `clusters` and the dates narrow a rule. Within those it claims whatever one of its other lists matches,
 * or everything if it has none. All lists hold globs.
 */
export interface OwnershipRule {
  team: string;
  topics?: string[];
  groups?: string[];
  principals?: string[];
  resources?: string[];
  clusters?: string[];
  from?: Day;
  to?: Day;
}

/** Each list holds the names that one thing goes by, such as its id and its display name. */
export type Ownable = Partial<Record<'topics' | 'groups' | 'principals' | 'resources' | 'clusters', string[]>>;

const CLAIMS = ['topics', 'groups', 'principals', 'resources'] as const;

/** The rules that claim a thing on some day, in their order. */
export function rulesFor(rules: readonly OwnershipRule[], thing: Ownable): OwnershipRule[] {
  return rules.filter((rule) => {
    if (rule.clusters && !matchesAny(rule.clusters, ...(thing.clusters ?? []))) return false;
    const claims = CLAIMS.filter((claim) => rule[claim] !== undefined);
    return claims.length === 0 || claims.some((claim) => matchesAny(rule[claim] ?? [], ...(thing[claim] ?? [])));
  });
}

/** The globs that match none of the known names. A kind of name that is not given is not checked. */
export function idleGlobs(
  rules: readonly OwnershipRule[],
  known: Ownable,
): { team: string; key: string; glob: string }[] {
  return rules.flatMap((rule) =>
    [...CLAIMS, 'clusters' as const].flatMap((key) =>
      (rule[key] ?? []).flatMap((glob) =>
        (known[key]?.some(globMatcher(glob)) ?? true) ? [] : { team: rule.team, key, glob },
      ),
    ),
  );
}

/** The first of a thing's rules that is in force on that day wins. */
export function teamOn(claiming: readonly OwnershipRule[], day: Day): string | undefined {
  return claiming.find(({ from = day, to = day }) => from <= day && day <= to)?.team;
}
