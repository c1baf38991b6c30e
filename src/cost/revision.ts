import { type BillAccount, type BillLine, isOfAccount, type ResourceUse } from '../model/bill.ts';
import { compareText, groupBy } from '../model/collections.ts';
import type { Day } from '../model/time.ts';
import { compareAccounts } from './ledger.ts';

/**
 * The stored lines, with each day of one account that was read again replaced whole. A reply that has nothing at
 * all for a day replaces nothing: bills are revised, and never withdrawn.
 */
export function reviseBill(
  stored: BillLine[],
  account: BillAccount,
  read: BillLine[],
  useOf?: (line: BillLine) => ResourceUse | undefined,
): BillLine[] {
  const readDays = new Set<Day>(read.map(({ day }) => day));
  const keyOf = ({ day, resourceId }: BillLine): string => `${day} ${resourceId}`;
  const isReplaced = (line: BillLine): boolean => readDays.has(line.day) && isOfAccount(line, account);
  const earlier = groupBy(stored.filter(isReplaced), keyOf);
  const revised = read.map((line) => ({ ...line, ...keptUse(earlier.get(keyOf(line))?.[0], useOf?.(line)) }));
  return [...stored.filter((line) => !isReplaced(line)), ...revised].sort(
    (a, b) => compareText(a.day, b.day) || compareAccounts(a, b),
  );
}

/** A day keeps the owner that it was first stored with, so that a new owner or a deletion does not rewrite the past. */
function keptUse(stored: ResourceUse | undefined, current: ResourceUse | undefined): ResourceUse | undefined {
  if (!stored?.users) return current;
  const principals = new Map(current?.users?.map(({ name, principal }) => [name, principal]));
  const users = stored.users.map((user) => ({ ...user, principal: user.principal ?? principals.get(user.name) }));
  return { clusterId: stored.clusterId, users };
}
