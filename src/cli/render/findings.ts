import { groupBy, sumOf } from '../../model/collections.ts';
import { candidateTotals, type Finding, VERDICTS, type Verdict } from '../../model/finding.ts';
import { dryRunOf } from '../../model/kinds.ts';
import { formatMoney, type Money } from '../../model/money.ts';
import { formatCount, plural } from '../../text/format.ts';
import { styled, type TableColumn, table, widthOf } from '../terminal.ts';

const VERDICT_STYLES = { unused: 'green', quiet: 'blue', held: 'cyan', unknown: 'yellow', in_use: 'dim' } as const;
const LEAST_REASON_WIDTH = 30;
const LEAST_NAME_WIDTH = 10;

export function verdictWord(verdict: Verdict): string {
  return styled(VERDICT_STYLES[verdict], verdict.replace('_', ' '));
}

/** `12 unused, 3 held, 240 in use`. */
export function verdictCounts(findings: Finding[]): string {
  const byVerdict = groupBy(findings, ({ verdict }) => verdict);
  const counts = VERDICTS.map((verdict) => ({ verdict, count: byVerdict.get(verdict)?.length ?? 0 }));
  return counts
    .filter(({ verdict, count }) => count > 0 || verdict === 'unused')
    .map(({ verdict, count }) => `${formatCount(count)} ${verdictWord(verdict)}`)
    .join(', ');
}

/** Each sentence starts with a space, and is left out where there is nothing to save. */
export function savingSentences(findings: Finding[]): string {
  const { unused, quiet } = candidateTotals(findings);
  return [
    unused.saving ? ` Removing the unused ones saves ${formatMoney(unused.saving)} a month.` : '',
    quiet.saving ? ` The quiet ones would save ${formatMoney(quiet.saving)} a month, once confirmed.` : '',
  ].join('');
}

/** The command that confirms quiet topics, for the cluster of the dearest. Empty where none is quiet. */
export function retireHint(findings: Finding[], listFile: string): string {
  const topic = findings.find(({ kind, verdict }) => kind === 'topic' && verdict === 'quiet');
  if (!topic) return '';
  const command = dryRunOf({ ...topic, verdict: 'quiet' }, listFile);
  return `To confirm quiet topics, give their owners notice and lock them for a while:\n  ${command}`;
}

export function moneyOrBlank(amount: Money | undefined): string {
  return amount === undefined ? '' : formatMoney(amount);
}

export interface FindingColumn<F> extends TableColumn {
  cell(finding: F): string;
}

/** The first few, a line each, with as much of the reason as the terminal has room for. Empty columns are left out. */
export function findingTable<F extends Finding>(findings: F[], columns: FindingColumn<F>[], most: number): string {
  const shown = findings.slice(0, most);
  const filled = columns.filter(({ cell }) => shown.some((finding) => cell(finding) !== ''));
  const rows = shown.map((finding) => filled.map(({ cell }) => cell(finding)));
  const widths = filled.map(({ title, maxWidth = Number.POSITIVE_INFINITY, cell }) =>
    Math.min(maxWidth, Math.max(title.length, ...shown.map((finding) => widthOf(cell(finding))))),
  );
  const room = (process.stdout.columns || 160) - sumOf(widths, (width) => width + 2) - 3;
  // Names give way where even the table without reasons is too wide.
  for (let excess = -room - 3; excess > 0; excess--) {
    const mayShrink = widths.map((width, index) => (filled[index]?.maxWidth ? width : 0));
    const widest = Math.max(...mayShrink);
    if (widest > LEAST_NAME_WIDTH) widths[mayShrink.indexOf(widest)] = widest - 1;
  }
  const why = room >= LEAST_REASON_WIDTH ? [{ title: 'why', maxWidth: room }] : [];
  const body = table(
    [...filled.map((column, index) => ({ ...column, maxWidth: widths[index] })), ...why],
    rows.map((row, index) => [...row, shown[index]?.reason ?? '']),
    '  ',
  );
  return findings.length > most
    ? `${body}\n  ${styled('dim', `and ${plural(findings.length - most, 'other')}`)}`
    : body;
}
