import type { RankedItems } from '../../cost/items.ts';
import { sumOf, unique } from '../../model/collections.ts';
import type { CostDay, CostTotal, ExplainedLine, Receiver, TopicCost } from '../../model/cost.ts';
import { formatBytes, formatCount, plural } from '../../model/format.ts';
import { formatMoney, type Money } from '../../model/money.ts';
import type { CostExport, CostReport, MoverReport } from '../../workflows/cost/read.ts';
import type { CostSync } from '../../workflows/cost/sync.ts';
import { paragraphs, styled, type TableColumn, table } from '../terminal.ts';
import { coverageText, daysText, periodText, renderCostSummary } from './cost-summary.ts';

const NAME_WIDTH = 60;
const DAY_NOTES = { billed: '', provisional: 'can still grow', not_billed: 'not billed yet' };

function right(title: string): TableColumn {
  return { title, align: 'right' };
}

function shareText(part: number, whole: number): string {
  return whole === 0 ? '' : `${((100 * part) / whole).toFixed(1)}%`;
}

function receiverText({ name, label }: Receiver): string {
  return label === name ? name : `${label} (${name})`;
}

export function renderCostSync({ summary, splitDays, awaitedDays }: Omit<CostSync, 'gaps' | 'missingBills'>): string {
  if (!summary) return 'Usage is stored, and nothing is billed yet. A bill can take 72 hours, so sync again later.';
  return paragraphs(
    `${splitDays === 0 ? 'The split is up to date.' : `Split ${plural(splitDays, 'day')} of the bill.`} ${styled('bold', `${periodText(summary.period)}:`)}`,
    renderCostSummary({ ...summary, notBilledDays: unique([...summary.notBilledDays, ...awaitedDays]) }),
    styled('dim', 'Next: `topicwise cost show`, with --by team, --zombies or --movers.'),
  );
}

export function renderCostExport({ file, view, summary }: CostExport): string {
  return paragraphs(
    `Wrote ${formatMoney(summary.total)} for ${periodText(summary.period)} to ${file}.`,
    renderCostSummary(summary, view),
  );
}

export function renderCostReport(report: CostReport | MoverReport): string {
  const { period, total, billedDays } = report.summary;
  if (billedDays === 0 && total === 0) {
    return `${periodText(period)}: not billed yet, or not synced. \`topicwise cost sync --from ${period.from}\` reads those days.`;
  }
  return paragraphs(
    styled('bold', `${formatMoney(total)} for ${periodText(period)} (${plural(billedDays, 'billed day')})`),
    'movers' in report ? moverTable(report) : tableOf(report),
    report.by === 'team' && `${report.sharedCostPolicy} What no rule under \`teams:\` claims is unowned.`,
    renderCostSummary(report.summary, report.view),
  );
}

function tableOf(report: CostReport): string {
  switch (report.by) {
    case 'day':
      return dayTable(report.days);
    case 'zombies':
      return zombieTable(report);
    case 'topic':
    case 'principal':
      return itemTable(report, report.by);
    default:
      return totalTable(report.totals, report.by, report.summary.total);
  }
}

function totalTable(totals: CostTotal[], title: string, total: Money): string {
  const rows = totals.map(({ key, label, amount }) => [
    key === '' || key === label ? label : `${label} (${key})`,
    formatMoney(amount),
    shareText(amount, total),
  ]);
  return table([{ title }, right('cost'), right('share')], rows);
}

function dayTable(days: CostDay[]): string {
  const rows = days.map(({ day, amount, status }) => [
    day,
    amount === undefined ? '' : formatMoney(amount),
    DAY_NOTES[status],
  ]);
  return table([{ title: 'day' }, right('cost'), { title: '' }], rows);
}

function itemTable({ items, count, amount }: RankedItems, title: string): string {
  if (count === 0) return 'Nothing matches.';
  const rows = items.map((item) => [
    receiverText(item),
    item.clusterName,
    item.teams.join(', '),
    formatMoney(item.amount),
    shareText(item.amount, amount),
    item.methods.join(', '),
  ]);
  const rest = amount - sumOf(items, (item) => item.amount);
  if (count > items.length) {
    rows.push([
      `${plural(count - items.length, 'other')} (--limit 0 lists all)`,
      '',
      '',
      formatMoney(rest),
      shareText(rest, amount),
    ]);
  }
  const columns = [{ title, maxWidth: NAME_WIDTH }, { title: 'cluster' }, { title: 'team', maxWidth: 30 }];
  return table([...columns, right('cost'), right('share'), { title: 'method' }], rows);
}

function zombieTable({ items, count, storageAmount }: RankedItems): string {
  if (count === 0) return 'No topic has storage cost and was measured to have no traffic.';
  const rows = items.map((item) => [
    item.name,
    item.clusterName,
    item.teams.join(', '),
    formatMoney(item.storageAmount),
    formatMoney(item.amount),
  ]);
  const shown = count > items.length ? `, of which the dearest ${items.length} are shown` : '';
  return paragraphs(
    table(
      [
        { title: 'topic', maxWidth: NAME_WIDTH },
        { title: 'cluster' },
        { title: 'team' },
        right('storage'),
        right('all cost'),
      ],
      rows,
    ),
    `${formatMoney(storageAmount)} went on storing ${plural(count, 'topic')} with no traffic${shown}. Silence is no verdict: \`topicwise topics orphaned\` checks what depends on each.`,
  );
}

function moverTable({ movers, previousPeriod, billedDays, previousBilledDays, by: title }: MoverReport): string {
  if (!previousPeriod) return 'Nothing before this period is billed, so there is nothing to compare it with.';
  const scaled =
    billedDays === previousBilledDays
      ? ''
      : `, whose ${plural(previousBilledDays, 'billed day')} are scaled to ${billedDays}`;
  const rows = movers.map((mover) => [
    'kind' in mover ? receiverText(mover) : mover.label,
    'kind' in mover ? mover.clusterName : '',
    formatMoney(mover.previousAmount),
    formatMoney(mover.amount),
    `${mover.change > 0 ? '+' : ''}${formatMoney(mover.change)}`,
    mover.previousAmount === 0 ? 'new' : shareText(mover.change, Math.abs(mover.previousAmount)),
  ]);
  const columns = [
    { title, maxWidth: NAME_WIDTH },
    { title: title === 'topic' || title === 'principal' ? 'cluster' : '' },
    right('before'),
    right('now'),
    right('change'),
    right(''),
  ];
  return paragraphs(
    `Against ${periodText(previousPeriod)}${scaled}:`,
    movers.length === 0 ? 'Nothing changed.' : table(columns, rows),
  );
}

function usageText({ usage, totalUsage, unit }: ExplainedLine): string {
  if (unit === 'bytes') return `${formatBytes(usage)} of ${formatBytes(totalUsage)}`;
  if (unit === 'byte-hours') return `${formatBytes(usage)}-hours of ${formatBytes(totalUsage)}-hours`;
  return `${formatCount(usage)} of ${formatCount(totalUsage)} ${unit}`;
}

export function renderTopicCost({
  topic,
  clusterId,
  clusterName,
  period,
  teams,
  amount,
  days,
  lines,
}: TopicCost): string {
  const cluster = clusterName === clusterId ? clusterId : `${clusterName} (${clusterId})`;
  const rows = lines.map((line) => [
    line.lineType,
    String(line.days),
    formatMoney(line.lineAmount),
    usageText(line),
    shareText(line.usage, line.totalUsage),
    formatMoney(line.amount),
    line.method,
    line.coverage === undefined ? '' : coverageText(line.coverage),
  ]);
  const columns = [
    { title: 'line type' },
    right('days'),
    right('billed'),
    { title: 'usage' },
    right('share'),
    right('cost'),
    { title: 'method' },
    right('coverage'),
  ];
  const unsplit = days.filter((day) => day.amount === undefined).map(({ day }) => day);
  const notes = [
    ...lines
      .filter(({ reason }) => reason !== 'measured')
      .map((line) => `${line.lineType}, ${plural(line.days, 'day')}: ${line.explanation}`),
    ...(unsplit.length > 0 ? [`Not billed or not split to topics, so not counted: ${daysText(unsplit)}.`] : []),
    styled(
      'dim',
      "Each day is split by that day's usage, so the cost need not be the share of the whole period's bill.",
    ),
  ];
  return paragraphs(
    `${styled('bold', `${topic} on ${cluster}: ${formatMoney(amount)}`)} for ${periodText(period)}, team ${teams.join(', ')}`,
    table(columns, rows),
    notes.join('\n'),
  );
}
