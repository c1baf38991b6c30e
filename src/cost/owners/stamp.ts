import { createHash } from 'node:crypto';
import type { OwnerRecords, OwnerTerms } from '../../model/owner-sources.ts';
import type { Day } from '../../model/time.ts';

function digestOf(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64url');
}

export function namesEnvironments({ rules, sources }: OwnerTerms): boolean {
  return [...rules, ...(sources?.spreadsheet?.rows ?? [])].some(({ environments }) => environments);
}

/**
 * Gives what, beside the rules, decides the owners up to a day. A change that a service reports today leaves the
 * stamps of earlier days alone, so their split is not made again.
 */
export function ownerStamps(
  terms: OwnerTerms,
  { places, histories }: OwnerRecords,
  displayNames: ReadonlyMap<string, string>,
): (lastDay: Day) => string[] {
  const { sources } = terms;
  const rows = sources?.spreadsheet?.rows.map(({ line, ...row }) => row);
  const standing = [sources && { ...sources, spreadsheet: rows }, namesEnvironments(terms) && places].filter(Boolean);
  const changes = histories.flatMap(({ source, clusterId, changes }) =>
    changes.map(({ from = '', topics }) => {
      const names = source === 'writers' && topics.map(([, ids]) => ids.map((id) => displayNames.get(id)));
      return { from, digest: digestOf([source, clusterId, from, topics, names]) };
    }),
  );
  const always = standing.map(digestOf);
  return (lastDay) => [...always, ...changes.filter(({ from }) => from <= lastDay).map(({ digest }) => digest)];
}
