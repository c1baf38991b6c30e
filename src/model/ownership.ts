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

/** `*` stands for any text and `?` for one character. Nothing else is special, since names hold dots and slashes. */
export function matchesGlob(glob: string, name: string): boolean {
  let [inGlob, inName, lastStar, resumeAt] = [0, 0, -1, 0];
  while (inName < name.length) {
    if (glob[inGlob] === '*') [lastStar, resumeAt] = [inGlob++, inName];
    else if (glob[inGlob] === '?' || glob[inGlob] === name[inName]) [inGlob, inName] = [inGlob + 1, inName + 1];
    else if (lastStar >= 0) [inGlob, inName] = [lastStar + 1, ++resumeAt];
    else return false;
  }
  while (glob[inGlob] === '*') inGlob++;
  return inGlob === glob.length;
}

export function matchesAny(globs: readonly string[], ...names: string[]): boolean {
  return globs.some((glob) => names.some((name) => matchesGlob(glob, name)));
}

/** The rules that claim a thing on some day, in their order. */
export function rulesFor(rules: readonly OwnershipRule[], thing: Ownable): OwnershipRule[] {
  return rules.filter((rule) => {
    if (rule.clusters && !matchesAny(rule.clusters, ...(thing.clusters ?? []))) return false;
    const claims = CLAIMS.filter((claim) => rule[claim] !== undefined);
    return claims.length === 0 || claims.some((claim) => matchesAny(rule[claim] ?? [], ...(thing[claim] ?? [])));
  });
}

/** The first of a thing's rules that is in force on that day wins. */
export function teamOn(claiming: readonly OwnershipRule[], day: Day): string | undefined {
  return claiming.find(({ from = day, to = day }) => from <= day && day <= to)?.team;
}
