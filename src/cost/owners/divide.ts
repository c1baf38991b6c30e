import { type Owner, type TeamShare, WHOLE_SHARE } from '../../model/ownership.ts';
import type { Shares } from '../../model/split.ts';

/** Gives rows their teams. A row that several teams own becomes one row for each. */
export type Division = (shares: Shares) => Shares & { teams: readonly string[] };

/** `owners` runs parallel to `names`, and the division serves every line that has those names. */
export function divisionOf(names: readonly string[], owners: readonly Owner[]): Division {
  if (owners.every(({ shares }) => !shares)) {
    const teams = owners.map(({ team }) => team);
    return (shares) => ({ ...shares, teams });
  }
  const { teams, origins, reaches } = rowsOf(owners);
  const dividedNames = origins.map((at) => names[at] ?? '');
  // Money is rounded on the running total, so the parts add up and each is within one unit of its exact share.
  // Unlike `apportion`, that allocates nothing for a row, of which a year has tens of millions.
  const divide = (values: Float64Array, round: (value: number) => number): Float64Array => {
    const parts = new Float64Array(origins.length);
    let given = 0;
    for (let at = 0; at < parts.length; at++) {
      const [value, reach] = [values[origins[at] ?? 0] ?? 0, reaches[at] ?? 1];
      const soFar = reach === 1 ? value : round(value * reach);
      parts[at] = soFar - given;
      given = reach === 1 ? 0 : soFar;
    }
    return parts;
  };
  return (shares) => ({
    ...shares,
    teams,
    names: dividedNames,
    groups: shares.groups && origins.map((at) => shares.groups?.[at] ?? ''),
    amounts: divide(shares.amounts, roundFromZero),
    usage: divide(shares.usage, Number),
    activity: shares.activity && new Float64Array(origins.map((at) => shares.activity?.[at] ?? 0)),
  });
}

/** Each new row's team, the row that it comes from, and the fraction of that which is given out once it has its part. */
function rowsOf(owners: readonly Owner[]): { teams: string[]; origins: number[]; reaches: number[] } {
  const [teams, origins, reaches]: [string[], number[], number[]] = [[], [], []];
  for (const [at, { team: sole, shares = [[sole, WHOLE_SHARE] as TeamShare] }] of owners.entries()) {
    let total = 0;
    for (const [team, share] of shares) {
      total += share;
      teams.push(team);
      origins.push(at);
      reaches.push(total / WHOLE_SHARE);
    }
  }
  return { teams, origins, reaches };
}

/** A credit is divided as the charge that it takes back was. */
function roundFromZero(value: number): number {
  return value < 0 ? 0 - Math.round(-value) : Math.round(value);
}
