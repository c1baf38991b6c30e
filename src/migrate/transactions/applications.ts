import { addTo, compareText, sumOf, unique } from '../../model/collections.ts';
import type { UnnamedProducer } from '../../model/transaction-watch.ts';
import type { TieSource, TopicTie, TransactionalApplication } from '../../model/transactions.ts';
import { someOf } from '../../text/format.ts';
import type { ClusterFacts } from './cluster-facts.ts';
import { OFFSETS_TOPIC } from './id-history.ts';
import { isStreamsInternalTopic, prefixesOf } from './id-shapes.ts';
import type { Ledger } from './ledger.ts';
import { groupNamesOf, type Program, writtenTopicsOf } from './programs.ts';

export interface JudgedApplication {
  application: TransactionalApplication;
  /** Why its outputs are not known, where they are not. */
  unresolvedReason: string | undefined;
}

interface Context {
  ledger: Ledger;
  /** False for internal topics and Connect's offsets. */
  couples(topic: string): boolean;
  /** True where consumers or connectors keep their positions, which says nothing of what they produce. */
  holdsOffsets(topic: string): boolean;
}

const ROLE_ORDER: TopicTie['role'][] = ['reads', 'writes', 'state'];

const REASONS = {
  compacted: 'The records that listed its topics are no longer in the transaction log.',
  offsetsOnly: 'Its transactions in the log commit offsets and write nothing else, so its outputs were not seen.',
  expired: 'Its id expired, and only the tombstone is left in the transaction log.',
  listed: 'Its coordinator lists it, but no partition that could be asked remembers it.',
  committer: 'It committed offsets in a transaction under a producer id that the transaction log no longer names.',
};

class Ties {
  private readonly byKey = new Map<string, TopicTie>();
  private readonly context: Context;

  constructor(context: Context) {
    this.context = context;
  }

  add(role: TopicTie['role'], source: TieSource, topics: Iterable<string> | undefined): void {
    for (const topic of topics ?? []) {
      if (!this.context.couples(topic)) continue;
      const tie = this.byKey.get(`${role} ${topic}`) ?? { topic, role, sources: [] };
      if (!tie.sources.includes(source)) tie.sources.push(source);
      this.byKey.set(`${role} ${topic}`, tie);
    }
  }

  /** Instances of one program share its group, so each is tied to all that the group committed in transactions. */
  addCommitsOf(groups: string[]): void {
    for (const group of groups)
      this.add('reads', 'consumer-offsets-log', this.context.ledger.commitsByGroup.get(group)?.topics);
  }

  list(): TopicTie[] {
    return [...this.byKey.values()].sort(
      (a, b) => ROLE_ORDER.indexOf(a.role) - ROLE_ORDER.indexOf(b.role) || compareText(a.topic, b.topic),
    );
  }
}

/** Judges each application by itself, so that one's recovered input never hides another's missing one. */
export function judgeApplications(programs: Program[], facts: ClusterFacts, context: Context): JudgedApplication[] {
  const idleState = idleStateTopicsOf(programs, facts);
  const named = programs.map((program) => judgeProgram(program, idleState.get(program) ?? [], context));
  const unnamed = judgeUnnamedProducers(named, context);
  const explained = new Set([...named, ...unnamed].flatMap(({ application }) => application.consumerGroups));
  const strayGroups = [...context.ledger.commitsByGroup.keys()].filter((group) => !explained.has(group));
  return [...named, ...unnamed, ...strayGroups.map((group) => judgeStrayGroup(group, context))];
}

function judgeProgram(program: Program, idleState: string[], context: Context): JudgedApplication {
  const { name, kind, histories, groups } = program;
  const { commitsByGroup, topicsByNamedGroup } = context.ledger;
  const ties = new Ties(context);
  for (const history of histories) {
    ties.add('writes', 'transaction-state-log', history.topics);
    for (const [source, topics] of history.sightings ?? []) ties.add('writes', source, topics);
  }
  ties.addCommitsOf(groups);
  const namedGroup = groupNamesOf(program).find((group) => topicsByNamedGroup.has(group) || commitsByGroup.has(group));
  if (namedGroup !== undefined) {
    ties.add('reads', 'consumer-groups', topicsByNamedGroup.get(namedGroup));
    if (groups.length === 0) ties.add('reads', 'consumer-groups', commitsByGroup.get(namedGroup)?.topics);
  }
  ties.add('state', 'streams-topic-name', idleState);

  const lastActiveAt = histories.reduce((latest, history) => Math.max(latest, history.lastActiveAt), -1);
  const application: TransactionalApplication = {
    name,
    kind,
    transactionalIds: histories.map(({ label }) => label).sort(compareText),
    idCount: sumOf(histories, ({ idCount }) => idCount),
    consumerGroups: unique(namedGroup === undefined ? groups : [...groups, namedGroup]).sort(compareText),
    readProcessWrite: groups.length > 0 || namedGroup !== undefined || histories.some((one) => one.commitsOffsets),
    ties: ties.list(),
    warnings: [],
    lastActiveAt: lastActiveAt < 0 ? undefined : lastActiveAt,
  };
  const isInLog = histories.some(({ topics }) => [...topics].some((topic) => !context.holdsOffsets(topic)));
  application.warnings = warningsOf(application, isInLog);
  const hasOutputs = isInLog || application.ties.some(({ role }) => role === 'writes');
  const hasRun = groups.length > 0 || histories.some(({ topics, hasLostHistory }) => topics.size > 0 || hasLostHistory);
  return { application, unresolvedReason: !hasOutputs && hasRun ? reasonOf(program, lastActiveAt) : undefined };
}

function reasonOf({ histories }: Program, lastActiveAt: number): string {
  if (histories.some(({ topics }) => topics.size > 0)) return REASONS.offsetsOnly;
  if (lastActiveAt >= 0) return REASONS.compacted;
  return histories.some(({ records }) => records > 0) ? REASONS.expired : REASONS.listed;
}

/** A Streams application also reads its own repartition topics, which are not where its data comes from. */
export function lacksInputs({ name, readProcessWrite, ties }: TransactionalApplication): boolean {
  const isOwn = (topic: string): boolean => topic.startsWith(`${name}-`) && isStreamsInternalTopic(topic);
  return readProcessWrite && !ties.some(({ role, topic }) => role === 'reads' && !isOwn(topic));
}

function warningsOf(application: TransactionalApplication, isInLog: boolean): string[] {
  const { name, kind, ties } = application;
  const writes = ties.some(({ role }) => role === 'writes');
  return [
    lacksInputs(application) &&
      `${name} is read-process-write, and its consumed input topics are not captured; review before cutover.`,
    kind === 'flink' &&
      `${name} has the ids of a Flink sink. Flink commits no offsets in its transactions, so its inputs cannot be seen.`,
    !isInLog && !writes && `The output topics of ${name} are not known; ask its owners before cutover.`,
    !isInLog &&
      writes &&
      `${name} was seen outside the transaction log only, so some of its outputs and inputs may be missing.`,
  ].filter((warning) => warning !== false);
}

/** Topics named like a Streams application's state that no transaction wrote. The longest known name owns each. */
function idleStateTopicsOf(programs: Program[], facts: ClusterFacts): Map<Program, string[]> {
  const streams = new Map(programs.filter(({ kind }) => kind === 'streams').map((program) => [program.name, program]));
  const written = new Set(programs.flatMap(({ histories }) => histories.flatMap(writtenTopicsOf)));
  const idle = new Map<Program, string[]>();
  for (const topic of facts.topics.filter((name) => isStreamsInternalTopic(name) && !written.has(name))) {
    // The name of a store or an operator stands between the application's id and the ending.
    const owner = prefixesOf(topic)
      .slice(1)
      .find((prefix) => streams.has(prefix) || facts.consumerGroups.has(prefix));
    const program = owner === undefined ? undefined : streams.get(owner);
    if (program) addTo(idle, program, topic);
  }
  return idle;
}

/** An earlier producer id of a known application says nothing new, and is left out. */
function judgeUnnamedProducers(named: JudgedApplication[], context: Context): JudgedApplication[] {
  const knownByTopic = new Map<string, { topics: Set<string>; consumes: boolean }[]>();
  for (const { application } of named) {
    const topics = new Set(application.ties.map(({ topic }) => topic));
    for (const topic of topics) addTo(knownByTopic, topic, { topics, consumes: application.readProcessWrite });
  }
  const isNews = ({ ties, readProcessWrite }: TransactionalApplication): boolean =>
    ties[0] !== undefined &&
    !knownByTopic
      .get(ties[0].topic)
      ?.some(({ topics, consumes }) => (consumes || !readProcessWrite) && ties.every(({ topic }) => topics.has(topic)));
  return [...context.ledger.unnamedProducers.values()]
    .map((producer) => describeUnnamed(producer, context))
    .filter(isNews)
    .map((application) => ({ application, unresolvedReason: undefined }));
}

function describeUnnamed({ source, topics, groups }: UnnamedProducer, context: Context): TransactionalApplication {
  const ties = new Ties(context);
  ties.add('writes', source, topics);
  ties.addCommitsOf(groups);
  const name = `unnamed producer of ${someOf(topics.filter(context.couples))}`;
  return unnamedApplication(name, groups, groups.length > 0 || topics.includes(OFFSETS_TOPIC), ties);
}

function judgeStrayGroup(group: string, context: Context): JudgedApplication {
  const ties = new Ties(context);
  ties.addCommitsOf([group]);
  const application = unnamedApplication(`unnamed producer in group ${group}`, [group], true, ties);
  return { application, unresolvedReason: REASONS.committer };
}

function unnamedApplication(
  name: string,
  consumerGroups: string[],
  readProcessWrite: boolean,
  ties: Ties,
): TransactionalApplication {
  const application: TransactionalApplication = {
    name,
    kind: 'unnamed',
    transactionalIds: [],
    idCount: 0,
    consumerGroups,
    readProcessWrite,
    ties: ties.list(),
    warnings: [],
    lastActiveAt: undefined,
  };
  return { ...application, warnings: warningsOf(application, false) };
}
