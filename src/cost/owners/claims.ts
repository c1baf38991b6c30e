import { unique } from '../../model/collections.ts';
import type { Claim } from '../../model/owner-sources.ts';
import { type Dated, holdsOn, type Ownable, type Owner, ownerOfShares, ownerText } from '../../model/ownership.ts';
import { addDays, type Day } from '../../model/time.ts';

/** A topic, with the names that its cluster and environment go by. */
export interface PlacedTopic extends Ownable {
  clusterId: string;
  topic: string;
}

/** All that one source says of a topic, for any day. */
export type TopicClaims = (topic: PlacedTopic) => Claim[];

/** Gives the team that a name stands for. */
export type TeamNamer = (name: string) => string;

/** Sorts before every real day. */
const THE_BEGINNING = '';

/** The first that is in force wins. */
export function claimOn<C extends Dated>(claims: readonly C[], day: Day): C | undefined {
  for (const claim of claims) if (holdsOn(claim, day)) return claim;
  return undefined;
}

/** Cuts time wherever one of these starts or ends, so that the same ones hold all through each part. */
export function spansOf(dated: readonly Dated[]): (Dated & { day: Day })[] {
  const starts = unique(dated.flatMap(({ from, to }) => [from ?? [], to === undefined ? [] : dayAfter(to)].flat()));
  const days = [undefined, ...starts.sort()];
  return days.map((from, at) => {
    const next = days[at + 1];
    return { from, to: next && addDays(next, -1), day: from ?? THE_BEGINNING };
  });
}

/** 9999-12-31, which people write for "no end", has no next day. */
function dayAfter(day: Day): Day[] | Day {
  return day.startsWith('9999') ? [] : addDays(day, 1);
}

/** Works a claim out once for each span of days on which its inputs are the same. */
export function overTime(inputs: readonly Dated[], claimOf: (day: Day) => Claim | undefined): Claim[] {
  return spansOf(inputs).flatMap(({ from, to, day }) => {
    const claim = claimOf(day);
    return claim ? { ...claim, from, to } : [];
  });
}

/** The owner that all of these are, or undefined where they differ. */
export function agreedOwner(owners: Owner[]): Owner | undefined {
  return new Set(owners.map(ownerText)).size === 1 ? owners[0] : undefined;
}

export function renamed({ team, shares }: Owner, nameOf: TeamNamer): Owner {
  return (shares && ownerOfShares(shares.map(([name, share]) => [nameOf(name), share]))) ?? { team: nameOf(team) };
}
