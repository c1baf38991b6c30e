import type { Reason } from '../model/cost.ts';
import type { Shares } from '../model/split.ts';

/** The team of money that is unmeasured or pending. Nothing says whose it is, so it is nobody's, and not everybody's. */
export const NO_TEAM = '';

const FOR_WANT_OF_METRICS: Reason[] = ['not_covered', 'source_down', 'no_principals'];

export function lacksMetrics({ reason }: Pick<Shares, 'reason'>): boolean {
  return FOR_WANT_OF_METRICS.includes(reason);
}
