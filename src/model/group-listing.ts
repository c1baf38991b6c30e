import { compareText } from './collections.ts';
import type { GroupListing } from './snapshot.ts';

/** Adds to a partial listing the groups that only another API could read. It is then whole if that API's is. */
export function withGroupsOf(listing: GroupListing, other: GroupListing | undefined): GroupListing {
  const byId = new Map(listing.groups.map((group) => [group.id, group]));
  for (const group of other?.groups ?? []) {
    const own = byId.get(group.id);
    if (!own || (!own.positions.measured && group.positions.measured)) byId.set(group.id, group);
  }
  const whole = other?.whole.measured ? other.whole : listing.whole;
  return { ...listing, whole, groups: [...byId.values()].sort((a, b) => compareText(a.id, b.id)) };
}
