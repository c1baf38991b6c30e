import type { BillLine } from '../model/bill.ts';
import { compareText, sumOf } from '../model/collections.ts';
import type { Money } from '../model/money.ts';
import { type SharedCostPolicy, UNOWNED } from '../model/ownership.ts';
import type { Allocation } from '../model/split.ts';
import { apportion } from './apportion.ts';
import { NO_TEAM } from './unassigned.ts';

const EVERY_CLUSTER = '';

/** Notes each team's own cost by day and cluster, and then spreads shared cost by it. */
export class SharedCost {
  readonly #policy: SharedCostPolicy;
  readonly #ownCost = new Map<string, Map<string, Money>>();

  constructor(policy: SharedCostPolicy) {
    this.#policy = policy;
  }

  noteOwnCost({ teams, amounts }: Allocation, { day, clusterId }: BillLine): void {
    if (this.#policy === 'separate') return;
    for (const scope of new Set([clusterId, EVERY_CLUSTER])) {
      const byTeam = this.#ownCost.get(`${day} ${scope}`) ?? new Map<string, Money>();
      this.#ownCost.set(`${day} ${scope}`, byTeam);
      for (const [at, team] of teams.entries()) byTeam.set(team, (byTeam.get(team) ?? 0) + (amounts[at] ?? 0));
    }
  }

  /** Over the teams of the line's cluster, or else those of all clusters. */
  spread(shared: Allocation, line: BillLine): Allocation[] {
    const [bearers] = [line.clusterId, EVERY_CLUSTER]
      .map((scope) => this.#bearersOf(`${line.day} ${scope}`))
      .filter((found) => found.length > 0);
    if (!bearers) return [shared];
    const teams = bearers.map(([team]) => team);
    const weights = Float64Array.from(bearers, ([, weight]) => weight);
    return shared.names.map((name, at) => ({
      ...shared,
      teams,
      names: teams.map(() => name),
      amounts: apportion(shared.amounts[at] ?? 0, weights),
      usage: apportion(Math.round(shared.usage[at] ?? 0), weights),
      activity: shared.activity && weights.map(() => shared.activity?.[at] ?? 0),
    }));
  }

  /**
   * What is unowned bears its proportion, so that no team pays for it. It is not a head to count.
   * Unmeasured money bears its proportion under either policy, or the few teams that were measured would pay for all.
   */
  #bearersOf(scope: string): [team: string, weight: number][] {
    const all = [...(this.#ownCost.get(scope) ?? [])]
      .filter(([, own]) => own > 0)
      .sort(([a], [b]) => compareText(a, b));
    if (this.#policy !== 'even') return all;
    const unmeasured = all.filter(([team]) => team === NO_TEAM);
    const heads = all.filter(([team]) => team !== NO_TEAM && team !== UNOWNED);
    if (heads.length === 0) return all.length === unmeasured.length ? unmeasured : [];
    const each = Math.ceil(sumOf(all, ([team, own]) => (team === NO_TEAM ? 0 : own)) / heads.length);
    return [...unmeasured, ...heads.map(([team]): [string, number] => [team, each])];
  }
}
