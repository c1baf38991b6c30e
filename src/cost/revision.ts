import { type BillAccount, type BillLine, isOfAccount, type ResourceUse } from '../model/bill.ts';
import { monthOf, spanOf } from '../model/blocks.ts';
import { compareText, groupBy } from '../model/collections.ts';
import type { Day } from '../model/time.ts';
import { compareAccounts } from './ledger.ts';

/**
 * The days that a reply speaks for: those that have a line, and those that it shows to have none, since it has lines
 * of the same month and of a later day. Silence about a whole month, or about the last days, may be an outage or a delay.
 */
export function answeredDays(asked: Day[], lines: Pick<BillLine, 'day'>[]): Set<Day> {
  const billed = new Set(lines.map(({ day }) => day));
  const [months, last] = [new Set([...billed].map(monthOf)), spanOf(billed)?.to ?? ''];
  return new Set([...billed, ...asked.filter((day) => day < last && months.has(monthOf(day)))]);
}

/** The stored lines, with these days of one account replaced whole by what was read. */
export function reviseBill(
  stored: BillLine[],
  account: BillAccount,
  days: ReadonlySet<Day>,
  read: BillLine[],
  useOf?: (line: BillLine) => ResourceUse | undefined,
): BillLine[] {
  const keyOf = ({ day, resourceId }: BillLine): string => `${day} ${resourceId}`;
  const isReplaced = (line: BillLine): boolean => days.has(line.day) && isOfAccount(line, account);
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
