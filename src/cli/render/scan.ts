import { dirname } from 'node:path';
import { groupBy } from '../../model/collections.ts';
import type { CostSummary } from '../../model/cost.ts';
import type { Finding, FindingKind } from '../../model/finding.ts';
import { VERDICTS } from '../../model/finding.ts';
import { formatCount, plural, shellWord, someOf } from '../../model/format.ts';
import { formatMoney } from '../../model/money.ts';
import type { DemoAccess, DemoResult } from '../../workflows/demo/demo.ts';
import type { ScanResult } from '../../workflows/scan.ts';
import { renderGaps } from '../gaps.ts';
import { paragraphs, styled, table, wrapped } from '../terminal.ts';
import { type FindingColumn, findingTable, moneyOrBlank, savingOf, verdictWord } from './findings.ts';
import { renderIdlePairs } from './pairs.ts';
import { mayBeWaste } from './topics.ts';

const MOST_ROWS = 5;
const KIND_NAMES: Record<FindingKind, string> = {
  topic: 'Topics',
  group: 'Consumer groups',
  schema: 'Schema versions',
  connector: 'Connectors',
  statement: 'Flink statements',
};

/** One screen: the answer, the counts, the dearest waste, and where the rest is. */
export function renderScan(result: ScanResult): string {
  const waste = result.findings.filter(mayBeWaste);
  const stalled = result.findings.filter(
    (finding) => 'classification' in finding && finding.classification === 'ZOMBIE',
  );
  return paragraphs(
    wrapped(headline(result)),
    countTable(result.findings),
    waste.length > 0 && findingTable(waste, wasteColumns(result), MOST_ROWS),
    wrapped(renderIdlePairs(result.findings)),
    wrapped(
      [
        ...(stalled.length > 0
          ? [`${plural(stalled.length, 'stalled group')}: ${someOf(stalled.map(({ name }) => name))}.`]
          : []),
        `Open ${styled('bold', result.report)}. The lists are in ${dirname(result.report)}, as ${plural(result.files.length, 'CSV file')}.`,
      ].join('\n'),
    ),
  );
}

export function renderDemo(result: DemoResult): string {
  const serve = `topicwise serve --home ${shellWord(result.workspaceFolder)}`;
  return paragraphs(
    `${renderScan(result)}\nFor the live dashboard: ${serve}`,
    renderGaps(result.gaps.filter(({ required }) => required)),
  );
}

export function renderDemoAccess({ variables, unset }: DemoAccess, json: boolean): string {
  if (json) return JSON.stringify({ variables, unset });
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`);
  return [...(unset.length > 0 ? [`unset ${unset.join(' ')}`] : []), ...exports].join('\n');
}

function headline({ findings, clusters, cost, simulated }: ScanResult): string {
  const unused = findings.filter(({ verdict }) => verdict === 'unused').length;
  const saving = savingOf(findings);
  const where = `on ${plural(clusters.length, simulated ? 'simulated cluster' : 'cluster')}`;
  const answer =
    unused === 0
      ? `Nothing is shown to be unused ${where}.`
      : `${plural(unused, 'thing')} ${where} can be removed${saving ? `, which saves ${formatMoney(saving)} a month` : ''}.`;
  return [styled('bold', answer), ...(cost ? [billLine(cost)] : [])].join('\n');
}

function billLine({ period, total, billedDays, reconciliation }: CostSummary): string {
  const { unattributed, pending } = reconciliation;
  const open = [
    unattributed !== 0 && `${formatMoney(unattributed)} unattributed`,
    pending !== 0 && `${formatMoney(pending)} pending`,
  ].filter(Boolean);
  return `The bill for ${plural(billedDays, 'day')} since ${period.from} is ${formatMoney(total)}${open.length > 0 ? `, with ${open.join(' and ')}` : ''}.`;
}

function countTable(findings: Finding[]): string {
  const byKind = groupBy(findings, ({ kind }): string => kind);
  const rows = Object.entries(KIND_NAMES).flatMap(([kind, name]) => {
    const ofKind = byKind.get(kind);
    if (!ofKind) return [];
    const counts = VERDICTS.map((wanted) => formatCount(ofKind.filter(({ verdict }) => verdict === wanted).length));
    return [[name, ...counts, moneyOrBlank(savingOf(ofKind))]];
  });
  const titles = [...VERDICTS.map((verdict) => verdict.replace('_', ' ')), 'saving a month'];
  return rows.length === 0
    ? ''
    : table([{ title: '' }, ...titles.map((title) => ({ title, align: 'right' as const }))], rows, '  ');
}

function wasteColumns({ clusters }: ScanResult): FindingColumn<Finding>[] {
  const names = new Map(clusters.map(({ id, name }) => [id, name]));
  return [
    { title: 'a month', align: 'right', cell: ({ cost }) => moneyOrBlank(cost?.avoidableMonthly) },
    { title: 'what', cell: ({ verdict, kind }) => `${verdictWord(verdict)} ${kind}` },
    { title: 'name', maxWidth: 40, cell: ({ name }) => name },
    {
      title: 'where',
      maxWidth: 20,
      cell: ({ clusterId }) => (clusters.length > 1 ? (names.get(clusterId) ?? clusterId) : ''),
    },
    { title: 'owner', maxWidth: 16, cell: ({ owner }) => owner ?? '' },
  ];
}
