import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../../model/collections.ts';
import type { WaveLimits } from '../../model/waves.ts';
import type { Transactions, WaveInput, WaveTopic } from './input.ts';
import { planWaves } from './plan-waves.ts';

function transactionsOf(groups: string[][], more: Partial<Transactions> = {}): Transactions {
  return {
    groups: groups.map((topics, index) => ({
      name: `group-${index + 1}`,
      topics,
      applications: [`app-${index + 1}`],
      warnings: [],
    })),
    applications: [],
    individualTopics: [],
    unconfirmedTopics: [],
    deletedTopics: [],
    complete: true,
    unresolved: [],
    ...more,
  };
}

function inputOf(topics: (string | WaveTopic)[], groups: string[][] = [], limits: Partial<WaveLimits> = {}): WaveInput {
  return {
    clusterId: 'lkc-1',
    topics: topics.map((topic) => (typeof topic === 'string' ? { name: topic } : topic)),
    transactions: transactionsOf(groups),
    blindSpots: [],
    limits: { topics: undefined, partitions: undefined, bytes: undefined, ...limits },
  };
}

const readBy = (name: string, ...groups: string[]): WaveTopic => ({
  name,
  dependants: groups.map((group) => ({ kind: 'group', name: group })),
});
const topicsOf = (input: WaveInput) => planWaves(input).waves.map(({ topics }) => topics);

const maybe = <T>(arbitrary: fc.Arbitrary<T>) => fc.option(arbitrary, { nil: undefined });
const anyName = fc.oneof(
  { weight: 9, arbitrary: fc.nat(60).map((number) => `t${number}`) },
  fc.constantFrom('__proto__', 'constructor'),
);
const anyInput = fc
  .tuple(
    fc.uniqueArray(
      fc.record({
        name: anyName,
        partitions: maybe(fc.nat(30)),
        bytes: maybe(fc.nat(1000)),
        bytesPerSecond: maybe(fc.double({ min: 0, max: 100, noNaN: true })),
        team: maybe(fc.constantFrom('a', 'b', 'c')),
        verdict: maybe(fc.constantFrom('unused', 'in_use', 'held', 'unknown')),
        dependants: fc.array(
          fc.record({ kind: fc.constantFrom('group', 'connector', 'subject', 'mirror'), name: fc.nat(12).map(String) }),
          { maxLength: 2 },
        ),
      }),
      { selector: ({ name }) => name, size: 'medium', maxLength: 50 },
    ),
    fc.array(fc.array(anyName, { minLength: 1, maxLength: 6 }), { maxLength: 8 }),
    fc.record({
      topics: maybe(fc.integer({ min: 1, max: 12 })),
      partitions: maybe(fc.integer({ min: 1, max: 100 })),
      bytes: maybe(fc.nat(4000)),
    }),
  )
  .map(([topics, groups, limits]) => inputOf(topics as WaveTopic[], groups, limits));

describe('any plan', () => {
  it('has every topic in exactly one wave or left behind, and no empty wave', () => {
    fc.assert(
      fc.property(anyInput, (input) => {
        const { waves, leftBehind } = planWaves(input);
        const placed = [...waves.flatMap(({ topics }) => topics), ...leftBehind.map(({ topic }) => topic)];
        expect(placed.sort()).toEqual(input.topics.map(({ name }) => name).sort());
        expect(waves.filter(({ topics }) => topics.length === 0)).toEqual([]);
      }),
    );
  });

  it('splits no group, and leaves behind only what is unused', () => {
    fc.assert(
      fc.property(anyInput, (input) => {
        const { waves, leftBehind } = planWaves(input);
        const verdicts = new Map(input.topics.map(({ name, verdict }) => [name, verdict]));
        for (const { topics } of input.transactions?.groups ?? []) {
          const present = topics.filter((topic) => verdicts.has(topic));
          const places = present.map((topic) => waves.findIndex((wave) => wave.topics.includes(topic)));
          expect(new Set(places).size).toBeLessThanOrEqual(1);
        }
        for (const { topic } of leftBehind) expect(verdicts.get(topic)).toBe('unused');
      }),
    );
  });

  it('exceeds a limit only with a warning, and then only for what cannot be split', () => {
    fc.assert(
      fc.property(anyInput, (input) => {
        const { topics = Infinity, partitions = Infinity, bytes = Infinity } = input.limits;
        const grouped = new Set(input.transactions?.groups.flatMap((group) => group.topics));
        for (const wave of planWaves(input).waves) {
          const members = input.topics.filter(({ name }) => wave.topics.includes(name));
          const over =
            members.length > topics ||
            sumOf(members, (topic) => topic.partitions ?? 0) > partitions ||
            sumOf(members, (topic) => topic.bytes ?? 0) > bytes;
          expect(wave.warnings.length > 0).toBe(over);
          if (over && members.length > 1) expect(wave.topics.every((topic) => grouped.has(topic))).toBe(true);
        }
      }),
    );
  });

  it('is the same whatever the order of the input', () => {
    fc.assert(
      fc.property(anyInput, (input) => {
        const transactions = input.transactions as Transactions;
        const reversed: WaveInput = {
          ...input,
          topics: input.topics.map((topic) => ({ ...topic, dependants: topic.dependants?.toReversed() })).reverse(),
          transactions: {
            ...transactions,
            groups: transactions.groups.map((group) => ({ ...group, topics: group.topics.toReversed() })).reverse(),
          },
        };
        expect(planWaves(reversed)).toEqual(planWaves(input));
      }),
    );
  });
});

describe('planWaves', () => {
  it("keeps each reader's topics together, in spite of one that reads everything", () => {
    const input = inputOf(
      [readBy('a', 'x', 'all'), readBy('b', 'y', 'all'), readBy('c', 'x', 'all'), readBy('d', 'y', 'all')],
      [],
      { topics: 2 },
    );
    expect(topicsOf(input)).toEqual([
      ['a', 'c'],
      ['b', 'd'],
    ]);
    expect(planWaves(input).waves[0].unresolved).toEqual([
      expect.stringContaining('Consumer group all uses topics in waves 1, 2'),
    ]);
  });

  it('gives a group that is over a limit the last wave, alone', () => {
    const { waves } = planWaves(inputOf(['a', 'b', 'c', readBy('d', 'x')], [['a', 'b', 'c']], { topics: 2 }));
    expect(waves).toMatchObject([
      { topics: ['d'], consumerGroups: ['x'], warnings: [] },
      {
        topics: ['a', 'b', 'c'],
        applications: ['app-1'],
        warnings: [expect.stringContaining('group-1 has 3 topics, over the limit of 2')],
      },
    ]);
  });

  it('takes an unused topic along with its live group, and leaves a wholly unused group behind', () => {
    const unused = (name: string): WaveTopic => ({ name, verdict: 'unused' });
    const plan = planWaves(
      inputOf(
        ['live', unused('tied'), unused('x'), unused('y'), '__consumer_offsets'],
        [
          ['live', 'tied'],
          ['x', 'y'],
        ],
      ),
    );
    expect(plan.waves.map(({ topics }) => topics)).toEqual([['live', 'tied']]);
    expect(plan.leftBehind.map(({ topic, kind }) => `${topic} ${kind}`)).toEqual([
      '__consumer_offsets internal',
      'x unused',
      'y unused',
    ]);
  });

  it("moves applications' topics that only look internal", () => {
    const own = ['__debezium-heartbeat.shop', '_confluent-connect-offsets', '_confluent-ksql-x_command_topic'];
    expect(topicsOf(inputOf([...own, '__transaction_state', '_confluent-metrics'], []))).toEqual([own]);
  });

  it("puts the quietest wave first, and a team's topics together", () => {
    const topics = [...'abcd'].map((name, index) => ({
      name,
      team: `team-${index % 2}`,
      bytesPerSecond: index % 2 ? 1 : 100,
    }));
    expect(topicsOf(inputOf(topics, [], { topics: 2 }))).toEqual([
      ['b', 'd'],
      ['a', 'c'],
    ]);
  });

  it('does not count an unknown size as known', () => {
    const [wave] = planWaves(inputOf(['a', { name: 'b', bytes: 5 }], [], { bytes: 10 })).waves;
    expect(wave).toMatchObject({
      bytes: undefined,
      unresolved: [expect.stringContaining('The bytes of 1 topic (a) are not known')],
    });
  });

  it('says where the transaction groups cannot be trusted', () => {
    const transactions = transactionsOf([['a', 'hidden']], { complete: false, unconfirmedTopics: ['b'] });
    const plan = planWaves({ ...inputOf(['a', 'b']), transactions });
    expect(plan.unresolved).toEqual([expect.stringContaining('does not list: hidden')]);
    expect(plan.waves[0].unresolved).toEqual([
      expect.stringContaining('incomplete'),
      expect.stringContaining('other topics: b'),
    ]);
  });
});

describe('what moves', () => {
  const unused = (name: string, ...groups: string[]): WaveTopic => ({ ...readBy(name, ...groups), verdict: 'unused' });

  it("takes a stopped application's input and output along with its state, and whatever those need", () => {
    const state: WaveTopic = { name: 'app-changelog', verdict: 'held', dependants: [{ kind: 'streams', name: 'app' }] };
    const topics = [
      state,
      unused('input', 'app'),
      unused('output', 'next'),
      unused('lookup', 'next'),
      unused('old', 'gone'),
    ];
    const transactions = transactionsOf([], { applications: [{ name: 'app', topics: ['output'] }] });
    const plan = planWaves({ ...inputOf(topics), transactions });
    expect(plan.waves.flatMap((wave) => wave.topics)).toEqual(['app-changelog', 'input', 'lookup', 'output']);
    expect(plan.leftBehind.map(({ topic }) => topic)).toEqual(['old']);
    expect(plan.unresolved).toContainEqual(expect.stringContaining('global tables'));
  });
});
