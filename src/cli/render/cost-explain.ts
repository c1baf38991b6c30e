import { unique } from '../../model/collections.ts';
import type { ExplainedLine, ResourceCost } from '../../model/cost.ts';
import { formatMoney, moneyColumn } from '../../model/money.ts';
import { formatBytes, formatCount, plural } from '../../text/format.ts';
import type { ExplainedCost } from '../../workflows/cost/read.ts';
import { paragraphs, styled, table } from '../terminal.ts';
import { coverageText, daysText, periodText, right, shareText } from './cost-summary.ts';
import { renderOwnerPeriods } from './owners.ts';

const LEFT_WITH_OWNER: Partial<Record<ExplainedLine['reason'], string>> = {
  group_unowned: 'group of no team',
  no_group: 'no group',
  reads_not_sampled: 'not sampled',
};

/** Where readers pay, one line type has a row for each of them, and several for the owner. */
function methodText({ method, reason, reader = LEFT_WITH_OWNER[reason] }: ExplainedLine): string {
  return reader === undefined ? method : `${method} (${reader})`;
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
  owners,
}: ExplainedCost): string {
  const cluster = clusterName === clusterId ? clusterId : `${clusterName} (${clusterId})`;
  const cost = moneyColumn(lines, (line) => line.amount);
  const rows = lines.map((line) => [
    line.lineType,
    String(line.days),
    formatMoney(line.lineAmount),
    usageText(line),
    shareText(line.usage, line.totalUsage),
    cost(line),
    methodText(line),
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
    renderOwnerPeriods(owners),
  );
}

export function renderResourceCost({ resourceId, resourceName, period, amount, lines }: ResourceCost): string {
  const name = resourceName === resourceId ? resourceId : `${resourceName} (${resourceId})`;
  const cost = moneyColumn(lines, (line) => line.amount);
  const rows = lines.map((line) => [line.lineType, line.team ?? '(no team)', cost(line), line.method]);
  return paragraphs(
    `${styled('bold', `${name}: ${formatMoney(amount)}`)} billed for ${periodText(period)}`,
    table([{ title: 'line type' }, { title: 'paid by' }, right('cost'), { title: 'method' }], rows),
    unique(lines.map(({ lineType, explanation }) => `${lineType}: ${explanation}`)).join('\n'),
  );
}
