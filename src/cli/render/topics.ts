import { unique } from '../../model/collections.ts';
import { placeText } from '../../model/declaration.ts';
import { type Check, type Finding, isCandidate } from '../../model/finding.ts';
import { formatMoney } from '../../model/money.ts';
import type { NameOf } from '../../model/place-names.ts';
import { isoTime } from '../../model/time.ts';
import type { GroupClass, GroupFinding, TopicFinding } from '../../model/topic-finding.ts';
import { formatBytes, formatCount, formatSpan, plural } from '../../text/format.ts';
import type { ExplainedTopic } from '../../workflows/topics/explain.ts';
import { paragraphs, styled, table, wrapped } from '../terminal.ts';
import { renderTopicAdvice } from './advice.ts';
import {
  type FindingColumn,
  findingTable,
  moneyOrBlank,
  retireHint,
  savingSentences,
  verdictCounts,
  verdictWord,
} from './findings.ts';
import { renderIdlePairs } from './pairs.ts';

const MOST_ROWS = 10;
const GROUP_CLASSES: GroupClass[] = ['ZOMBIE', 'DEAD', 'IDLE_NO_DATA', 'IDLE_CAUGHT_UP', 'UNKNOWN', 'HEALTHY'];
const OUTCOME_WORDS: Record<Check['outcome'], string> = {
  use: 'in use',
  hold: 'holds',
  missing: 'missing',
  clear: 'clear',
  proof: 'proven',
  unproven: 'unproven',
  unchecked: 'unchecked',
};

/** A candidate, or a silent topic that lacks required evidence: what is worth a person's attention. */
export function mayBeWaste(finding: Finding): boolean {
  return isCandidate(finding) || (finding.verdict === 'unknown' && 'silent' in finding && finding.silent === true);
}

function clusterColumn(findings: Finding[], nameOf: NameOf): FindingColumn<Finding>[] {
  return unique(findings.map(({ clusterId }) => clusterId)).length > 1
    ? [{ title: 'cluster', cell: ({ clusterId }) => nameOf(clusterId) }]
    : [];
}

function ifKnown<T>(value: T | undefined, show: (value: T) => string): string {
  return value === undefined ? '' : show(value);
}

export function renderOrphanedTopics(findings: TopicFinding[], file: string, nameOf: NameOf): string {
  const waste = findings.filter(mayBeWaste);
  const columns: FindingColumn<TopicFinding>[] = [
    { title: 'topic', maxWidth: 48, cell: ({ name }) => name },
    ...clusterColumn(findings, nameOf),
    { title: 'verdict', cell: ({ verdict }) => verdictWord(verdict) },
    { title: 'stored', align: 'right', cell: ({ retainedBytes }) => ifKnown(retainedBytes, formatBytes) },
    { title: 'a month', align: 'right', cell: ({ cost }) => moneyOrBlank(cost?.avoidableMonthly) },
  ];
  return paragraphs(
    wrapped(`${plural(findings.length, 'topic')}: ${verdictCounts(findings)}.${savingSentences(findings)}`),
    waste.length > 0 && findingTable(waste, columns, MOST_ROWS),
    wrapped(renderIdlePairs(findings)),
    retireHint(findings, file),
    wrapped(`Wrote ${file}. \`topicwise explain TOPIC\` shows the evidence for one topic.`),
  );
}

export function renderGroupHealth(findings: GroupFinding[], files: string[], nameOf: NameOf): string {
  const ofClass = (wanted: GroupClass): GroupFinding[] =>
    findings.filter(({ classification }) => classification === wanted);
  const counts = GROUP_CLASSES.filter((name) => ofClass(name).length > 0).map(
    (name) => `${formatCount(ofClass(name).length)} ${name}`,
  );
  const notable = GROUP_CLASSES.slice(0, 3).flatMap((name) =>
    ofClass(name).sort((a, b) => (b.totalLag ?? 0) - (a.totalLag ?? 0)),
  );
  const columns: FindingColumn<GroupFinding>[] = [
    { title: 'group', maxWidth: 40, cell: ({ name }) => name },
    ...clusterColumn(findings, nameOf),
    { title: 'class', cell: ({ classification }) => classification },
    { title: 'lag', align: 'right', cell: ({ totalLag }) => ifKnown(totalLag, formatCount) },
    { title: 'verdict', cell: ({ verdict }) => verdictWord(verdict) },
  ];
  return paragraphs(
    wrapped(`${plural(findings.length, 'group')}${counts.length > 0 ? `: ${counts.join(', ')}` : ''}.`),
    notable.length > 0 && findingTable(notable, columns, MOST_ROWS),
    wrapped(`Wrote ${files.join(', ')}.`),
  );
}

export function renderExplanation(topic: ExplainedTopic, nameOf: NameOf): string {
  const { cost, policy, ownership } = topic;
  const retention =
    policy && (policy.retentionMs < 0 ? 'kept for ever' : `retention ${formatSpan(policy.retentionMs)}`);
  const facts = [
    ['Owner', ifKnown(ownership, ({ owner, basis }) => `${owner}. ${basis}`)],
    ...(topic.declaredIn ? [['Declared in', `${placeText(topic.declaredIn)} (${topic.declaredIn.controller})`]] : []),
    ['Partitions', ifKnown(topic.partitionCount, formatCount)],
    [
      'Cleanup',
      ifKnown(policy, ({ cleanupPolicy }) =>
        cleanupPolicy === 'compact' ? cleanupPolicy : `${cleanupPolicy}, ${retention}`,
      ),
    ],
    ['Stored', ifKnown(topic.retainedBytes, formatBytes)],
    ['Written', ifKnown(topic.receivedBytes, formatBytes)],
    ['Read', ifKnown(topic.sentBytes, formatBytes)],
    ['Window', ifKnown(topic.windowDays, (days) => `${days} days`)],
    ['Last write', ifKnown(topic.lastWriteAt, isoTime)],
    ['Lag', ifKnown(topic.consumerLag, formatCount)],
    ['Allocated', ifKnown(cost?.allocatedMonthly, (amount) => `${formatMoney(amount)} a month, its share of the bill`)],
    [
      'Avoidable',
      ifKnown(
        cost?.avoidableMonthly,
        (amount) =>
          `${formatMoney(amount)} a month${cost?.avoidableOnce ? `, and ${formatMoney(cost.avoidableOnce)} once` : ''}. ${cost?.basis}`,
      ),
    ],
  ];
  const untitled = (rows: string[][]): string =>
    table(
      (rows[0] ?? []).map(() => ({ title: '' })),
      rows,
      '  ',
    );
  const dependants = topic.dependants.map(({ role, kind, detail }) => [role, kind, detail]);
  const text = paragraphs(
    `${styled('bold', topic.name)} on ${nameOf(topic.clusterId)} is ${verdictWord(topic.verdict)}.\n${topic.reason}`,
    untitled(facts.map(([label = '', value]) => [label, value || styled('dim', 'not measured')])),
    `Evidence\n${untitled(topic.checks.map(({ name, outcome, detail }) => [OUTCOME_WORDS[outcome], name, detail]))}`,
    dependants.length > 0 ? `Dependants\n${untitled(dependants)}` : 'Nothing that could be checked depends on it.',
    ...topic.advice.map(renderTopicAdvice),
  );
  return wrapped(text);
}
