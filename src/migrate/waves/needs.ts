import { addTo } from '../../model/collections.ts';
import type { Bundles } from './bundles.ts';
import { readerName } from './describe-waves.ts';
import type { Transactions, WaveTopic } from './input.ts';

/** The topics of each consumer group, connector and statement, by the name that messages call it. */
export function readersOf(topics: WaveTopic[]): Map<string, string[]> {
  const readers = new Map<string, string[]>();
  for (const { name, dependants = [] } of topics) {
    for (const dependant of dependants) {
      const reader = readerName(dependant);
      if (reader !== undefined && readers.get(reader)?.at(-1) !== name) addTo(readers, reader, name);
    }
  }
  return readers;
}

/**
 * Every topic that is not unused moves, and takes along its transaction group and all topics of whatever uses it.
 * A stopped application whose state moves would otherwise start again without its input or its output.
 */
export function topicsThatMove(
  topics: WaveTopic[],
  bundles: Bundles,
  transactions: Transactions | undefined,
): Set<WaveTopic> {
  const needs = readersOf(topics);
  // A Streams application has one name for its transactions and its group.
  const writers = [
    ...(transactions?.applications ?? []),
    ...(transactions?.groups ?? []).flatMap(({ applications, topics: written }) =>
      applications.map((name) => ({ name, topics: written.slice(0, 1) })),
    ),
  ];
  for (const { name, topics: written } of writers) {
    for (const topic of written) addTo(needs, readerName({ kind: 'group', name }) ?? name, topic);
  }
  const usersOf = new Map<string, string[]>();
  for (const [user, names] of needs) for (const name of names) addTo(usersOf, name, user);

  // A set's loop also visits what is added while it runs.
  const moving = new Set(bundles.all().filter(({ members }) => members.some(({ verdict }) => verdict !== 'unused')));
  for (const { members } of moving) {
    for (const user of members.flatMap(({ name }) => usersOf.get(name) ?? [])) {
      for (const bundle of bundles.of(needs.get(user) ?? [])) moving.add(bundle);
      needs.delete(user);
    }
  }
  return new Set([...moving].flatMap(({ members }) => members));
}

/** What a Streams application only writes, or reads as a global table, leaves no trace in its group. */
export function untracedNeeds(moving: WaveTopic[], left: WaveTopic[]): string[] {
  const movesStreams = moving.some(({ dependants = [] }) => dependants.some(({ kind }) => kind === 'streams'));
  if (!movesStreams || !left.some(({ verdict }) => verdict === 'unused')) return [];
  return [
    'Streams applications move, and nothing shows the global tables or the plain output of one that is stopped. Check their topologies against the unused topics under "Don\'t migrate".',
  ];
}
