import { type AnomalyEvidence, type ClusterSum, findAnomalies } from '../../src/cost/anomalies.ts';
import type { DayState } from '../../src/cost/daily-series.ts';
import { project } from '../../src/cost/forecast.ts';
import { monthOf, monthPeriod } from '../../src/model/blocks.ts';
import { sumOf } from '../../src/model/collections.ts';
import type { ReceiverLine } from '../../src/model/outlook.ts';
import { addDays, daysBetween, startOfDay } from '../../src/model/time.ts';

const DOLLAR = 10_000;
const [HISTORY, JUDGED] = [63, 30];
const TOPICS_A_CLUSTER = 250;
const LINES = ['WRITE', 'READ', 'STORAGE', 'CAPACITY'];

function dice(seed: number) {
  let state = Math.imul(seed, 0x9e3779b1) >>> 0;
  const next = () => {
    state = (state + 0x6d2b79f5) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 15), state | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low: number, high: number) => low + (high - low) * next();
  const normal = () => Math.sqrt(-2 * Math.log(1 - next())) * Math.cos(2 * Math.PI * next());
  return {
    between,
    normal,
    chance: (share: number) => next() < share,
    whole: (low: number, high: number) => Math.floor(between(low, high + 1)),
  };
}
type Dice = ReturnType<typeof dice>;

const weekdayOf = (day: string) => new Date(startOfDay(day)).getUTCDay();
const isWeekend = (day: string) => weekdayOf(day) % 6 === 0;

/** A monthly job's day: a date, the month's last day, or the first working day from a date on. */
function monthlyDays(roll: Dice): (day: string) => boolean {
  const [style, date] = [roll.whole(0, 2), String(roll.whole(1, 25)).padStart(2, '0')];
  return (day) => {
    if (style === 0) return day === monthPeriod(monthOf(day)).to;
    let due = `${monthOf(day)}-${date}`;
    while (style === 2 && isWeekend(due)) due = addDays(due, 1);
    return day === due;
  };
}

/** One topic's traffic by day, in dollars of write cost. */
function trafficOf(roll: Dice, days: string[], mostNoise: number) {
  const size = Math.exp(roll.normal() * 1.6);
  const weekend = roll.chance(0.3) ? 1 : roll.between(0.3, 0.9);
  const growth = roll.between(-0.03, 0.12) / 30;
  const noise = roll.between(0.03, mostNoise);
  const monthly = roll.chance(0.04) ? monthlyDays(roll) : undefined;
  const weekly = roll.chance(0.03) ? roll.whole(0, 6) : undefined;
  const burst = roll.between(3, 12);
  const born = roll.chance(0.08) ? roll.whole(1, days.length - 1) : -99;
  const deleted = roll.chance(0.06) ? roll.whole(HISTORY - 10, days.length - 1) : days.length;
  const traffic = days.map((day, at) => {
    if (at < born || at >= deleted) return 0;
    const job = monthly?.(day) || weekdayOf(day) === weekly ? burst : 1;
    const rampUp = Math.min(1, (at - born + 1) / 5);
    return size * (isWeekend(day) ? weekend : 1) * job * rampUp * Math.exp(growth * at + noise * roll.normal());
  });
  return { traffic, born, deleted, reads: roll.between(0.5, 3), keeps: roll.between(0.1, 0.8) };
}

export interface BillOptions {
  topics: number;
  /** The share of topics that get a step or a spike. */
  planted: number;
  /** A topic's daily noise is drawn from 3% up to this. */
  mostNoise?: number;
}

interface Planted {
  name: string;
  shape: 'step' | 'spike';
  from: string;
  to: string;
  /** Its cost over what it would have been, on its dearest visible day. Zero if no such day cost over $20. */
  times: number;
}

/** Three months of an untidy bill. What was planted is known from the same bill without it. */
export function seededBill(seed: number, { topics, planted: share, mostNoise = 0.15 }: BillOptions) {
  const roll = dice(seed);
  const first = addDays('2026-01-01', roll.whole(0, 364));
  const days = daysBetween(first, addDays(first, HISTORY + JUDGED - 1));
  const states = days.map((_, at): DayState => {
    if (at >= days.length - 2) return 'partial';
    return roll.chance(0.02) ? 'unknown' : 'whole';
  });
  const arrived = states.map((state) => ({ whole: 1, partial: roll.between(0.3, 1), unknown: 0 })[state]);
  const [sums, lines, planted]: [ClusterSum[], ReceiverLine[], Planted[]] = [[], [], []];

  for (let cluster = 0; cluster * TOPICS_A_CLUSTER < topics; cluster++) {
    const clusterId = `c${cluster}`;
    const down = days.map(() => roll.chance(0.02));
    const all = Array.from({ length: TOPICS_A_CLUSTER }, (_, at) => {
      const topic = trafficOf(roll, days, mostNoise);
      const shape = roll.chance(0.5) ? ('step' as const) : ('spike' as const);
      const start = roll.whole(HISTORY, days.length - 1);
      const end = shape === 'step' ? days.length - 1 : Math.min(days.length - 1, start + roll.whole(0, 2));
      const times = 2 * 2.5 ** roll.between(0, 1);
      const isPlanted = roll.chance(share) && start >= topic.born + 21 && start < topic.deleted;
      const factors = days.map((_, day) => (isPlanted && start <= day && day <= end ? times : 1));
      return { ...topic, name: `${clusterId}.t${at}`, shape, start, end, isPlanted, factors };
    });
    // Capacity is fixed. On half of the clusters one topic bears most of it until it stops, and it falls on the others.
    const size = sumOf(all, ({ traffic, reads }) => traffic[0] * (1 + reads));
    const capacity = size * roll.between(0.3, 2);
    const giantUntil = cluster % 2 === 0 ? roll.whole(HISTORY - 5, days.length - 3) : 0;
    const giant = days.map((_, day) => (day < giantUntil ? 2 * size : 0));
    const bytes = days.map(
      (_, day) => giant[day] + sumOf(all, ({ traffic, reads, factors }) => traffic[day] * factors[day] * (1 + reads)),
    );
    const totals = LINES.map(() => days.map(() => 0));

    for (const { name, traffic, reads, keeps, factors, isPlanted, shape, start, end } of all) {
      const usageOn = (day: number, factor: number) =>
        [1, reads, keeps, 1 + reads].map((weight) => weight * traffic[day] * factor);
      const costOn = (day: number, factor: number) => {
        const others = bytes[day] - usageOn(day, factors[day])[3];
        const dollars = usageOn(day, factor).map((used, line) =>
          line < 3 ? used : (capacity * used) / (others + used),
        );
        return dollars.map((amount) => Math.round(amount * arrived[day] * DOLLAR));
      };
      const costs = days.map((_, day) => costOn(day, factors[day]));
      const usages = days.map((_, day) => usageOn(day, factors[day]));
      const isSeen = (day: number) => !down[day] && states[day] !== 'unknown';
      for (const [line, lineType] of LINES.entries()) {
        for (const day of days.keys()) totals[line][day] += costs[day][line];
        const amounts = costs.map((cost, day) => (isSeen(day) ? cost[line] : 0));
        const usage = usages.map((used, day) => (isSeen(day) ? used[line] : 0));
        lines.push({ kind: 'topic', clusterId, name, lineType, amounts, usage });
      }
      if (!isPlanted) continue;
      const rises = [...days.keys()]
        .filter((day) => day >= start && day <= end && isSeen(day) && states[day] === 'whole')
        .filter((day) => sumOf(costs[day], Number) > 20 * DOLLAR)
        .map((day) => sumOf(costs[day], Number) / sumOf(costOn(day, 1), Number));
      planted.push({ name, shape, from: days[start], to: days[end], times: Math.max(0, ...rises) });
    }
    for (const [line, lineType] of LINES.entries()) {
      for (const [at, day] of days.entries()) {
        if (states[at] === 'unknown') continue;
        const amount = line < 3 ? totals[line][at] : Math.round(capacity * arrived[at] * DOLLAR);
        const how = down[at]
          ? ({ kind: 'pending', method: 'PENDING' } as const)
          : ({ kind: 'topic', method: 'bytes_ratio' } as const);
        sums.push({ day, clusterId, lineType, amount, ...how });
      }
    }
  }
  const billStateOf = (_: string, day: string) => states[days.indexOf(day)];
  const evidence: AnomalyEvidence = { days, billStateOf, sums, holed: [], lines };
  return { evidence, period: { from: days[HISTORY], to: days[days.length - 1] }, planted };
}

/** Each seed is one month. A false alarm is an anomaly where nothing was planted, and so is a second one for the same event. */
export function scoreAnomalies(seeds: number[], options: BillOptions) {
  const events: (Planted & { found: boolean })[] = [];
  const falseAlarms: string[] = [];
  for (const seed of seeds) {
    const { evidence, period, planted } = seededBill(seed, options);
    const { found } = findAnomalies(evidence, period);
    const matches = planted.map(({ name, from, to }) =>
      found.find((one) => one.name === name && one.from <= to && one.to >= from),
    );
    events.push(...planted.map((one, at) => ({ ...one, found: matches[at] !== undefined })));
    falseAlarms.push(
      ...found.filter((one) => !matches.includes(one)).map((one) => `${seed} ${one.name} ${one.from} ${one.days}`),
    );
  }
  const doubled = events.filter(({ times }) => times >= 2);
  const shareFound = (some: typeof events) => some.filter(({ found }) => found).length / some.length;
  return {
    doubled,
    shareFound,
    falseAlarms,
    falseAlarmsAMonth: (falseAlarms.length / seeds.length / options.topics) * 1000,
  };
}

/** Forecasts a month from a random day of it, with `historyDays` of bill before that day, and compares with the truth. */
export function forecastTrial(seed: number, historyDays: number) {
  const roll = dice(seed);
  const today = addDays('2026-04-01', roll.whole(0, 364));
  const month = monthPeriod(monthOf(today));
  const days = daysBetween(addDays(today, -70), month.to);
  const now = days.indexOf(today);
  const [size, fixed, weekend] = [Math.exp(roll.between(3, 9)), roll.between(0, 0.7), roll.between(0.4, 1)];
  const [growth, noise, drift] = [roll.between(-0.03, 0.12) / 30, roll.between(0.02, 0.15), roll.between(0, 0.01)];
  const monthly = roll.chance(0.3) ? monthlyDays(roll) : undefined;
  let level = 1;
  const truth = days.map((day) => {
    level *= Math.exp(growth + drift * roll.normal() + (roll.chance(1 / 90) ? 0.15 * roll.normal() : 0));
    const burst = (monthly?.(day) ? 2 : 0) + (roll.chance(1 / 60) ? roll.between(0.3, 1.5) : 0);
    const used = level * ((isWeekend(day) ? weekend : 1) * Math.exp(noise * roll.normal()) + burst);
    return Math.round(size * (fixed + (1 - fixed) * used) * DOLLAR);
  });
  const states = days.map((_, at): DayState => {
    if (at >= now || at < now - historyDays || roll.chance(0.02)) return 'unknown';
    return at >= now - 3 ? 'partial' : 'whole';
  });
  const amounts = truth.map((amount, at) =>
    Math.round(amount * { whole: 1, partial: roll.between(0.3, 1), unknown: 0 }[states[at]]),
  );
  const actual = sumOf(truth.slice(days.indexOf(month.from)), Number);
  return { actual, forecast: project({ days, states, amounts }, month, now) };
}

export function scoreForecasts(seeds: number[], historyDays: number) {
  const trials = seeds
    .map((seed) => forecastTrial(seed, historyDays))
    .flatMap(({ actual, forecast }) => (forecast ? { actual, ...forecast } : []));
  const middle = (of: (trial: (typeof trials)[number]) => number) =>
    trials.map(of).sort((a, b) => a - b)[trials.length >> 1];
  return {
    made: trials.length / seeds.length,
    inRange: trials.filter(({ actual, low, high }) => low <= actual && actual <= high).length / trials.length,
    error: middle(({ actual, expected }) => Math.abs(expected / actual - 1)),
    halfWidth: middle(({ actual, low, high }) => (high - low) / 2 / actual),
  };
}

export function seedsFrom(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, at) => first + at);
}
