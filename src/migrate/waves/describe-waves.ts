import { addTo, groupBy, sumOf, unique } from '../../model/collections.ts';
import type { Dependant, DependantKind } from '../../model/graph.ts';
import type { Wave, WaveLimits } from '../../model/waves.ts';
import { formatBytes, formatCount, plural, someOf } from '../../text/format.ts';
import type { Bundle } from './bundles.ts';
import type { Transactions, WaveInput, WaveTopic } from './input.ts';

/** A Streams application and a ksqlDB query are also the consumer group of the same name. */
const READERS: Partial<Record<DependantKind, string>> = {
  group: 'Consumer group',
  streams: 'Consumer group',
  ksqldb: 'Consumer group',
  connector: 'Connector',
  statement: 'Flink statement',
  connect: 'Connect cluster',
};

/** What has to be set up again by hand on the other cluster. */
const BY_HAND: Partial<Record<DependantKind, string>> = {
  mirror: 'Cluster linking',
  tableflow: 'Tableflow',
  registry: 'A schema registry',
};

type Group = Transactions['groups'][number];

/** Undefined for a dependant that does not read or write the topic. */
export function readerName({ kind, name }: Pick<Dependant, 'kind' | 'name'>): string | undefined {
  return READERS[kind] && `${READERS[kind]} ${name}`;
}

export function describeWaves(bundles: Bundle[], readers: Map<string, string[]>, input: WaveInput): Wave[] {
  const { transactions, limits } = input;
  const waveOf = new Map<string, number>();
  for (const [wave, { members }] of bundles.entries()) for (const { name } of members) waveOf.set(name, wave);
  const wavesOf = (topics: string[]): number[] => unique(topics.flatMap((topic) => waveOf.get(topic) ?? []));
  const groupsIn = groupBy(transactions?.groups ?? [], ({ topics }) => wavesOf(topics)[0]);
  const applicationsIn = groupBy(transactions?.applications ?? [], ({ topics }) => wavesOf(topics)[0]);
  const unconfirmedIn = groupBy(unique(transactions?.unconfirmedTopics ?? []), (topic) => waveOf.get(topic));
  const splitIn = splitReaders(readers, wavesOf);
  const anyTeam = bundles.some(({ members }) => members.some(({ team }) => team !== undefined));

  return bundles.map((bundle, wave): Wave => {
    const { members } = bundle;
    const groups = groupsIn.get(wave) ?? [];
    const dependants = groupBy(
      members.flatMap((topic) => topic.dependants ?? []),
      ({ kind }) => kind,
    );
    const named = (...kinds: DependantKind[]): string[] =>
      kinds.flatMap((kind) => dependants.get(kind) ?? []).map(({ name }) => name);
    const total = (figure: 'partitions' | 'bytes' | 'bytesPerSecond'): number | undefined =>
      members.every((topic) => topic[figure] !== undefined)
        ? sumOf(members, (topic) => Math.ceil(topic[figure] ?? 0))
        : undefined;
    return {
      number: wave + 1,
      topics: members.map(({ name }) => name).sort(),
      partitions: total('partitions'),
      bytes: total('bytes'),
      bytesPerSecond: total('bytesPerSecond'),
      transactionGroups: sorted(groups.map(({ name }) => name)),
      applications: sorted([
        ...groups.flatMap(({ applications }) => applications),
        ...(applicationsIn.get(wave) ?? []).map(({ name }) => name),
        ...named('streams', 'ksqldb', 'statement'),
      ]),
      consumerGroups: sorted(named('group')),
      connectors: sorted(named('connector')),
      subjects: sorted(named('subject')),
      teams: sorted(members.flatMap(({ team }) => team ?? [])),
      warnings: excesses(bundle, groups, limits),
      unresolved: [
        ...transactionNotes(groups, unconfirmedIn.get(wave) ?? [], transactions),
        ...sorted(splitIn.get(wave) ?? []),
        ...topicNotes(members, limits, anyTeam),
      ],
    };
  });
}

function splitReaders(readers: Map<string, string[]>, wavesOf: (topics: string[]) => number[]): Map<number, string[]> {
  const notes = new Map<number, string[]>();
  for (const [reader, topics] of readers) {
    const waves = wavesOf(topics).sort((a, b) => a - b);
    if (waves.length < 2) continue;
    const numbers = someOf(
      waves.map((wave) => String(wave + 1)),
      6,
    );
    const note = `${reader} uses topics in waves ${numbers}, so it has to run against both clusters until the last of them.`;
    for (const wave of waves) addTo(notes, wave, note);
  }
  return notes;
}

function excesses(bundle: Bundle, groups: Group[], limits: WaveLimits): string[] {
  const what =
    groups.length > 0
      ? `Transaction group ${someOf(sorted(groups.map(({ name }) => name)))}`
      : `Topic ${bundle.members[0]?.name}`;
  const excess = (limit: keyof WaveLimits, format: (amount: number) => string, unit: string): string[] => {
    const most = limits[limit];
    if (most === undefined || bundle[limit] <= most) return [];
    return [
      `${what} has ${format(bundle[limit])}${unit}, over the limit of ${format(most)}. It cannot be split, so it has a wave of its own.`,
    ];
  };
  return [
    ...excess('topics', formatCount, ' topics'),
    ...excess('partitions', formatCount, ' partitions'),
    ...excess('bytes', formatBytes, ''),
  ];
}

function transactionNotes(groups: Group[], unconfirmed: string[], transactions: Transactions | undefined): string[] {
  const holders = groupBy(
    groups.flatMap(({ topics }) => unique(topics)),
    (topic) => topic,
  );
  const repeated = [...holders].filter(([, times]) => times.length > 1).map(([topic]) => topic);
  return [
    !transactions && 'Transaction groups are not known, so transactions may tie these topics to other waves.',
    transactions?.complete === false &&
      'Transaction discovery is incomplete, so transactions may tie these topics to other waves.',
    unconfirmed.length > 0 &&
      `Written in transactions, perhaps together with other topics: ${someOf(unconfirmed.toSorted())}.`,
    repeated.length > 0 && `In more than one transaction group: ${someOf(repeated.sort())}.`,
    ...sorted(groups.flatMap(({ name, warnings }) => warnings.map((warning) => `${name}: ${warning}`))),
  ].filter((sentence) => sentence !== false);
}

function topicNotes(topics: WaveTopic[], limits: WaveLimits, anyTeam: boolean): string[] {
  const note = (applies: (topic: WaveTopic) => boolean, sentence: (which: string) => string): string[] => {
    const names = topics.filter(applies).map(({ name }) => name);
    return names.length === 0 ? [] : [sentence(`${plural(names.length, 'topic')} (${someOf(names.sort())})`)];
  };
  return [
    ...Object.entries(BY_HAND).flatMap(([kind, service]) =>
      note(
        ({ dependants = [] }) => dependants.some((dependant) => dependant.kind === kind),
        (which) => `${service} depends on ${which}, and has to be set up again.`,
      ),
    ),
    ...note(
      ({ verdict }) => verdict === 'unknown',
      (which) => `It is not known whether ${which} can stay behind.`,
    ),
    ...note(
      ({ verdict }) => verdict === 'quiet',
      (which) => `No use was seen of ${which}. Retire what nobody needs before it is moved.`,
    ),
    ...note(
      ({ verdict }) => verdict === 'unused',
      (which) => `Unused, but needed by a transaction group or an application that moves: ${which}.`,
    ),
    ...note(
      ({ team }) => anyTeam && team === undefined,
      (which) => `No team owns ${which}.`,
    ),
    ...(['partitions', 'bytes'] as const).flatMap((figure) =>
      note(
        (topic) => limits[figure] !== undefined && topic[figure] === undefined,
        (which) => `The ${figure} of ${which} are not known, so the wave may be over that limit.`,
      ),
    ),
  ];
}

function sorted(names: string[]): string[] {
  return unique(names).sort();
}
