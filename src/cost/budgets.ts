import { contains, monthOf } from '../model/blocks.ts';
import { compareText, sumOf } from '../model/collections.ts';
import type { Period } from '../model/cost.ts';
import { type Money, roundMoney } from '../model/money.ts';
import {
  BUDGET_STATUSES,
  type BudgetStatus,
  type BurnDown,
  type Commitment,
  type MonthOutlook,
  type Spending,
} from '../model/outlook.ts';
import { addDays, DAY_MS, type Day, startOfDay } from '../model/time.ts';
import { type DayState, median, WEEK } from './daily-series.ts';
import { billedOn, type DailyCost, type Projection, project } from './forecast.ts';

/** A day's charges take up to 72 hours from its end, so until then it is awaited and not missing. */
const AWAITED_DAYS = 4;
/** A team's day is incomplete when this much more of the bill than usual could not be split. */
const MOST_UNSPLIT = 0.01;
/** With more of a commitment's past days missing, its end is not forecast. */
const MOST_MISSING = 0.1;
/** A team's share of the bill has jumped when it is this far outside its range of the two weeks before. */
const LEAST_JUMP = 0.1;

function spendingIn(cost: DailyCost, period: Period, today: Day): Spending & { daily: Projection['daily'] } {
  const { days, states } = cost;
  const asked = [...days.keys()].filter((at) => contains(period, days[at] ?? ''));
  const spent = sumOf(asked, (at) => billedOn(cost, at));
  const projection = project(cost, period, (startOfDay(today) - startOfDay(days[0] ?? today)) / DAY_MS);
  return {
    spent: spent === 0 && asked.every((at) => states[at] === 'unknown') ? undefined : spent,
    forecast: projection && { low: projection.low, expected: projection.expected, high: projection.high },
    missingDays: missingDaysIn(cost, period, today),
    daily: projection?.daily ?? [],
  };
}

function missingDaysIn({ days, states }: DailyCost, period: Period, today: Day): number {
  const dueBefore = addDays(today, -AWAITED_DAYS);
  return days.filter((day, at) => states[at] !== 'whole' && contains(period, day) && day < dueBefore).length;
}

export interface MonthToJudge {
  month: Period;
  today: Day;
  /** The whole bill. */
  bill: DailyCost;
  /** By day: pending and unmeasured money, which no team has been given. */
  unsplit: readonly Money[];
  /** The end of the last closed month before it. Days up to there keep the teams of the rules that they were closed under. */
  closedUntil?: Day;
}

export function totalOutlook({ month, today, bill }: MonthToJudge, budget: Money | undefined): MonthOutlook {
  const { daily, ...spending } = spendingIn(bill, month, today);
  const status = statusOf(spending, budget, 0, isComplete(bill, month));
  return { team: undefined, budget, ...spending, unsplit: 0, status };
}

/** `own` runs parallel to the bill's days. It is undefined for a team that the bill has never known, which is not one that spent nothing. */
export function teamOutlook(
  judged: MonthToJudge,
  team: string,
  own: Pick<DailyCost, 'amounts' | 'adjustments'> | undefined,
  budget: Money | undefined,
): MonthOutlook {
  const { month, today, bill, unsplit } = judged;
  const { days } = bill;
  const missingDays = missingDaysIn(bill, month, today);
  if (!own) return { team, budget, spent: undefined, forecast: undefined, missingDays, unsplit: 0, status: 'unknown' };
  const usuallyUnsplit = median(unsplit.filter((_, at) => bill.states[at] === 'whole'));
  const states = bill.states.map((state, at): DayState => {
    const isShort = (unsplit[at] ?? 0) - usuallyUnsplit > MOST_UNSPLIT * Math.abs(bill.amounts[at] ?? 0);
    return state === 'whole' && isShort ? 'partial' : state;
  });
  const { spent, forecast } = spendingIn(
    { days, states, ...own, amounts: asOwnedNow(own.amounts, states, judged) },
    month,
    today,
  );
  const spending = { spent, forecast, missingDays };
  const inMonth = [...days.keys()].filter((at) => contains(month, days[at] ?? ''));
  const soFar = sumOf(inMonth, (at) => unsplit[at] ?? 0);
  const toCome = usuallyUnsplit * inMonth.filter((at) => states[at] === 'unknown').length;
  const status = statusOf(spending, budget, Math.max(0, soFar + toCome), isComplete(bill, month) && soFar === 0);
  return { team, budget, ...spending, unsplit: soFar, status };
}

/**
 * Where a team's share of the bill jumps at the end of the closed months, as after a new name or a handover, their
 * days would forecast what it no longer owns. They count with the share that it has had since.
 */
function asOwnedNow(
  own: readonly Money[],
  states: DayState[],
  { bill, unsplit, closedUntil = '' }: MonthToJudge,
): readonly Money[] {
  const isClosed = (at: number): boolean => (bill.days[at] ?? '') <= closedUntil;
  const splitOn = (at: number): Money => (bill.amounts[at] ?? 0) - (unsplit[at] ?? 0);
  const sharesOn = (closed: boolean, state: DayState): number[] =>
    own.flatMap((amount, at) =>
      isClosed(at) === closed && states[at] === state && splitOn(at) > 0 ? amount / splitOn(at) : [],
    );
  const [before, whole] = [sharesOn(true, 'whole').slice(-2 * WEEK), sharesOn(false, 'whole')];
  const since = (whole.length > 0 ? whole : sharesOn(false, 'partial')).slice(0, WEEK);
  if (before.length === 0 || since.length === 0) return own;
  const share = median(since);
  const isUsual = share >= Math.min(...before) * (1 - LEAST_JUMP) && share <= Math.max(...before) * (1 + LEAST_JUMP);
  return isUsual ? own : own.map((amount, at) => (isClosed(at) ? roundMoney(share * splitOn(at)) : amount));
}

function isComplete({ days, states }: DailyCost, period: Period): boolean {
  return days.every((day, at) => states[at] === 'whole' || !contains(period, day));
}

/** Bad news needs only what is known. Good news needs every day, and room for all the money that has no team yet. */
function statusOf(
  { spent = 0, forecast, missingDays }: Spending,
  budget: Money | undefined,
  unsplit: Money,
  complete: boolean,
): BudgetStatus | undefined {
  if (budget === undefined) return undefined;
  if (spent > budget) return 'over';
  if (complete) return 'under';
  if (!forecast) return 'unknown';
  if (forecast.expected > budget) return 'likely_over';
  if (forecast.high > budget) return 'at_risk';
  return missingDays > 0 || forecast.high + unsplit > budget ? 'unknown' : 'on_track';
}

export function gravestFirst(a: MonthOutlook, b: MonthOutlook): number {
  const rank = ({ status }: MonthOutlook): number => (status ? BUDGET_STATUSES.indexOf(status) : Number.MAX_VALUE);
  return rank(a) - rank(b) || (b.spent ?? 0) - (a.spent ?? 0) || compareText(a.team ?? '', b.team ?? '');
}

/** `cost` is what counts towards the commitment. */
export function burnDown({ amount, term }: Commitment, cost: DailyCost, today: Day): BurnDown {
  const { daily, ...spending } = spendingIn(cost, term, today);
  const first = cost.days.indexOf(term.from);
  const days = cost.days.filter((day) => contains(term, day));
  const isBilled = (at: number): boolean => cost.states[first + at] !== 'unknown' || billedOn(cost, first + at) !== 0;
  const leftAfter = (amounts: readonly Money[]): { day: Day; left: Money }[] => {
    let left = amount;
    return days.map((day, at) => {
      left -= amounts[at] ?? 0;
      return { day, left };
    });
  };
  const billed = leftAfter(days.map((_, at) => billedOn(cost, first + at))).filter((_, at) => isBilled(at));
  const isThin = spending.missingDays > MOST_MISSING * days.filter((day) => day < today).length;
  const forecast = isThin ? undefined : spending.forecast;
  const left = billed.at(-1)?.left ?? (spending.missingDays === 0 ? amount : undefined);
  const known = {
    ...spending,
    forecast,
    amount,
    term,
    left: left && Math.max(0, left),
    history: billed
      .filter(({ day }, at) => monthOf(day) !== monthOf(billed[at + 1]?.day ?? ''))
      .map((point) => ({ ...point, left: Math.max(0, point.left) })),
    runsOutOn: undefined,
    shortfall: undefined,
  };
  const emptyOn = (points: typeof billed): Day | undefined => points.find((point) => point.left <= 0)?.day;
  if (left !== undefined && left <= 0) return { ...known, outcome: 'used_up', runsOutOn: emptyOn(billed) };
  if (!forecast) return { ...known, outcome: 'unknown' };
  if (forecast.expected < amount) return { ...known, outcome: 'shortfall', shortfall: amount - forecast.expected };
  return { ...known, outcome: 'runs_out', runsOutOn: emptyOn(leftAfter(daily)) };
}
