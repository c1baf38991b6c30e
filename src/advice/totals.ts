import type { Advice, SavingTotals } from '../model/advice.ts';
import { type BillLine, kafkaCharge, MONTHLY_TOTAL } from '../model/bill.ts';
import { groupBy, sumOf, unique } from '../model/collections.ts';
import { candidateTotals } from '../model/finding.ts';
import { type Money, roundMoney } from '../model/money.ts';
import { DAYS_PER_MONTH } from '../model/time.ts';
import type { Estate } from './snapshot.ts';

/** Each account at the mean of its own days, since one bill can be later than another. */
export function monthlyRate(lines: BillLine[]): Money {
  const accounts = groupBy(lines, ({ provider, account }) => `${provider}/${account}`).values();
  const daily = sumOf(accounts, (own) => sumOf(own, ({ amount }) => amount) / unique(own.map(({ day }) => day)).length);
  return roundMoney(daily * DAYS_PER_MONTH);
}

export function savingTotals({ findings, bill }: Pick<Estate, 'findings' | 'bill'>, advice: Advice[]): SavingTotals {
  const { unused, quiet } = candidateTotals(findings);
  const monthlyOf = (some: Advice[]): Money => sumOf(some, ({ monthlySaving }) => monthlySaving ?? 0);
  const [unusedMonthly, quietMonthly, adviceMonthly] = [unused.saving ?? 0, quiet.saving ?? 0, monthlyOf(advice)];
  const fixed = new Set(
    bill.filter((line) => line.product === MONTHLY_TOTAL && kafkaCharge(line)).map(({ clusterId }) => clusterId),
  );
  return {
    unusedMonthly,
    quietMonthly,
    adviceMonthly,
    monthly: unusedMonthly + quietMonthly + adviceMonthly,
    oneOff: sumOf(advice, ({ oneOffSaving }) => oneOffSaving ?? 0),
    estimatedMonthly: monthlyOf(advice.filter(({ estimated }) => estimated)),
    unpriced: advice.filter(({ monthlySaving }) => monthlySaving === undefined).length,
    fixedStorageBytes: sumOf(advice, ({ clusterId, frees }) => (fixed.has(clusterId) ? (frees?.storedBytes ?? 0) : 0)),
    billMonthly: bill.length === 0 ? undefined : monthlyRate(bill.filter(({ charge }) => charge !== 'credit')),
  };
}
