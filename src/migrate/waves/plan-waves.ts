import { compareText, sumOf, unique } from '../../model/collections.ts';
import type { LeftTopic, WaveLimits, WavePlan } from '../../model/waves.ts';
import { plural, someOf } from '../../text/format.ts';
import { belongsToTheCluster } from '../cluster-topics.ts';
import { absorb, type Bundle, Bundles, fitTogether } from './bundles.ts';
import { describeWaves } from './describe-waves.ts';
import { topicsNamedBy, type WaveInput, type WaveTopic } from './input.ts';
import { readersOf, topicsThatMove, untracedNeeds } from './needs.ts';

/** How many of the latest waves a bundle is offered to. All of them would fill waves a little better, in quadratic time. */
const OPEN_WAVES = 16;

/** The result depends on what the input holds, and not on the order in which it holds it. */
export function planWaves(input: WaveInput): WavePlan {
  const { clusterId, limits, transactions } = input;
  const topics = input.topics.toSorted((a, b) => compareText(a.name, b.name));
  const candidates = topics.filter(({ name }) => !belongsToTheCluster(name));
  const bundles = new Bundles(candidates);
  for (const group of transactions?.groups ?? []) bundles.join(bundles.of(group.topics));

  const isMoving = topicsThatMove(candidates, bundles, transactions);
  const moving = candidates.filter((topic) => isMoving.has(topic));
  const left = topics.filter((topic) => !isMoving.has(topic));
  const readers = readersOf(moving);
  bundles.joinReaders(readers, limits);

  const packed = pack(bundles.of(moving.map(({ name }) => name)), limits);
  return {
    clusterId,
    limits,
    transactionsFoundAt: transactions?.foundAt,
    waves: describeWaves(quietestFirst(packed, limits), readers, input),
    leftBehind: left.map(leftBehind),
    unresolved: [...planNotes(input), ...untracedNeeds(moving, left)],
  };
}

function leftBehind({ name: topic, reason = '' }: WaveTopic): LeftTopic {
  return belongsToTheCluster(topic)
    ? { topic, kind: 'internal', reason: 'The cluster keeps this topic for itself.' }
    : { topic, kind: 'unused', reason };
}

/** A team's bundles are placed one after the other, the largest first, so that it takes part in few waves. */
function pack(bundles: Bundle[], limits: WaveLimits): Bundle[] {
  const keyed = bundles.map((bundle) => ({ bundle, team: firstTeamOf(bundle) }));
  keyed.sort((a, b) => compareText(a.team, b.team) || b.bundle.topics - a.bundle.topics);
  const waves: Bundle[] = [];
  let open: Bundle[] = [];
  for (const { bundle } of keyed) {
    const wave = open.find((candidate) => fitTogether([candidate, bundle], limits));
    if (wave) absorb(wave, bundle);
    else {
      waves.push(bundle);
      open = [...open, bundle].filter(({ topics }) => topics !== limits.topics).slice(-OPEN_WAVES);
    }
  }
  return waves;
}

function firstTeamOf({ members }: Bundle): string {
  let first: string | undefined;
  for (const { team } of members) if (team !== undefined && (first === undefined || team < first)) first = team;
  return first ?? '';
}

/** The first cutovers are the rehearsal, so they carry the least. Those past a limit come last. */
function quietestFirst(waves: Bundle[], limits: WaveLimits): Bundle[] {
  return waves
    .map((wave) => ({
      wave,
      tooLarge: Number(!fitTogether([wave], limits)),
      // In whole bytes, since the sum of floats would depend on their order.
      traffic: sumOf(wave.members, ({ bytesPerSecond = 0 }) => Math.ceil(bytesPerSecond)),
    }))
    .sort((a, b) => a.tooLarge - b.tooLarge || a.traffic - b.traffic)
    .map(({ wave }) => wave);
}

function planNotes({ topics, transactions, blindSpots }: WaveInput): string[] {
  if (!transactions) {
    return [
      'Transaction groups are not known, so a wave may split one. Run `topicwise migrate transactions` first.',
      ...blindSpots,
    ];
  }
  const existing = new Set(topics.map(({ name }) => name));
  const missing = topicsNamedBy(transactions)
    .filter((name) => !existing.has(name) && !belongsToTheCluster(name))
    .sort();
  const hidden = `Transactions used ${plural(missing.length, 'topic')} that the cluster does not list: ${someOf(missing)}. One that is only hidden from this key has to move with its group.`;
  return unique([...transactions.unresolved, ...(missing.length > 0 ? [hidden] : []), ...blindSpots]);
}
