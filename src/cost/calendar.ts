import { daysOf, spanOf } from '../model/blocks.ts';
import type { DayStatus, Period } from '../model/cost.ts';
import { UsageError } from '../model/errors.ts';
import type { Ledger, SplitIndex } from '../model/ledger.ts';
import { addDays, DAY_MS, type Day, isDay, startOfDay } from '../model/time.ts';

const USUAL_DAYS = 30;
const LONGEST_DAYS = 3660;

/** Which days are billed, for some clusters or all. */
export class BillCalendar {
  /** The first and last billed day. */
  readonly span: Period | undefined;
  readonly #charged: Set<Day>;
  readonly #priced: Set<Day>;
  readonly #lastCharged: Day | undefined;
  readonly #states: Ledger['billDays'];

  constructor({ blocks }: SplitIndex, ledger: Ledger, clusterIds?: string[]) {
    const selfManaged = new Set(ledger.clusters.filter(({ priced }) => priced).map(({ id }) => id));
    const isAsked = (own: boolean): boolean => clusterIds?.some((id) => selfManaged.has(id) === own) ?? true;
    this.#charged = new Set(isAsked(false) ? blocks.flatMap((block) => block.chargedDays) : []);
    this.#priced = new Set(isAsked(true) ? blocks.flatMap((block) => block.rateCardDays) : []);
    this.#lastCharged = spanOf(this.#charged)?.to;
    this.#states = ledger.billDays;
    this.span = spanOf([...this.#charged, ...this.#priced]);
  }

  statusOf(day: Day): DayStatus {
    if (this.#charged.has(day)) return this.#states[day] === 'provisional' ? 'provisional' : 'billed';
    if (!this.#priced.has(day)) return 'not_billed';
    // Only a rate card has the day. It is whole unless Confluent's part of it is late, or was never asked for.
    if (this.#lastCharged === undefined) return 'billed';
    return day > this.#lastCharged || this.#states[day] === undefined ? 'provisional' : 'billed';
  }

  daysWith(status: DayStatus, period: Period): Day[] {
    return daysOf(period).filter((day) => this.statusOf(day) === status);
  }

  billedDaysIn(period: Period): number {
    return daysOf(period).length - this.daysWith('not_billed', period).length;
  }

  /** A missing end is the last billed day. A missing start is 30 days before the end, or else where the bill starts. */
  periodOf(asked: Partial<Period>, today: Day): Period {
    const wrong = [asked.from, asked.to].find((day) => day !== undefined && !isDay(day));
    if (wrong !== undefined) throw new UsageError(`"${wrong}" is not a day.`, 'Write it as YYYY-MM-DD.');
    const last = this.span?.to ?? today;
    const to = asked.to ?? (asked.from !== undefined && asked.from > last ? asked.from : last);
    const usual = addDays(to, 1 - USUAL_DAYS);
    const first = this.span?.from ?? usual;
    const from = asked.from ?? (usual < first && first <= to ? first : usual);
    if (from > to) throw new UsageError(`The period starts on ${from}, after its end on ${to}.`, 'Swap the two dates.');
    if (startOfDay(to) - startOfDay(from) >= LONGEST_DAYS * DAY_MS) {
      throw new UsageError(`The period from ${from} to ${to} is longer than ten years.`, 'Choose a shorter one.');
    }
    return { from, to };
  }
}
