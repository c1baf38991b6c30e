import { formatMoney, type Money } from '../model/money.ts';
import type { Remark, TopicChange } from '../model/topic-change.ts';
import type { CheckLimits } from '../settings/check.ts';
import { formatSpan } from '../text/format.ts';
import { unchecked, unsafe } from './check-evidence.ts';
import { type Difference, NO_USE_YET } from './check-price.ts';
import { limitOf } from './check-retention.ts';

export interface TeamBudget {
  budget: Money;
  /** For this month, without the changes. */
  forecast: Money | undefined;
}

/** A topic that is already past a limit may stay there, or come down part of the way. */
export function limitRemarks({ before, after }: TopicChange, owner: string | undefined, limits: CheckLimits): Remark[] {
  if (!after) return [];
  const { maxPartitions, maxRetentionMs, requireOwner } = limits;
  const isNew = before?.topic !== after.topic;
  const remarks: Remark[] = [];
  const hold = (what: string, most: number, shown: string, was: Amount, willBe: Amount): void => {
    if (!isNew && willBe === was && willBe !== null) return;
    if (typeof willBe !== 'number')
      remarks.push(unchecked(`Its ${what} is not stated, so the limit of ${shown} cannot be checked.`));
    else if (willBe > most && (isNew || willBe > (was ?? 0)))
      remarks.push(unsafe(`Its ${what} is over the limit of ${shown}.`));
  };
  if (maxPartitions !== undefined)
    hold('number of partitions', maxPartitions, String(maxPartitions), before?.partitions, after.partitions);
  if (maxRetentionMs !== undefined && after.configs['cleanup.policy'] !== 'compact') {
    const [was, willBe] = [before, after].map((shape): Amount => {
      const value = shape?.configs['retention.ms'];
      return typeof value === 'string' ? limitOf(value) : value;
    });
    hold('retention', maxRetentionMs, formatSpan(maxRetentionMs), was, willBe);
  }
  if (requireOwner && isNew && after.topic !== undefined && owner === undefined)
    remarks.push(unsafe('It belongs to no team. Add a rule for it under `teams`.'));
  return remarks;
}

type Amount = number | null | undefined;

/** `added` is what all the changes together add to the team's month. */
export function budgetRemarks(
  { priced, unpriced }: Difference,
  team: string,
  { budget, forecast }: TeamBudget,
  added: Money,
): Remark[] {
  if (priced <= 0 && unpriced.length === 0) return [];
  const limit = `the budget of ${team}, ${formatMoney(budget)}`;
  if (forecast === undefined) return [unchecked(`There is no forecast to hold against ${limit}.`)];
  if (forecast + added > budget && (added > 0 || unpriced.length > 0))
    return [unsafe(`A month would come to ${formatMoney(forecast + added)}, which is over ${limit}.`)];
  return unpriced.some((reason) => reason !== NO_USE_YET)
    ? [unchecked(`Its cost is not known, so it may pass ${limit}.`)]
    : [];
}
