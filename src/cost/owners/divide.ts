import { type Owner, teamsOf, WHOLE_SHARE } from '../../model/ownership.ts';
import type { Shares } from '../../model/split.ts';

/** Gives rows their teams. A row that several teams own becomes one row for each. */
export type Division = (shares: Shares) => Shares & { teams: readonly string[] };

/** `owners` runs parallel to `names`, and the division serves every line that has those names. */
export function divisionOf(names: readonly string[], owners: readonly Owner[]): Division {
  if (owners.every(({ shares }) => !shares)) {
    const teams = owners.map(({ team }) => team);
    return (shares) => ({ ...shares, teams });
  }
  const teams = owners.flatMap(teamsOf);
  const origins = Int32Array.from(owners.flatMap((owner, at) => teamsOf(owner).map(() => at)));
  const reaches = Float64Array.from(owners.flatMap(runningShares));
  const dividedNames = Array.from(origins, (at) => names[at] ?? '');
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
    groups: shares.groups && Array.from(origins, (at) => shares.groups?.[at] ?? ''),
    amounts: divide(shares.amounts, roundFromZero),
    usage: divide(shares.usage, Number),
    activity: shares.activity && reaches.map((_, at) => shares.activity?.[origins[at] ?? 0] ?? 0),
  });
}

/** As fractions, of which the last is exactly 1. */
function runningShares({ shares }: Owner): number[] {
  let total = 0;
  const running = shares?.map(([, share]) => {
    total += share;
    return total / WHOLE_SHARE;
  });
  return running ?? [1];
}

/** A credit is divided as the charge that it takes back was. */
function roundFromZero(value: number): number {
  return value < 0 ? 0 - Math.round(-value) : Math.round(value);
}
