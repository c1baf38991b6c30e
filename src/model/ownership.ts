import { compareText, sumOf } from './collections.ts';
import { matchesAny } from './glob.ts';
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

/** Shares are whole hundredths of a percent, so that they add up exactly. */
export const WHOLE_SHARE = 10_000;

export type TeamShare = [team: string, share: number];

export interface Owner {
  /** Of several, the one with the largest share. */
  team: string;
  /** Only where there are several teams. The largest is first. */
  shares?: TeamShare[];
}

/** Reads `60`, `12.5%` or `33,33 %`. No share reaches a thousand, so a comma can only mark decimals. */
export function parseShare(text: string): number | undefined {
  const [, whole, decimals = ''] = /^(\d{1,3})(?:[.,](\d{1,2})0*)?\s*%?$/.exec(text.trim()) ?? [];
  const share = Number(whole) * 100 + Number(decimals.padEnd(2, '0'));
  return share > 0 && share <= WHOLE_SHARE ? share : undefined;
}

export function formatShare(share: number): string {
  return `${share / 100}%`;
}

/** Undefined unless the shares make a whole. Equal shares go by name, so the order that they came in decides nothing. */
export function ownerOfShares(given: TeamShare[]): Owner | undefined {
  const byTeam = new Map<string, number>();
  for (const [team, share] of given) byTeam.set(team, (byTeam.get(team) ?? 0) + share);
  const shares = [...byTeam].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
  if (!shares[0] || sumOf(shares, ([, share]) => share) !== WHOLE_SHARE) return undefined;
  return shares.length === 1 ? { team: shares[0][0] } : { team: shares[0][0], shares };
}

/** As in `Payments`, or `Payments 60%, Checkout 40%`. */
export function ownerText({ team, shares }: Owner): string {
  return shares?.map(([name, share]) => `${name} ${formatShare(share)}`).join(', ') ?? team;
}

/** The first and last day on which something holds. */
export interface Dated {
  from?: Day;
  to?: Day;
}

export function holdsOn({ from, to }: Dated, day: Day): boolean {
  return (from === undefined || from <= day) && (to === undefined || day <= to);
}

/**
 * `clusters`, `environments` and the dates narrow a rule. Within those it claims whatever one of its other lists matches,
 * or everything if it has none. All lists hold globs.
 */
export interface OwnershipRule extends Owner, Dated {
  topics?: string[];
  groups?: string[];
  principals?: string[];
  resources?: string[];
  clusters?: string[];
  environments?: string[];
}

/** Each list holds the names that one thing goes by, such as its id and its display name. */
export type Ownable = Partial<Record<(typeof CLAIMS | typeof PLACES)[number], string[]>>;

export const CLAIMS = ['topics', 'groups', 'principals', 'resources'] as const;
export const PLACES = ['clusters', 'environments'] as const;

export function isWithin(limits: Pick<Ownable, (typeof PLACES)[number]>, thing: Ownable): boolean {
  return PLACES.every((place) => !limits[place] || matchesAny(limits[place], ...(thing[place] ?? [])));
}

/** The rules that claim a thing on some day, in their order. */
export function rulesFor<Rule extends OwnershipRule>(rules: readonly Rule[], thing: Ownable): Rule[] {
  return rules.filter((rule) => {
    if (!isWithin(rule, thing)) return false;
    const claims = CLAIMS.filter((claim) => rule[claim] !== undefined);
    return claims.length === 0 || claims.some((claim) => matchesAny(rule[claim] ?? [], ...(thing[claim] ?? [])));
  });
}

/** What every match of a glob starts with. It is all of one that has no wildcard. */
export function fixedStartOf(glob: string): string {
  return glob.replace(/[*?[{].*/s, '');
}
