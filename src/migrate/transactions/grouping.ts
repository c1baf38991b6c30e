import { compareText, unique } from '../../model/collections.ts';
import type { TransactionalApplication, TransactionGroup, TransactionGroups } from '../../model/transactions.ts';
import { plural, someOf } from '../../text/format.ts';
import { type JudgedApplication, judgeApplications, lacksInputs } from './applications.ts';
import type { ClusterFacts } from './cluster-facts.ts';
import { componentsOf } from './components.ts';
import { findConnectOffsetsTopics } from './connect-offsets.ts';
import { OFFSETS_TOPIC } from './id-history.ts';
import type { Ledger } from './ledger.ts';
import { programsOf } from './programs.ts';

export interface GroupingPolicy {
  includeInternalTopics: boolean;
  /** Named by the user, for where they cannot be recognised. */
  connectOffsetsTopics: readonly string[];
}

export type Observation = Pick<TransactionGroups, 'clusterId' | 'observedSince' | 'generatedAt'>;

/** Topics that one application ties belong together, and the rule is transitive. */
export function groupTransactions(
  ledger: Ledger,
  facts: ClusterFacts,
  policy: GroupingPolicy,
  observation: Observation,
): TransactionGroups {
  const programs = programsOf(ledger, facts, policy.connectOffsetsTopics);
  const connectOffsetsTopics = findConnectOffsetsTopics(programs, facts, policy.connectOffsetsTopics);
  const apart = new Set(connectOffsetsTopics.map(({ topic }) => topic));
  // Every exactly-once application commits to __consumer_offsets, which would chain them all into one group.
  const couples = (topic: string): boolean =>
    !apart.has(topic) && (policy.includeInternalTopics || !topic.startsWith('__'));
  const holdsOffsets = (topic: string): boolean => topic === OFFSETS_TOPIC || apart.has(topic);
  const judged = withUniqueNames(judgeApplications(programs, facts, { ledger, couples, holdsOffsets }));

  const tied = judged.map(({ application }) => application).filter(({ ties }) => ties.length > 0);
  const components = componentsOf(tied, topicsOf)
    .map(toGroup)
    .sort((a, b) => b.topics.length - a.topics.length || compareText(a.topics[0] ?? '', b.topics[0] ?? ''));
  const standsAlone = (group: TransactionGroup): boolean => group.topics.length === 1 && group.warnings.length === 0;
  const alone = components.filter(standsAlone);
  return {
    ...observation,
    incomplete: [],
    groups: components
      .filter((group) => !standsAlone(group))
      .map((group, at) => ({ ...group, name: `group-${at + 1}` })),
    individualTopics: alone.flatMap(({ topics }) => topics),
    unconfirmedTopics: [],
    ungroupedApplications: alone.flatMap(({ applications }) => applications),
    unresolved: judged.flatMap(({ application: { name, transactionalIds, lastActiveAt }, unresolvedReason: reason }) =>
      reason === undefined ? [] : [{ name, transactionalIds, reason, lastActiveAt }],
    ),
    connectOffsetsTopics,
    deletedTopics: [...components.flatMap(({ topics }) => topics), ...apart]
      .filter((topic) => facts.deletedTopics.has(topic))
      .sort(compareText),
  };
}

/** What was not read could tie any topic to any other, so an incomplete result calls none of them individual. */
export function markIncomplete(result: TransactionGroups, reasons: string[]): TransactionGroups {
  if (reasons.length === 0) return result;
  return { ...result, incomplete: reasons, individualTopics: [], unconfirmedTopics: result.individualTopics };
}

/** What could tie any topic to another, though everything was read. As sentences. */
export function doubtsAbout(result: TransactionGroups): string[] {
  const blind = applicationsOf(result).filter((one) => one.kind === 'flink' || lacksInputs(one));
  const doubt = (what: string, noun: string, applications: { name: string }[]): string[] => {
    const whose = `${plural(applications.length, noun)} (${someOf(applications.map(({ name }) => name))})`;
    return applications.length > 0
      ? [`The ${what} of ${whose} are not known, and could be any topic, individual or not.`]
      : [];
  };
  return [...doubt('topics', 'unresolved application', result.unresolved), ...doubt('inputs', 'application', blind)];
}

export function applicationsOf(result: TransactionGroups): TransactionalApplication[] {
  return [...result.groups.flatMap(({ applications }) => applications), ...result.ungroupedApplications];
}

export function topicsOf({ ties }: TransactionalApplication): string[] {
  return ties.map(({ topic }) => topic);
}

function toGroup(applications: TransactionalApplication[]): TransactionGroup {
  applications.sort((a, b) => compareText(a.name, b.name));
  return {
    name: '',
    topics: unique(applications.flatMap(topicsOf)).sort(compareText),
    readProcessWrite: applications.some(({ readProcessWrite }) => readProcessWrite),
    applications,
    warnings: applications.flatMap(({ warnings }) => warnings),
  };
}

/** A Streams application and a plain producer, say, can both be called `billing`. The result is sorted by name. */
function withUniqueNames(judged: JudgedApplication[]): JudgedApplication[] {
  const keyOf = ({ application }: JudgedApplication): string =>
    application.transactionalIds[0] ?? topicsOf(application).join();
  const uses = new Map<string, number>();
  judged.sort((a, b) => compareText(a.application.name, b.application.name) || compareText(keyOf(a), keyOf(b)));
  for (const { application } of judged) {
    const use = (uses.get(application.name) ?? 0) + 1;
    uses.set(application.name, use);
    if (use > 1) application.name += ` (${use})`;
  }
  return judged;
}
