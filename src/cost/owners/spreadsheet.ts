import { groupBy, sumOf, unique } from '../../model/collections.ts';
import { globMatcher } from '../../model/glob.ts';
import type { Claim, OwnerRow } from '../../model/owner-sources.ts';
import { fixedStartOf, formatShare, holdsOn, isWithin, ownerOfShares, WHOLE_SHARE } from '../../model/ownership.ts';
import { someOf } from '../../text/format.ts';
import { agreedOwner, overTime, type TeamNamer, type TopicClaims } from './claims.ts';

/** A row with the topic's own name wins over globs. Apart from that, the order of the rows decides nothing. */
export function spreadsheetClaims(file: string, rows: OwnerRow[], nameOf: TeamNamer): TopicClaims {
  const isGlob = ({ topic }: OwnerRow): boolean => fixedStartOf(topic) !== topic;
  const byName = groupBy(
    rows.filter((row) => !isGlob(row)),
    ({ topic }) => topic,
  );
  const globsOf = globIndex(rows.filter(isGlob));
  return (placed) =>
    [byName.get(placed.topic) ?? [], globsOf(placed.topic)].flatMap((matching) => {
      const here = matching.filter((row) => isWithin(row, placed));
      const heldOn = (day: string): OwnerRow[] => here.filter((row) => holdsOn(row, day));
      return here.length === 0 ? [] : overTime(here, (day) => claimOfRows(file, heldOn(day), nameOf));
    });
}

/** Globs are found by the text that they start with, so that a long sheet of them is not tried on every topic. */
function globIndex(rows: OwnerRow[]): (topic: string) => OwnerRow[] {
  const byStart = groupBy(
    rows.map((row) => ({ row, matches: globMatcher(row.topic) })),
    ({ row }) => fixedStartOf(row.topic),
  );
  const lengths = unique([...byStart.keys()].map(({ length }) => length));
  return (topic) =>
    lengths
      .flatMap((length) => (length <= topic.length && byStart.get(topic.slice(0, length))) || [])
      .flatMap(({ row, matches }) => (matches(topic) ? row : []));
}

function claimOfRows(file: string, rows: OwnerRow[], nameOf: TeamNamer): Claim | undefined {
  if (rows.length === 0) return undefined;
  const source = 'spreadsheet';
  const lines = rows.map(({ line }) => line).sort((a, b) => a - b);
  const where = `${rows.length === 1 ? 'Line' : 'Lines'} ${someOf(lines.map(String), 6)} of ${file}`;
  const parts = rows.map(({ team, share = WHOLE_SHARE }): [string, number] => [nameOf(team), share]);
  const areWhole = parts.every(([, share]) => share === WHOLE_SHARE);
  const owner = areWhole ? agreedOwner(parts.map(([team]) => ({ team }))) : ownerOfShares(parts);
  if (owner) return { owner, source, basis: `${where}.` };
  const problem = areWhole
    ? `it is given to ${someOf(unique(parts.map(([team]) => team)).sort())}`
    : `its shares add up to ${formatShare(sumOf(parts, ([, share]) => share))}`;
  return { owner, source, basis: `${where}: ${problem}.` };
}
