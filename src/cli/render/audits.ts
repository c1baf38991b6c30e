import { groupBy } from '../../model/collections.ts';
import type { ConnectorClass, ConnectorFinding } from '../../model/connector.ts';
import { type Finding, isCandidate } from '../../model/finding.ts';
import type { NameOf } from '../../model/place-names.ts';
import type { SchemaFinding } from '../../model/schema.ts';
import { STATEMENT_CLASSES, type StatementFinding } from '../../model/statement.ts';
import { formatCount, plural, shellWord, someOf } from '../../text/format.ts';
import type {
  ConnectorDump,
  ConnectorReport,
  OverlapReport,
  SchemaReport,
  StatementReport,
} from '../../workflows/audits/index.ts';
import { paragraphs, styled } from '../terminal.ts';
import { type FindingColumn, findingTable, moneyOrBlank, savingSentences, verdictWord } from './findings.ts';

const MOST_ROWS = 10;
const CONNECTOR_CLASSES: ConnectorClass[] = ['IDLE', 'FAILED', 'NO_OFFSETS', 'BASELINE', 'ACTIVE'];

const priceColumns: FindingColumn<Finding>[] = [
  { title: 'verdict', cell: ({ verdict, fault }) => (fault ? styled('red', 'fault') : verdictWord(verdict)) },
  { title: 'owner', maxWidth: 16, cell: ({ owner }) => owner ?? '' },
  {
    title: 'a month',
    align: 'right',
    cell: (finding) => (isCandidate(finding) ? moneyOrBlank(finding.cost?.avoidableMonthly) : ''),
  },
];

/** `12 connectors: 2 IDLE, 10 ACTIVE.` */
function classCounts(findings: { classification: string }[], noun: string, order: readonly string[]): string {
  const byClass = groupBy(findings, ({ classification }) => classification);
  const counts = order
    .filter((name) => byClass.has(name))
    .map((name) => `${formatCount(byClass.get(name)?.length ?? 0)} ${name}`);
  return `${plural(findings.length, noun)}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`;
}

function quotaLine(quota: SchemaReport['quotas'][number], nameOf: NameOf): string {
  const { liveVersions, softDeletedVersions, governancePackage, candidates } = quota;
  const total = liveVersions + softDeletedVersions;
  const softDeleted = softDeletedVersions > 0 ? ` (${formatCount(softDeletedVersions)} soft-deleted, which count)` : '';
  const free = `${formatCount(quota.freeSchemas)} free${governancePackage ? ` (${governancePackage})` : ''}`;
  return [
    `Quota of ${nameOf(quota.registryId)}: ${formatCount(total)} schemas${softDeleted} of ${free}, so ${formatCount(quota.billedNow)} are billed.`,
    `Without the candidates: ${formatCount(total - candidates)}, and ${formatCount(quota.billedAfter)} billed.`,
    'Only a delete with --permanent frees quota.',
  ].join(' ');
}

export function renderSchemas(report: SchemaReport, nameOf: NameOf): string {
  const { findings, candidates, versionCount, otherSubjectCount, quotas, file } = report;
  const count = (verdict: string): number =>
    findings.filter((row) => row.verdict === verdict && !row.softDeleted).length;
  const rest = [
    count('held') > 0 && `${formatCount(count('held'))} held`,
    count('unknown') > 0 && `${formatCount(count('unknown'))} unknown`,
  ].filter(Boolean);
  const columns: FindingColumn<SchemaFinding>[] = [
    { title: 'version', maxWidth: 48, cell: ({ name }) => name },
    ...priceColumns,
  ];
  return paragraphs(
    `${plural(versionCount, 'schema version')}: ${[plural(candidates.length, 'delete candidate'), ...rest].join(', ')}.${savingSentences(candidates)}`,
    candidates.length > 0 && findingTable(candidates, columns, MOST_ROWS),
    otherSubjectCount > 0 && `Left alone: ${plural(otherSubjectCount, 'subject')} not named after a topic.`,
    quotas.map((quota) => quotaLine(quota, nameOf)).join('\n'),
    `Wrote ${file}.${candidates.length > 0 ? ` Review it, then preview with \`topicwise schemas delete --dry-run --input-file ${shellWord(file)}\`.` : ''}`,
  );
}

export function renderOverlaps({ overlaps, versionCount, file }: OverlapReport): string {
  const ids = [...groupBy(overlaps, ({ registryId, schemaId }) => `${registryId} ${schemaId}`).values()].flatMap(
    (same) => same.slice(0, 1),
  );
  const lines = [...groupBy(ids, ({ kind }) => kind)].map(([kind, same]) => {
    const line = `${plural(same.length, 'id')} (${someOf(same.map(({ schemaId }) => String(schemaId)))}): ${same[0]?.reason}`;
    return `  ${kind === 'collision' ? styled('red', line) : line}`;
  });
  return paragraphs(
    [`${plural(versionCount, 'schema version')}, with ${plural(ids.length, 'shared id')}.`, ...lines].join('\n'),
    `Wrote ${file}.`,
  );
}

export function renderConnectors({ findings, file }: ConnectorReport): string {
  const needsALook = (one: ConnectorFinding): boolean =>
    ['IDLE', 'FAILED', 'NO_OFFSETS'].includes(one.classification) || one.failedTaskCount > 0 || one.state !== 'RUNNING';
  const notable = CONNECTOR_CLASSES.flatMap((name) =>
    findings.filter((one) => one.classification === name && needsALook(one)),
  );
  const severalClusters = findings.some(({ clusterId }) => clusterId !== findings[0]?.clusterId);
  const columns: FindingColumn<ConnectorFinding>[] = [
    { title: 'connector', maxWidth: 40, cell: ({ name }) => name },
    { title: 'cluster', maxWidth: 24, cell: ({ clusterName }) => (severalClusters ? clusterName : '') },
    { title: 'class', cell: ({ classification }) => classification },
    { title: 'state', cell: ({ state }) => state },
    {
      title: 'failed tasks',
      align: 'right',
      cell: (one) => (one.failedTaskCount > 0 ? `${one.failedTaskCount} of ${one.taskCount}` : ''),
    },
    ...priceColumns,
  ];
  const cdc = findings.filter((one) => one.classification === 'IDLE' && one.capturesChanges).map(({ name }) => name);
  return paragraphs(
    classCounts(findings, 'connector', CONNECTOR_CLASSES) + savingSentences(findings),
    notable.length > 0 && findingTable(notable, columns, MOST_ROWS),
    cdc.length > 0 && styled('yellow', `Pausing a CDC connector can fill its source's disk: ${someOf(cdc)}.`),
    `Wrote ${file}.${findings.some((one) => one.classification === 'BASELINE') ? ' Run it again later to judge those at BASELINE.' : ''}`,
  );
}

export function renderDump({ connectors, folder, redacted, fromConfluent }: ConnectorDump): string {
  const changed = connectors.filter(({ redactedKeys }) => redactedKeys.length > 0).length;
  return [
    `Wrote ${plural(connectors.length, 'connector config')} to ${folder}, readable by you alone.`,
    redacted
      ? `Secrets were redacted in ${formatCount(changed)} of them.`
      : styled('yellow', 'Nothing was redacted: the files can hold secrets.'),
    fromConfluent &&
      'Confluent masks some values itself, whatever INCLUDE_SENSITIVE says. Fill those in before you deploy a copy.',
  ]
    .filter(Boolean)
    .join('\n');
}

export function renderStatements({ findings, file }: StatementReport): string {
  const notable = ['IDLE', 'STUCK', 'UNKNOWN'].flatMap((name) =>
    findings.filter(({ classification }) => classification === name),
  );
  const columns: FindingColumn<StatementFinding>[] = [
    { title: 'statement', maxWidth: 40, cell: ({ name }) => name },
    { title: 'pool', cell: ({ poolId }) => poolId ?? '' },
    { title: 'class', cell: ({ classification }) => classification },
    {
      title: 'CFU-minutes',
      align: 'right',
      cell: ({ cfuMinutes }) => (cfuMinutes === undefined ? '' : formatCount(cfuMinutes)),
    },
    ...priceColumns,
  ];
  return paragraphs(
    classCounts(findings, 'statement', STATEMENT_CLASSES) + savingSentences(findings),
    notable.length > 0 && findingTable(notable, columns, MOST_ROWS),
    `Wrote ${file}.`,
  );
}
