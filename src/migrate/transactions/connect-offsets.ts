import { addTo, compareText, groupBy, unique } from '../../model/collections.ts';
import type { ConnectOffsetsTopic } from '../../model/transactions.ts';
import type { ClusterFacts } from './cluster-facts.ts';
import { type Program, writtenTopicsOf } from './programs.ts';

/**
 * Every transaction of an exactly-once connector writes its worker's offsets topic, which can have any name. Taking a
 * data topic for it would part topics that belong together, so a topic is named only where no other could be it.
 */
export function findConnectOffsetsTopics(
  programs: Program[],
  facts: ClusterFacts,
  named: readonly string[],
): ConnectOffsetsTopic[] {
  const writers = new Map<string, Program[]>();
  const candidates = new Map<Program, string[]>();
  for (const program of programs) for (const topic of topicsOf(program)) addTo(writers, topic, program);
  const onlyConnectorsWrite = new Set(
    [...writers].flatMap(([topic, all]) => (all.every(({ kind }) => kind === 'connect') ? [topic] : [])),
  );
  for (const program of programs.filter(({ kind }) => kind === 'connect')) {
    const topics = topicsOf(program).filter(
      (topic) => onlyConnectorsWrite.has(topic) && !facts.uncompactedTopics.has(topic),
    );
    if (topics.length > 0) candidates.set(program, topics);
  }

  const found = new Set(named.filter((topic) => writers.has(topic)));
  for (const connectors of groupBy(candidates.keys(), ({ workerGroup }) => workerGroup).values()) {
    const lists = connectors.map((connector) => candidates.get(connector) ?? []);
    for (const topic of offsetsTopicsAmong(lists.filter((topics) => !topics.some((topic) => named.includes(topic))))) {
      found.add(topic);
    }
  }
  return [...found].sort(compareText).map((topic) => ({
    topic,
    connectors: (writers.get(topic) ?? []).map(({ name }) => name).sort(compareText),
  }));
}

function topicsOf(program: Program): string[] {
  return unique(program.histories.flatMap(writtenTopicsOf));
}

/** Takes the candidates of each connector of one Connect cluster. */
function offsetsTopicsAmong(lists: string[][]): string[] {
  const saysOffsets = (topic: string): boolean => /offsets?(?![a-z])/i.test(topic);
  const listsWith = groupBy(lists.flat(), (topic) => topic);
  const inAll = [...listsWith].flatMap(([topic, uses]) => (uses.length === lists.length ? [topic] : []));
  const byName = lists.map((topics) => topics.filter(saysOffsets));
  const sharedByName = inAll.filter(saysOffsets);
  if (sharedByName.length === 1) return sharedByName;
  // A connector can have an offsets topic of its own, and then what the connectors share is data.
  if (byName.every((topics) => topics.length === 1)) return byName.flat();
  return lists.length > 1 && inAll.length === 1 ? inAll : [];
}
