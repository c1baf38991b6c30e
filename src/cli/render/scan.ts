import { basename, dirname } from 'node:path';
import type { CostSummary } from '../../model/cost.ts';
import { candidateTotals, type Finding, type Total, VERDICTS } from '../../model/finding.ts';
import { type AnyFinding, FINDING_KINDS, KINDS, ofKind } from '../../model/kinds.ts';
import { formatMoney } from '../../model/money.ts';
import { formatCount, isOrAre, plural, shellWord, someOf } from '../../text/format.ts';
import type { DemoAccess, DemoResult } from '../../workflows/demo/demo.ts';
import type { ScanResult } from '../../workflows/scan.ts';
import { renderGaps } from '../gaps.ts';
import { paragraphs, styled, table, wrapped } from '../terminal.ts';
import { adviceLine } from './advice.ts';
import { driftLine } from './drift.ts';
import { type FindingColumn, findingTable, moneyOrBlank, retireHint, verdictWord } from './findings.ts';
import { outlookLines } from './outlook.ts';
import { renderIdlePairs } from './pairs.ts';
import { mayBeWaste } from './topics.ts';

const MOST_ROWS = 5;

/** One screen: the answer, the counts, the dearest waste, and where the rest is. */
export function renderScan(result: ScanResult): string {
  const { findings, report, files } = result;
  const waste = findings.filter((finding) => mayBeWaste(finding) && !finding.fault);
  const stalled = ofKind(findings, 'group').filter(({ classification }) => classification === 'ZOMBIE');
  const faults = findings.filter(({ fault }) => fault);
  const named = (chosen: Finding[], noun: string, remark = ''): string[] =>
    chosen.length === 0 ? [] : [`${plural(chosen.length, noun)}${remark}: ${someOf(chosen.map(({ name }) => name))}.`];
  return paragraphs(
    wrapped(headline(result)),
    countTable(findings),
    waste.length > 0 && findingTable(waste, wasteColumns(result), MOST_ROWS),
    wrapped(renderIdlePairs(findings)),
    !result.simulated && retireHint(findings, files.find((file) => basename(file) === 'orphaned_topics.csv') ?? ''),
    wrapped(
      [
        ...(result.drift ? [driftLine(result.drift)] : []),
        ...named(faults, 'fault', ' to look at, in no total'),
        ...named(stalled, 'stalled group'),
        `Open ${styled('bold', report)}. The lists are in ${dirname(report)}, as ${plural(files.length, 'CSV file')}.`,
      ].join('\n'),
    ),
  );
}

export function renderDemo(result: DemoResult): string {
  const serve = `topicwise serve --home ${shellWord(result.workspaceFolder)}`;
  return paragraphs(
    `${renderScan(result)}\nFor the live dashboard: ${serve}`,
    renderGaps(
      result.gaps.filter(({ required }) => required),
      (id) => result.placeNames?.[id] ?? id,
    ),
  );
}

export function renderDemoAccess({ variables, unset }: DemoAccess, json: boolean): string {
  if (json) return JSON.stringify({ variables, unset });
  const exports = Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}`);
  return [...(unset.length > 0 ? [`unset ${unset.join(' ')}`] : []), ...exports].join('\n');
}

function headline({
  totals: { unused, quiet },
  clusters,
  cost,
  outlook,
  simulated,
  advice,
  savings,
}: ScanResult): string {
  const where = `on ${plural(clusters.length, simulated ? 'simulated cluster' : 'cluster')}`;
  const money = ({ saving }: Total, verb: string): string =>
    saving ? `, which ${verb} ${formatMoney(saving)} a month` : '';
  const proven =
    unused.count === 0
      ? `Nothing ${where} is proven unused${quiet.count > 0 ? ' yet' : ''}.`
      : `${plural(unused.count, 'thing')} ${where} ${isOrAre(unused.count)} proven unused${money(unused, 'saves')}.`;
  const toConfirm = `${plural(quiet.count, unused.count > 0 ? 'other' : 'thing')} ${isOrAre(quiet.count)} quiet and still to be confirmed${money(quiet, 'would save')}.`;
  return [
    styled('bold', proven),
    quiet.count > 0 && styled('bold', toConfirm),
    adviceLine(advice, savings),
    cost && billLine(cost),
    ...(outlook ? outlookLines(outlook) : []),
  ]
    .filter(Boolean)
    .join('\n');
}

function billLine({ period, total, billedDays, reconciliation, unmeasured }: CostSummary): string {
  const { unattributed, pending } = reconciliation;
  const open = [
    unattributed !== 0 &&
      `${formatMoney(unattributed)} unattributed${unmeasured === 0 ? '' : ` (${formatMoney(unmeasured)} of it unmeasured)`}`,
    pending !== 0 && `${formatMoney(pending)} pending`,
  ].filter(Boolean);
  return `The bill for ${plural(billedDays, 'day')} since ${period.from} is ${formatMoney(total)}${open.length > 0 ? `, with ${open.join(' and ')}` : ''}.`;
}

function countTable(findings: AnyFinding[]): string {
  const rows = FINDING_KINDS.flatMap((kind) => {
    const these: Finding[] = ofKind(findings, kind);
    if (these.length === 0) return [];
    const counts = VERDICTS.map((wanted) => formatCount(these.filter(({ verdict }) => verdict === wanted).length));
    const { unused, quiet } = candidateTotals(these);
    return [[KINDS[kind].title, ...counts, moneyOrBlank(unused.saving), moneyOrBlank(quiet.saving)]];
  });
  const titles = [...VERDICTS.map((verdict) => verdict.replace('_', ' ')), 'proven', 'to confirm'];
  return rows.length === 0
    ? ''
    : table([{ title: '' }, ...titles.map((title) => ({ title, align: 'right' as const }))], rows, '  ');
}

function wasteColumns({ clusters, placeNames }: ScanResult): FindingColumn<Finding>[] {
  return [
    { title: 'a month', align: 'right', cell: ({ cost }) => moneyOrBlank(cost?.avoidableMonthly) },
    { title: 'what', cell: ({ verdict, kind }) => `${verdictWord(verdict)} ${kind}` },
    { title: 'name', maxWidth: 40, cell: ({ name }) => name },
    {
      title: 'where',
      maxWidth: 20,
      cell: ({ clusterId }) => (clusters.length > 1 ? (placeNames?.[clusterId] ?? clusterId) : ''),
    },
    { title: 'owner', maxWidth: 16, cell: ({ owner }) => owner ?? '' },
  ];
}
