import type { BillLine } from '../model/bill.ts';
import { compareText } from '../model/collections.ts';
import type { Reason } from '../model/cost.ts';
import type { Shares } from '../model/split.ts';
import type { UsageDay } from '../model/usage.ts';
import { apportion, evenWeights, wholeWeight } from './apportion.ts';
import { totalOf } from './cluster-day.ts';
import { type Driver, driverOf } from './drivers.ts';
import type { ClusterDay } from './to-topics.ts';
import { duringOutage, onResource, unattributed } from './whole-line.ts';

/** The principals that the day's metrics name, in order of id. */
export interface PrincipalWeights {
  names: string[];
  requestBytes: Float64Array;
  responseBytes: Float64Array;
}

export function principalWeightsOf(usage: UsageDay | undefined): PrincipalWeights | undefined {
  if (!usage?.principals) return undefined;
  const { ids, requestBytes, responseBytes } = usage.principals;
  const order = ids.map((id, at) => ({ id, at })).sort((a, b) => compareText(a.id, b.id));
  const inOrder = (values: Float64Array): Float64Array =>
    Float64Array.from(order, ({ at }) => wholeWeight(values[at] ?? 0));
  return {
    names: order.map(({ id }) => id),
    requestBytes: inOrder(requestBytes),
    responseBytes: inOrder(responseBytes),
  };
}

/** The rows of one billing line in the view by principal. They add up to the line as those by topic do. */
export function splitToPrincipals(line: BillLine, day: ClusterDay, principals: PrincipalWeights | undefined): Shares[] {
  const driver = driverOf(line, day.policy);
  if (driver === 'disabled') return [unattributed(line.amount, 'disabled')];
  if (driver === 'none' || line.clusterId === '' || line.users) return onResource(line).map(onOwner);
  const outage = duringOutage(line.amount, day.evidence, day.policy);
  if (outage) return [outage];
  if (!principals) return [unattributed(line.amount, day.evidence.usage ? 'no_principals' : 'not_covered')];
  if (principals.names.length === 0) return [unattributed(line.amount, 'no_receivers')];

  const split = (reason: Reason, usage = evenWeights(principals.names.length)): Shares[] => {
    const method = reason === 'measured' ? 'bytes_ratio' : 'even_split';
    return [
      { kind: 'principal', method, reason, names: principals.names, amounts: apportion(line.amount, usage), usage },
    ];
  };
  const weights = weightsOf(driver, principals);
  if (!weights) return split('policy');
  if (totalOf(weights) > 0) return split('measured', weights);
  return day.policy.missingMetrics === 'skip' ? [unattributed(line.amount, 'skipped')] : split('no_usage');
}

/** No metric says whose data is stored, so storage follows what each principal sent. */
function weightsOf(driver: Driver, { requestBytes, responseBytes }: PrincipalWeights): Float64Array | undefined {
  if (driver === 'bytes_in' || driver === 'storage') return requestBytes;
  if (driver === 'bytes_out') return responseBytes;
  return driver === 'bytes' ? requestBytes.map((sent, at) => sent + (responseBytes[at] ?? 0)) : undefined;
}

function onOwner(shares: Shares): Shares {
  return shares.principal === undefined ? shares : { ...shares, kind: 'principal', names: [shares.principal] };
}
