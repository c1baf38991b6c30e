import type { AddOnMeasure } from '../model/bill.ts';
import { groupBy } from '../model/collections.ts';
import type { Method, Reason } from '../model/cost.ts';
import { wholeWeight } from './apportion.ts';
import { columnOf, type DayEvidence, type TopicWeights, totalOf } from './cluster-day.ts';

/** A link's fee is shared among its mirrors, and weights are whole. */
export const LINK_WEIGHT = 1e6;

/** Only topics with a weight take part. */
export interface AddOnBasis {
  method: Method;
  reason: Reason;
  weights: Float64Array;
}

/** What a Tableflow or cluster link line is split by. Undefined where nothing says which topics it was for. */
export function addOnBasis(
  measure: AddOnMeasure,
  { usage, inventory }: DayEvidence,
  { names, bytes, bytesOut, byteHours }: TopicWeights,
): AddOnBasis | undefined {
  const countsOf = (listed: string[] = []): Float64Array => {
    const byName = groupBy(listed, String);
    return Float64Array.from(names, (name) => byName.get(name)?.length ?? 0);
  };
  const times = (counts: Float64Array, each: Float64Array): Float64Array =>
    counts.map((count, at) => count * (each[at] ?? 0));
  const basis = (method: Method, reason: Reason, weights: Float64Array): AddOnBasis | undefined =>
    totalOf(weights) > 0 ? { method, reason, weights } : undefined;
  const received = bytes.map((moved, at) => Math.max(0, moved - (bytesOut[at] ?? 0)));
  const tables = countsOf(inventory?.tableflowTopics);
  const byTable = (): AddOnBasis | undefined => basis('even_split', 'tableflow_topic', tables);

  switch (measure) {
    case 'tables':
      return byTable();
    case 'table_bytes':
      return basis('bytes_ratio', 'tableflow_topic', times(tables, received)) ?? byTable();
    case 'table_storage':
      return basis('retained_bytes_ratio', 'tableflow_topic', times(tables, byteHours)) ?? byTable();
    case 'mirrored_in':
      return basis('bytes_ratio', 'mirror_topic', columnOf(names, usage?.topics, usage?.mirroredBytes));
    case 'mirrored_out':
      return basis('bytes_ratio', 'mirror_source', times(countsOf(inventory?.mirrorSources), received));
    case 'links': {
      const links = groupBy(inventory?.mirrors ?? [], ({ link }) => link);
      const shares = new Map(
        [...links.values()].flatMap((mirrors) => mirrors.map(({ topic }) => [topic, LINK_WEIGHT / mirrors.length])),
      );
      const weights = Float64Array.from(names, (name) => wholeWeight(shares.get(name) ?? 0));
      return basis('link_ratio', 'mirror_topic', weights);
    }
  }
}
