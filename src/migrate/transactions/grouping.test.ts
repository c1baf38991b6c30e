import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  commitKey,
  compacted,
  feed,
  feedCommit,
  stateRecord,
  transaction,
} from '../../../test/support/transaction-log.ts';
import { type ClusterFacts, noClusterFacts } from './cluster-facts.ts';
import { type GroupingPolicy, groupTransactions, markIncomplete } from './grouping.ts';
import { OFFSETS_TOPIC } from './id-history.ts';
import { Ledger } from './ledger.ts';
import { ledgerOf } from './observed.ts';
import { restoreLedger, saveLedger } from './saved-ledger.ts';
import { STATUS } from './state-record.ts';
import { chainBetween } from './why.ts';

const THREAD = '3f2c9a1e-7b44-4d0a-9c1d-5e8a2b6f0c11-1';
const OTHER_THREAD = '00000000-7b44-4d0a-9c1d-123456789012-2';

/** Producer ids count from 0, in the order given. */
function logged(topicsById: Record<string, string[]>): Ledger {
  const records = Object.entries(topicsById).flatMap(([id, topics], producerId) =>
    topics.length > 0 ? transaction(id, producerId, topics) : [compacted(id, producerId)],
  );
  return feed(new Ledger(), records);
}

function judge(ledger: Ledger, facts: Partial<ClusterFacts> = {}, policy: Partial<GroupingPolicy> = {}) {
  const result = groupTransactions(
    ledger,
    { ...noClusterFacts(), ...facts },
    { includeInternalTopics: false, connectOffsetsTopics: [], ...policy },
    { clusterId: 'c', observedSince: 0, generatedAt: 0 },
  );
  return {
    ...result,
    sets: result.groups.map(({ topics }) => topics),
    lost: result.unresolved.map(({ name }) => name),
  };
}

describe('grouping', () => {
  const workloads = fc.array(
    fc.uniqueArray(fc.constantFrom(...'abcdefghijkl', '__proto__x', 'constructor'), { minLength: 1, maxLength: 3 }),
  );

  test('two topics share a group exactly when a chain of transactions leads from one to the other', () => {
    fc.assert(
      fc.property(workloads, (lists) => {
        const result = judge(logged(Object.fromEntries(lists.map((topics, at) => [`app${at}`, topics]))));
        let sets: string[][] = [];
        for (const topics of lists.map((list) => list.filter((topic) => !topic.startsWith('__')))) {
          const meets = (set: string[]) => set.some((topic) => topics.includes(topic));
          sets = [...sets.filter((set) => !meets(set)), [...new Set([...topics, ...sets.filter(meets).flat()])].sort()];
        }
        const expected = sets.filter((set) => set.length > 0);
        expect([...result.sets, ...result.individualTopics.map((topic) => [topic])].sort()).toEqual(expected.sort());
        for (const [first, last] of expected.flatMap((one) => expected.map((other) => [one[0], other.at(-1) ?? '']))) {
          const together = expected.some((set) => set.includes(first) && set.includes(last));
          expect(chainBetween(result, first, last) !== undefined).toBe(together);
        }
      }),
    );
  });

  test('groups are numbered by size, then by their first topic', () => {
    const { groups } = judge(logged({ one: ['x', 'y'], two: ['a', 'b'], three: ['p', 'q', 'r'] }));
    expect(groups.map(({ name, topics }) => `${name} ${topics[0]}`)).toEqual(['group-1 p', 'group-2 a', 'group-3 x']);
  });

  test('internal topics tie nothing, unless they are asked for', () => {
    const ledger = logged({ one: ['a', '__x'], two: ['b', '__x'] });
    expect(judge(ledger).individualTopics).toEqual(['a', 'b']);
    expect(judge(ledger, {}, { includeInternalTopics: true }).sets).toEqual([['__x', 'a', 'b']]);
  });

  test('an incomplete result calls no topic individual', () => {
    expect(markIncomplete(judge(logged({ one: ['a'] })), ['Why.'])).toMatchObject({
      individualTopics: [],
      unconfirmedTopics: ['a'],
    });
  });

  test('producers that are described directly group as logged ones do', () => {
    const producers = [
      { transactionalId: 'a', topics: ['out'], consumed: { group: 'g', topics: ['in'] } },
      { transactionalId: 'b', topics: [] },
    ];
    expect(judge(ledgerOf(producers, 5))).toMatchObject({ sets: [['in', 'out']], lost: ['b'] });
  });
});

describe('inputs', () => {
  test('are joined on every producer id that the transactional id ever had, 0 included', () => {
    const ledger = feed(
      new Ledger(),
      [0, 1000].flatMap((producerId) => transaction('app', producerId, ['out', OFFSETS_TOPIC])),
    );
    feedCommit(ledger, commitKey('old', 'first-in'), 0);
    feedCommit(ledger, commitKey('new', 'second-in'), 1000);
    expect(judge(ledger).sets).toEqual([['first-in', 'out', 'second-in']]);
  });

  test('that are missing keep a single output from being individual', () => {
    const { groups, individualTopics } = judge(logged({ app: ['out', OFFSETS_TOPIC] }));
    expect(individualTopics).toEqual([]);
    expect(groups).toMatchObject([
      { topics: ['out'], readProcessWrite: true, warnings: [expect.stringContaining('not captured')] },
    ]);
  });

  test("of one application do not hide another's missing ones", () => {
    const ledger = logged({ seen: ['out', OFFSETS_TOPIC], unseen: ['out', OFFSETS_TOPIC] });
    feedCommit(ledger, commitKey('g', 'in'), 0);
    expect(judge(ledger).groups[0].warnings).toEqual([expect.stringMatching(/^unseen .* not captured/)]);
  });

  test('reach every instance of a group, though compaction kept only the commit of one', () => {
    const ledger = logged({ 'worker-a': ['out-a', OFFSETS_TOPIC], 'worker-b': ['out-b', OFFSETS_TOPIC] });
    feedCommit(ledger, commitKey('g', 'in-1'), 0);
    feedCommit(ledger, commitKey('g', 'in-2'), 1);
    expect(judge(ledger).sets).toEqual([['in-1', 'in-2', 'out-a', 'out-b']]);
  });

  test.each([
    [`payments-processor-${THREAD}`, 'payments-processor', true],
    ['payments-processor-0_3', 'payments-processor', true],
    ['payments', 'payments', true],
    ['payments-2', 'payments', true],
    [`payments-processor-${THREAD}`, 'payments', false],
    ['payments-processor', 'payments', false],
  ])('by name: id %s and group %s', (id, group, isTied) => {
    const ledger = logged({ [id]: ['out', OFFSETS_TOPIC] });
    ledger.addNamedGroup(group, ['in']);
    expect(judge(ledger).sets).toEqual([isTied ? ['in', 'out'] : ['out']]);
  });

  test('are not guessed by name for a producer that commits no offsets', () => {
    const ledger = logged({ payments: ['out'] });
    ledger.addNamedGroup('payments', ['in']);
    expect(judge(ledger).individualTopics).toEqual(['out']);
  });

  test('that a plain commit overwrote are found under the name of the group that the producer commits to', () => {
    const ledger = logged({ 'payments-1': ['out', OFFSETS_TOPIC], other: ['overwritten'] });
    feedCommit(ledger, commitKey('payments', 'in'), 0);
    ledger.addNamedGroup('payments', ['in', 'overwritten']);
    ledger.addNamedGroup('payments-1', ['unrelated']);
    expect(judge(ledger).sets).toEqual([['in', 'out', 'overwritten']]);
  });

  test('are not individual where no transaction in the log wrote anything but offsets', () => {
    const ledger = logged({ filter: [OFFSETS_TOPIC], blind: [OFFSETS_TOPIC] });
    feedCommit(ledger, commitKey('g', 'in'), 0);
    expect(judge(ledger)).toMatchObject({ individualTopics: [], sets: [['in']], lost: ['blind', 'filter'] });
  });

  test('whose producer id the log no longer names are listed as unresolved, and held in a group', () => {
    const ledger = new Ledger();
    feedCommit(ledger, commitKey('g', 'in'), 77);
    expect(judge(ledger)).toMatchObject({ sets: [['in']], lost: ['unnamed producer in group g'] });
  });
});

describe('Kafka Streams', () => {
  test('threads are one application, and a compacted thread of it is not unresolved', () => {
    const result = judge(
      logged({ [`app-${THREAD}`]: ['a', OFFSETS_TOPIC], [`app-${OTHER_THREAD}`]: ['b', OFFSETS_TOPIC], 'app-0_1': [] }),
    );
    expect(result).toMatchObject({ sets: [['a', 'b']], lost: [] });
    expect(result.groups[0].applications).toMatchObject([{ name: 'app', kind: 'streams', idCount: 3 }]);
  });

  test('idle state goes to the application with the longest name that fits', () => {
    const own = [
      'pay-KTABLE-FK-JOIN-SUBSCRIPTION-RESPONSE-0000000014-topic',
      'pay-join-repartition',
      'pay-totals-changelog',
    ];
    const others = ['pay-out-totals-changelog', 'pay-changelog', 'pay-report', 'payday-totals-changelog'];
    const facts = { topics: [...own, ...others], consumerGroups: new Set(['pay', 'pay-out']) };
    expect(judge(logged({ [`pay-${THREAD}`]: ['a', OFFSETS_TOPIC] }), facts).sets).toEqual([['a', ...own]]);
  });

  test('its own repartition topic does not stand in for an input that is missing', () => {
    const ledger = logged({ [`app-${THREAD}`]: ['out', 'app-x-repartition', OFFSETS_TOPIC] });
    feedCommit(ledger, commitKey('app', 'app-x-repartition'), 0);
    expect(judge(ledger).groups[0].warnings).toEqual([expect.stringContaining('not captured')]);
  });

  test('ids with a random UUID are not one application because they share a prefix', () => {
    expect(judge(logged({ [`tx-${THREAD}`]: ['a'], [`tx-${OTHER_THREAD}`]: ['b'] })).individualTopics).toEqual([
      'a',
      'b',
    ]);
  });
});

describe('Kafka Connect', () => {
  const withWorkers = (topicsById: Record<string, string[]>) =>
    feed(logged(topicsById), [stateRecord('connect-cluster-etl', { producerId: 99, status: STATUS.empty })]);

  test('its usual offsets topic chains no connectors, and the tasks of one stay together', () => {
    const result = judge(
      logged({
        'w-src-1-0': ['a', 'connect-offsets'],
        'w-src-1-1': ['b', 'connect-offsets'],
        'w-src-2-0': ['c', 'connect-offsets'],
      }),
    );
    expect(result).toMatchObject({
      sets: [['a', 'b']],
      individualTopics: ['c'],
      connectOffsetsTopics: [{ topic: 'connect-offsets', connectors: ['w-src-1', 'w-src-2'] }],
    });
  });

  test("the leader's id gives the workers away", () => {
    const ledger = logged({ 'connect-cluster-etl': ['configs'], 'etl-x-0': ['a', 'marks'], 'etl-y-0': ['b', 'marks'] });
    expect(judge(ledger).individualTopics).toEqual(['a', 'b', 'configs']);
  });

  test('without such a leader, ids that start with the name of a group are no connectors', () => {
    const ledger = logged({ 'etl-x-0': ['a', 'shared'], 'etl-y-0': ['b', 'shared'] });
    expect(judge(ledger, { consumerGroups: new Set(['etl']) }).sets).toEqual([['a', 'b', 'shared']]);
  });

  test('a data topic that connectors share is not taken for it', () => {
    const named = withWorkers({ 'etl-x-0': ['data', 'x-offsets'], 'etl-y-0': ['data', 'y-offsets'] });
    expect(judge(named).individualTopics).toEqual(['data']);
    const unnamed = withWorkers({ 'etl-x-0': ['data', 'x-marks'], 'etl-y-0': ['data', 'y-marks'] });
    expect(judge(unnamed, { uncompactedTopics: new Set(['data']) }).sets).toEqual([['data', 'x-marks', 'y-marks']]);
  });

  test('where two topics could be it, both stay in the group until the user names one', () => {
    const ledger = withWorkers({ 'etl-x-0': ['a', 'both', 'marks'], 'etl-y-0': ['both', 'marks'] });
    expect(judge(ledger).sets).toEqual([['a', 'both', 'marks']]);
    expect(judge(ledger, {}, { connectOffsetsTopics: ['marks'] }).sets).toEqual([['a', 'both']]);
  });

  test('a topic of other applications is not taken for it by its name', () => {
    expect(judge(withWorkers({ 'etl-x-0': ['a', 'carbon-offsets'], other: ['b', 'carbon-offsets'] })).sets).toEqual([
      ['a', 'b', 'carbon-offsets'],
    ]);
  });

  test('a connector that was seen to write nothing but its offsets is unresolved', () => {
    expect(judge(logged({ 'w-quiet-0': ['connect-offsets'] })).lost).toEqual(['w-quiet']);
  });
});

describe('lost history', () => {
  test('compacted, expired and restarted ids are unresolved, and one that never ran a transaction is not', () => {
    const ledger = feed(new Ledger(), [
      compacted('compacted', 1),
      stateRecord('expired', null),
      stateRecord('restarted', { producerId: 2, epoch: 3, status: STATUS.empty }),
      ...[0, 1].map((epoch) => stateRecord('unused', { producerId: 3, epoch, status: STATUS.empty })),
    ]);
    expect(judge(ledger).lost).toEqual(['compacted', 'expired', 'restarted']);
  });

  test('a tombstone erases nothing that was learned', () => {
    expect(judge(feed(logged({ monthly: ['a', 'b'] }), [stateRecord('monthly', null)]))).toMatchObject({
      sets: [['a', 'b']],
      lost: [],
    });
  });

  test('a sighting resolves an id, ties the topics of a nameless producer, and adds nothing for an old producer id', () => {
    const ledger = logged({ lost: [], known: ['x', 'y'] });
    ledger.addSightings(
      'describe-producers',
      new Map([
        [0, ['a']],
        [50, ['p', 'q']],
        [51, ['x']],
      ]),
    );
    const { sets, lost, groups } = judge(ledger);
    expect([sets, lost]).toEqual([[['p', 'q'], ['x', 'y'], ['a']], []]);
    expect(groups.map(({ warnings }) => warnings.length)).toEqual([1, 0, 1]);
  });

  test('a nameless producer that commits offsets is no old producer id of one that only writes', () => {
    const ledger = logged({ writer: ['out'] });
    ledger.addSightings('describe-producers', new Map([[50, ['out', OFFSETS_TOPIC]]]));
    expect(judge(ledger)).toMatchObject({ individualTopics: [], sets: [['out']] });
  });
});

describe('numbered ids', () => {
  const checkpoints = (count: number, topicOf = (_: number) => 'out') =>
    Array.from({ length: count }, (_, at) =>
      transaction(`sink-${at % 4}-${Math.floor(at / 4)}`, at, [topicOf(at)]),
    ).flat();

  test("a Flink sink's fold into one family, which counts each id once and says that its inputs cannot be seen", () => {
    const ledger = feed(new Ledger(), [
      ...checkpoints(5000),
      stateRecord('sink-0-0', null),
      compacted('sink-9-9', 9999),
    ]);
    expect(ledger.ids.all()).toHaveLength(1);
    expect(ledger.ids.all()[0].producerIds.size).toBeLessThan(2048);
    const { groups, lost } = judge(ledger);
    expect(lost).toEqual([]);
    expect(groups).toMatchObject([
      {
        warnings: [expect.stringContaining('inputs cannot be seen')],
        applications: [{ transactionalIds: ['sink-*-*'], idCount: 5001 }],
      },
    ]);
  });

  test('a few with different topics stay apart, and hide no unresolved one', () => {
    expect(judge(logged({ 'job-2026-01': ['a'], 'job-2026-02': ['b'], 'job-2026-03': [] }))).toMatchObject({
      sets: [['a'], ['b']],
      lost: ['job-2026-03'],
    });
  });

  test('many that are used again and again are instances, and stay apart', () => {
    const records = Array.from({ length: 600 }, (_, at) =>
      [0, 1, 2].flatMap(() => transaction(`tenant-1-${at}`, at, [`t${at}`])),
    );
    expect(judge(feed(new Ledger(), records.flat())).individualTopics).toHaveLength(600);
  });

  test('reading in one go or across a restart gives the same result', () => {
    const records = [
      ...checkpoints(400, (at) => `out-${at % 2}`),
      compacted('lost', 900),
      ...transaction('app', 901, ['a', 'b']),
    ];
    const whole = feed(new Ledger(), records);
    fc.assert(
      fc.property(fc.nat(records.length), (cut) => {
        const saved = JSON.parse(JSON.stringify(saveLedger(feed(new Ledger(), records.slice(0, cut)))));
        const restarted = feed(restoreLedger(saved), records.slice(cut));
        expect([judge(restarted), restarted.stateLog]).toEqual([judge(whole), whole.stateLog]);
      }),
      { numRuns: 20 },
    );
  });
});
