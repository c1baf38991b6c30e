import { addTo, groupBy, sumOf, unique } from '../../model/collections.ts';
import type { TransactionalApplication } from '../../model/transactions.ts';
import type { ClusterFacts } from './cluster-facts.ts';
import { componentsOf } from './components.ts';
import type { IdHistory } from './id-history.ts';
import {
  numberedPartsOf,
  prefixesOf,
  streamsApplicationOf,
  withoutInstanceNumber,
  workerGroupLedBy,
} from './id-shapes.ts';
import type { Ledger } from './ledger.ts';

const USUAL_OFFSETS_TOPIC = /^(?:connect-offsets|mm2-offsets\..+\.internal)$/;

/** With fewer ids of known topics than this, a numbered id that has none is not assumed to be their like. */
const IDS_THAT_MAKE_A_SINK = 3;

/** The transactional ids that belong to one program. */
export interface Program {
  name: string;
  kind: Exclude<TransactionalApplication['kind'], 'unnamed'>;
  histories: IdHistory[];
  /** The consumer groups that one of its producer ids committed to. */
  groups: string[];
  /** For a connector, the group of its workers, where that is known. */
  workerGroup?: string;
}

export function writtenTopicsOf(history: IdHistory): string[] {
  const sighted = [...(history.sightings?.values() ?? [])].flatMap((topics) => [...topics]);
  return unique([...history.topics, ...sighted]);
}

/** Sorts the ids into programs by their shape. A shape alone never merges ids that the evidence tells apart. */
export function programsOf(ledger: Ledger, facts: ClusterFacts, offsetsTopics: readonly string[] = []): Program[] {
  const histories = ledger.ids.all();
  const groupsByProducerId = ledger.groupsByProducerId();
  const groupsOf = (history: IdHistory): string[] =>
    unique([...history.producerIds].flatMap((producerId) => groupsByProducerId.get(producerId) ?? []));
  // Workers that are not exactly-once have a group too, but no such leader, and no transactional id is theirs.
  const workers = new Set(histories.flatMap(({ id }) => workerGroupLedBy(id) ?? []));
  const isGroup = (name: string): boolean =>
    facts.consumerGroups.has(name) || ledger.commitsByGroup.has(name) || ledger.topicsByNamedGroup.has(name);
  const writesOffsets = (history: IdHistory): boolean =>
    writtenTopicsOf(history).some((topic) => USUAL_OFFSETS_TOPIC.test(topic) || offsetsTopics.includes(topic));
  const program = (kind: Program['kind'], name: string, members: IdHistory[]): Program => ({
    kind,
    name,
    histories: members,
    groups: unique(members.flatMap(groupsOf)),
  });

  const [streams, connectors, sinks] = [idsByName(), idsByName(), idsByName()];
  const programs: Program[] = [];
  for (const history of histories) {
    const groups = groupsOf(history);
    const consumes = history.commitsOffsets || groups.length > 0;
    const application = streamsApplicationIn(history, groups, isGroup);
    const connector = history.members || consumes ? undefined : withoutInstanceNumber(history.id);
    const prefix = consumes ? undefined : numberedPartsOf(history.id)?.prefix;
    if (history.members) programs.push(program(consumes ? 'producer' : 'flink', history.id, [history]));
    else if (application !== undefined) addTo(streams, application, history);
    else if (connector !== undefined && (workerOf(connector, workers) !== undefined || writesOffsets(history))) {
      addTo(connectors, connector, history);
    } else if (prefix !== undefined) addTo(sinks, prefix, history);
    else programs.push(program('producer', history.id, [history]));
  }
  return [
    ...programs,
    ...[...streams].map(([name, members]) => program('streams', name, members)),
    ...[...connectors].map(([name, tasks]) => ({
      ...program('connect', name, tasks),
      workerGroup: workerOf(name, workers),
    })),
    ...[...sinks].flatMap(([prefix, members]) =>
      splitSinks(members).map((sink) =>
        program(isSink(sink) ? 'flink' : 'producer', sink.length > 1 ? prefix : (sink[0]?.id ?? prefix), sink),
      ),
    ),
  ];
}

function idsByName(): Map<string, IdHistory[]> {
  return new Map();
}

/** Spring's `<prefix>-<random UUID>-<n>` has the same shape, but it is not named after its consumer group. */
function streamsApplicationIn(
  history: IdHistory,
  groups: string[],
  isGroup: (name: string) => boolean,
): string | undefined {
  const application = history.members ? undefined : streamsApplicationOf(history.id);
  if (application === undefined || groups.some((group) => group !== application)) return undefined;
  const onlyProduces = history.topics.size > 0 && !history.commitsOffsets;
  return isGroup(application) || !onlyProduces ? application : undefined;
}

function workerOf(connector: string, workers: Set<string>): string | undefined {
  return prefixesOf(connector).find((prefix) => workers.has(prefix));
}

/** Flink never stays with one id, even where it pools them. */
function isSink(histories: IdHistory[]): boolean {
  return histories.length > 1 || !histories.some(({ isReused }) => isReused);
}

/** Numbered ids that are too few to have been folded are one sink only as far as their topics meet. */
function splitSinks(histories: IdHistory[]): IdHistory[][] {
  const byKnowledge = groupBy(histories, (history) => writtenTopicsOf(history).length > 0);
  const sinks = componentsOf(byKnowledge.get(true) ?? [], writtenTopicsOf);
  const unknown = byKnowledge.get(false) ?? [];
  const isOneSink = sinks.length === 1 && sumOf(sinks, (sink) => sink.length) >= IDS_THAT_MAKE_A_SINK;
  if (isOneSink) return [histories];
  return unknown.length > 0 ? [...sinks, unknown] : sinks;
}

/**
 * The consumer groups that a program's inputs could be looked up under, best first. Besides Streams, only a program
 * that commits offsets in its transactions has any, and only the whole of its id counts, less an instance number.
 * Where its groups are known, the name only adds to one of them: a plain commit can overwrite a transactional one.
 */
export function groupNamesOf({ kind, name, histories, groups }: Program): string[] {
  if (kind === 'streams') return [name];
  const names = unique([name, withoutInstanceNumber(name) ?? name]);
  if (groups.length > 0) return names.filter((one) => groups.includes(one));
  return histories.some((history) => history.commitsOffsets) ? names : [];
}
