import { spanOf } from '../../model/blocks.ts';
import { type BillChange, describeClosing, describeGaps, describeRevisions } from '../../model/closing.ts';
import { sumOf } from '../../model/collections.ts';
import type { CostSummary, Period, Reconciliation, SplitView } from '../../model/cost.ts';
import { centsAddingUp, decimalDollars, formatMoney, type Money } from '../../model/money.ts';
import { addDays, type Day } from '../../model/time.ts';
import { plural, someOf } from '../../text/format.ts';
import { paragraphs, styled, type TableColumn, table } from '../terminal.ts';

const MOST_CHANGES = 10;

export function right(title: string): TableColumn {
  return { title, align: 'right' };
}

export function shareText(part: number, whole: number): string {
  return whole === 0 ? '' : `${((100 * part) / whole).toFixed(1)}%`;
}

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
  const parts = printedParts(reconciliation);
  const cents = centsAddingUp(
    reasons.map(({ amount }) => amount),
    parts.unattributed + parts.pending,
  );
  const reasonRows = reasons.map(({ method, explanation, lineTypes }, at) => [
    formatMoney(cents[at] ?? 0),
    `${someOf(lineTypes)}: ${method === 'ATTRIBUTION_FAILED' ? `${method}. ` : ''}${explanation}`,
  ]);
  const notes = [
    partlyCovered &&
      `The metrics have holes on ${plural(partlyCovered.clusterDays, 'cluster-day')}. The worst covers ${coverageText(partlyCovered.lowestCoverage)} of its day.`,
    provisionalDays.length > 0 && `The bill can still grow for ${daysText(provisionalDays)}.`,
    notBilledDays.length > 0 && `Not billed yet, or not synced: ${daysText(notBilledDays)}.`,
    ...describeGaps({ ...summary, notBilledDays: [], provisionalDays: [] }),
    ...summary.closed.map(describeClosing),
    ...describeRevisions(summary),
    changeTable(summary.changes, ({ seenOn }) => `seen on ${seenOn}`),
  ];
  return paragraphs(
    [reconciliationLine(parts, view), table([{ title: '', align: 'right' }, { title: '' }], reasonRows, '  ')]
      .filter(Boolean)
      .join('\n'),
    notes.filter(Boolean).join('\n'),
  );
}

function exactMoney(amount: Money): string {
  const size = Math.abs(amount);
  return `${amount < 0 ? '-' : ''}${formatMoney(size - (size % 100))}${decimalDollars(size).slice(-2)}`;
}

/** The largest changes, each with a note. */
export function changeTable<Change extends BillChange>(changes: Change[], noteOf: (change: Change) => string): string {
  const largest = new Set(changes.toSorted((a, b) => Math.abs(b.amount) - Math.abs(a.amount)).slice(0, MOST_CHANGES));
  const cents = centsAddingUp(changes.map(({ amount }) => amount));
  const rows = changes.flatMap((change, at) =>
    largest.has(change)
      ? [[formatMoney(cents[at] ?? 0), `${change.lineType} of ${change.day}, ${noteOf(change)}`]]
      : [],
  );
  const rest = cents.filter((_, at) => !largest.has(changes[at] as Change));
  if (rest.length > 0) rows.push([formatMoney(sumOf(rest, Number)), plural(rest.length, 'smaller change')]);
  return table([right(''), { title: '' }], rows, '  ');
}

function printedParts(exact: Reconciliation): Reconciliation {
  const [attributed = 0, onResources = 0, unattributed = 0, pending = 0] = centsAddingUp([
    exact.attributed,
    exact.onResources,
    exact.unattributed,
    exact.pending,
  ]);
  return { ...exact, attributed, onResources, unattributed, pending };
}

function reconciliationLine(parts: Reconciliation, view: SplitView): string {
  const { billed, attributed, onResources, unattributed, pending, difference } = parts;
  const terms = [
    `${formatMoney(attributed)} on ${view}s`,
    onResources !== 0 && `${formatMoney(onResources)} on other resources`,
    unattributed !== 0 && `${formatMoney(unattributed)} unattributed`,
    pending !== 0 && `${formatMoney(pending)} pending`,
  ];
  const verdict =
    difference === 0
      ? styled('green', 'reconciles exactly')
      : styled('red', `DOES NOT RECONCILE: ${exactMoney(difference)} is missing`);
  return `Bill ${formatMoney(billed)} = ${terms.filter(Boolean).join(' + ')} (${verdict})`;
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
