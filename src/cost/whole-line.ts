import type { BillLine, ResourceUser } from '../model/bill.ts';
import { compareText, groupBy, sumOf } from '../model/collections.ts';
import { type Method, PENDING, type Reason, UNATTRIBUTED } from '../model/cost.ts';
import type { CostPolicy } from '../model/cost-policy.ts';
import type { Money } from '../model/money.ts';
import type { Shares } from '../model/split.ts';
import { apportion, wholeWeight } from './apportion.ts';
import type { DayEvidence } from './cluster-day.ts';

/** CFU-minutes are fractional, and weights are whole. */
const WEIGHT_SCALE = 1e6;

export function unattributed(amount: Money, reason: Reason, usage = 0, method: Method = 'unattributed'): Shares {
  const [amounts, weights] = [Float64Array.of(amount), Float64Array.of(usage)];
  return { kind: 'unattributed', method, reason, names: [UNATTRIBUTED], amounts, usage: weights };
}

/** The one row of a line whose metrics source was down, or undefined where it was not. */
export function duringOutage(amount: Money, evidence: DayEvidence, policy: CostPolicy): Shares | undefined {
  if (evidence.usage || evidence.failedSyncs === 0) return undefined;
  return evidence.failedSyncs >= policy.retryLimit
    ? unattributed(amount, 'source_down', 0, 'ATTRIBUTION_FAILED')
    : { ...unattributed(amount, 'source_down', 0, 'PENDING'), kind: 'pending', names: [PENDING] };
}

/** A line that no cluster metric explains stays on its resource, with a row for each principal that used it. */
export function onResource(line: BillLine): Shares[] {
  if (line.resourceId === '') return [unattributed(line.amount, 'organisation_wide')];
  if (line.resourceId === line.clusterId) return [unattributed(line.amount, 'no_driver')];
  const owners = ownersOf(line.users ?? []);
  const weights = Float64Array.from(owners, ({ weight }) => wholeWeight(weight * WEIGHT_SCALE));
  const amounts = apportion(line.amount, weights);
  const byCfu = line.service === 'flink' && line.users !== undefined;
  return owners.map(({ principal, weight }, at) => ({
    kind: 'resource',
    method: byCfu ? 'cfu_ratio' : 'resource_owner',
    reason: principal === undefined ? 'owner_unknown' : 'owner',
    names: [line.resourceId],
    amounts: amounts.slice(at, at + 1),
    usage: Float64Array.of(byCfu ? weight : 0),
    principal,
  }));
}

function ownersOf(users: ResourceUser[]): Omit<ResourceUser, 'name'>[] {
  const owners = [...groupBy(users, (user) => user.principal)]
    .map(([principal, own]) => ({ principal, weight: sumOf(own, (user) => user.weight) }))
    .filter(({ weight }) => weight > 0)
    .sort((a, b) => compareText(a.principal ?? '', b.principal ?? ''));
  return owners.length > 0 ? owners : [{ principal: undefined, weight: 1 }];
}
