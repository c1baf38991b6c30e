import type { BillLine } from '../model/bill.ts';
import { compareText, sumOf } from '../model/collections.ts';
import type { Money } from '../model/money.ts';
import {
  type Ownable,
  type OwnershipRule,
  rulesFor,
  SHARED,
  type SharedCostPolicy,
  teamOn,
  UNOWNED,
} from '../model/ownership.ts';
import type { Allocation, Shares } from '../model/split.ts';
import type { Day } from '../model/time.ts';
import { apportion } from './apportion.ts';
import { NO_TEAM } from './unassigned.ts';

/** Answers who owns what. Each name is matched against the globs once, however many days are asked about. */
export class Owners {
  readonly #rules: readonly OwnershipRule[];
  readonly #displayNames: ReadonlyMap<string, string>;
  readonly #rulesOfThings = new Map<string, OwnershipRule[]>();
  /** By what the topics or principals of a list have in common, and then by name. */
  readonly #rulesOfNames = new Map<string, Map<string, OwnershipRule[]>>();

  /** `displayNames` are those of clusters and principals by id. A rule may use either. */
  constructor(rules: readonly OwnershipRule[], displayNames: ReadonlyMap<string, string>) {
    this.#rules = rules;
    this.#displayNames = displayNames;
  }

  ofTopic(clusterId: string, topic: string, day: Day): string | undefined {
    return this.of(clusterId, { topics: [topic] }, day);
  }

  of(clusterId: string, thing: Ownable, day: Day): string | undefined {
    if (this.#rules.length === 0) return undefined;
    const key = JSON.stringify([clusterId, thing]);
    const claiming = this.#rulesOfThings.get(key) ?? this.#claiming(clusterId, thing);
    this.#rulesOfThings.set(key, claiming);
    return teamOn(claiming, day);
  }

  /** Measured money that reached nobody is its cluster's owner's, and else shared. */
  ofShares({ kind, names, principal }: Shares, line: BillLine): string[] {
    const { clusterId, resourceId, resourceName, day } = line;
    if (kind === 'topic') return this.#ofEach('topics', names, {}, line);
    const billed = {
      [resourceId === clusterId ? 'clusters' : 'resources']: [resourceId, resourceName].filter(Boolean),
    };
    if (kind === 'principal') return this.#ofEach('principals', names, billed, line);
    const owner = this.of(clusterId, { ...billed, principals: principal === undefined ? [] : [principal] }, day);
    return [owner ?? (kind === 'resource' ? UNOWNED : SHARED)];
  }

  #ofEach(claim: keyof Ownable, names: readonly string[], inCommon: Ownable, { clusterId, day }: BillLine): string[] {
    const key = JSON.stringify([clusterId, claim, inCommon]);
    const known = this.#rulesOfNames.get(key) ?? new Map<string, OwnershipRule[]>();
    this.#rulesOfNames.set(key, known);
    return names.map((name) => {
      let claiming = known.get(name);
      if (!claiming) {
        claiming = this.#claiming(clusterId, { ...inCommon, [claim]: [name] });
        known.set(name, claiming);
      }
      return teamOn(claiming, day) ?? UNOWNED;
    });
  }

  #claiming(clusterId: string, thing: Ownable): OwnershipRule[] {
    return rulesFor(this.#rules, {
      ...thing,
      clusters: this.#namesOf([clusterId, ...(thing.clusters ?? [])]),
      principals: this.#namesOf(thing.principals),
    });
  }

  #namesOf(ids: string[] = []): string[] {
    return ids.filter((id) => id !== '').flatMap((id) => [id, this.#displayNames.get(id) ?? id]);
  }
}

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
