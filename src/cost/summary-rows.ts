import { ADJUSTMENT } from '../model/closing.ts';
import { compareText, groupBy, sumOf } from '../model/collections.ts';
import type { ResourceLine, SummaryBy, SummaryRow } from '../model/cost.ts';
import type { LineSum } from '../model/split.ts';
import { EXPLANATIONS } from './explanations.ts';
import { NO_TEAM } from './unassigned.ts';

const KEYS = { team: 'team', environment: 'environmentId', month: 'month' } as const;

type Part = Exclude<keyof SummaryRow, 'key' | 'amount'>;

function partOf({ team, kind, lineType, shared }: LineSum): Part {
  if (team === NO_TEAM) return kind === 'pending' ? 'pending' : 'unmeasured';
  if (lineType === ADJUSTMENT) return 'adjustments';
  return shared ? 'shared' : 'own';
}

/** One row for each team, environment or month, in order of name. What has none comes last, under an empty key. */
export function summaryRows(sums: LineSum[], by: SummaryBy): SummaryRow[] {
  return [...groupBy(sums, (sum) => sum[KEYS[by]])]
    .sort(([a], [b]) => Number(a === '') - Number(b === '') || compareText(a, b))
    .map(([key, alike]) => {
      const totalOf = (part: Part): number => sumOf(alike, (sum) => (partOf(sum) === part ? sum.amount : 0));
      return {
        key,
        own: totalOf('own'),
        shared: totalOf('shared'),
        adjustments: totalOf('adjustments'),
        unmeasured: totalOf('unmeasured'),
        pending: totalOf('pending'),
        amount: sumOf(alike, (sum) => sum.amount),
      };
    });
}

/** Where each line type of one resource went, and why. Dearest first. */
export function resourceLines(sums: LineSum[]): ResourceLine[] {
  const keyOf = ({ lineType, team, method, reason }: Omit<ResourceLine, 'amount' | 'explanation'> | LineSum): string =>
    JSON.stringify([lineType, team || null, method, reason]);
  return [...groupBy(sums, keyOf).values()]
    .flatMap((alike) =>
      alike.slice(0, 1).map(({ lineType, team, method, reason }) => ({
        lineType,
        team: team === NO_TEAM ? undefined : team,
        method,
        reason,
        explanation: EXPLANATIONS[reason],
        amount: sumOf(alike, (sum) => sum.amount),
      })),
    )
    .sort((a, b) => b.amount - a.amount || compareText(keyOf(a), keyOf(b)));
}
