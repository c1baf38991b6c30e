import { spanOf } from '../../model/blocks.ts';
import { sumOf } from '../../model/collections.ts';
import type { CostSummary, Period, Reconciliation, SplitView } from '../../model/cost.ts';
import { plural, someOf } from '../../model/format.ts';
import { decimalDollars, formatMoney, type Money, roundMoney } from '../../model/money.ts';
import { addDays, type Day } from '../../model/time.ts';
import { paragraphs, styled, table } from '../terminal.ts';

export function periodText({ from, to }: Period): string {
  return from === to ? from : `${from} to ${to}`;
}

/** Never rounds up to 100%. */
export function coverageText(coverage: number): string {
  return `${Math.floor(coverage * 100 + 1e-9)}%`;
}

/** The line that reconciles to the bill, and whatever a reader should know before trusting the table above it. */
export function renderCostSummary(summary: CostSummary, view: SplitView = 'topic'): string {
  const { reconciliation, provisionalDays, notBilledDays } = summary;
  const { reasons, partlyCovered } = reconciliation;
  const reasonRows = reasons.map(({ amount, method, explanation, lineTypes }) => [
    formatMoney(amount),
    `${someOf(lineTypes)}: ${method === 'ATTRIBUTION_FAILED' ? `${method}. ` : ''}${explanation}`,
  ]);
  const notes = [
    partlyCovered &&
      `The metrics have holes on ${plural(partlyCovered.clusterDays, 'cluster-day')}. The worst covers ${coverageText(partlyCovered.lowestCoverage)} of its day.`,
    provisionalDays.length > 0 && `The bill can still grow for ${daysText(provisionalDays)}.`,
    notBilledDays.length > 0 && `Not billed yet, or not synced: ${daysText(notBilledDays)}.`,
  ];
  return paragraphs(
    [reconciliationLine(reconciliation, view), table([{ title: '', align: 'right' }, { title: '' }], reasonRows, '  ')]
      .filter(Boolean)
      .join('\n'),
    notes.filter(Boolean).join('\n'),
  );
}

function exactMoney(amount: Money): string {
  const size = Math.abs(amount);
  return `${amount < 0 ? '-' : ''}${formatMoney(size - (size % 100))}${decimalDollars(size).slice(-2)}`;
}

/** In cents, unless the rounded parts would then miss the total. */
function reconciliationLine(parts: Reconciliation, view: SplitView): string {
  const { billed, attributed, onResources, unattributed, pending, difference } = parts;
  const cents = (amount: Money): number => roundMoney(amount / 100);
  const addsUpInCents = sumOf([attributed, onResources, unattributed, pending], cents) === cents(billed);
  const money = (amount: Money): string => (addsUpInCents ? formatMoney(amount) : exactMoney(amount));
  const terms = [
    `${money(attributed)} on ${view}s`,
    onResources !== 0 && `${money(onResources)} on other resources`,
    unattributed !== 0 && `${money(unattributed)} unattributed`,
    pending !== 0 && `${money(pending)} pending`,
  ];
  const verdict =
    difference === 0
      ? styled('green', 'reconciles exactly')
      : styled('red', `DOES NOT RECONCILE: ${exactMoney(difference)} is missing`);
  return `Bill ${money(billed)} = ${terms.filter(Boolean).join(' + ')} (${verdict})`;
}

/** Days in a row are told as one span. */
export function daysText(days: Day[]): string {
  const runs: Day[][] = [];
  for (const day of days) {
    const run = runs.at(-1);
    if (run?.at(-1) === addDays(day, -1)) run.push(day);
    else runs.push([day]);
  }
  return runs
    .flatMap((run) => spanOf(run) ?? [])
    .map(periodText)
    .join(', ');
}
