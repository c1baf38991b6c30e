import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import type { BillLine } from '../model/bill.ts';
import { daysOf, monthPeriod } from '../model/blocks.ts';
import { groupBy, sumOf } from '../model/collections.ts';
import { type CostPolicy, SPLIT_RULES } from '../model/cost-policy.ts';
import type { OwnershipRule, SharedCostPolicy } from '../model/ownership.ts';
import type { Allocation } from '../model/split.ts';
import { rateCards } from '../providers/self-managed/rate-card.ts';
import { LINE_TYPES, meaningOf } from '../sources/confluent/line-types.ts';
import type { DayEvidence } from './cluster-day.ts';
import { withAliases } from './drivers.ts';
import { cardOn } from './ledger.ts';
import { Owners } from './owners/owners.ts';
import { splitBill } from './split-bill.ts';

const DAY = '2026-12-10';
const POLICY: CostPolicy = { missingMetrics: 'even_split', overrides: {}, excludedTopics: [], retryLimit: 3 };
const NOTHING: DayEvidence = { usage: undefined, inventory: undefined, failedSyncs: 0 };

function line(lineType: string, amount: number, resourceId = 'lkc-1'): BillLine {
  const clusterId = resourceId.startsWith('lkc-') ? resourceId : '';
  const blank = { resourceName: '', environmentId: '', product: '', unit: '', quantity: undefined };
  return {
    ...blank,
    ...meaningOf(lineType),
    provider: 'confluent',
    account: '',
    day: DAY,
    resourceId,
    clusterId,
    lineType,
    amount,
    listAmount: amount,
  };
}

function rateCardLines(id: string, day: string, cards, evidence: DayEvidence): BillLine[] {
  const card = cardOn(cards, day);
  return card ? rateCards.lines(id, day, card, evidence) : [];
}

type Measures = [name: string, bytesIn: number, bytesOut: number, retained: number];

function evidenceOf(measured: Measures[] | undefined, listed?: [string, number][], failedSyncs = 0): DayEvidence {
  const column = (at: 1 | 2 | 3) => Float64Array.from(measured ?? [], (topic) => topic[at]);
  const topics = measured?.map(([name]) => name) ?? [];
  return {
    failedSyncs,
    usage: measured && {
      ...{ clusterId: 'lkc-1', day: DAY, source: 'metrics_api', complete: true, coverage: 1, topics },
      ...{ receivedBytes: column(1), sentBytes: column(2), retainedBytes: column(3) },
      principals: { ids: topics.map((name) => `sa-${name}`), requestBytes: column(1), responseBytes: column(2) },
    },
    inventory: listed && {
      clusterId: 'lkc-1',
      topics: listed.map(([name]) => name),
      partitionCounts: listed.map(([, count]) => count),
      withoutMetrics: false,
    },
  };
}

function split(
  lines: BillLine[],
  evidence: DayEvidence,
  policy = POLICY,
  rules: OwnershipRule[] = [],
  sharedCost: SharedCostPolicy = 'separate',
) {
  const owners = new Owners({ rules });
  return splitBill(lines, {
    evidenceOf: (id) => (id ? evidence : NOTHING),
    policyOf: () => withAliases(policy, Object.entries(LINE_TYPES)),
    owners,
    sharedCost,
  });
}

function rowsOf(allocations: Allocation[]) {
  return allocations.flatMap(({ line: at, names, amounts, teams, method, reason }) =>
    names.map((name, row) => ({ line: at, name, team: teams[row], method, reason, amount: amounts[row] })),
  );
}

const brief = (allocations: Allocation[]) =>
  rowsOf(allocations).map((row) => `${row.name} ${row.amount} ${row.method} ${row.reason}`);

describe('any bill, evidence and settings', () => {
  const name = fc.constantFrom('a', 'b', 'c', '_confluent-x', '__proto__', '__UNATTRIBUTED__');
  const bytes = fc.oneof(fc.constantFrom(0, 1, Number.NaN), fc.double({ min: 0, max: 1e18, noNaN: true }));
  const byName = { selector: (entry: [string, ...number[]]) => entry[0] };
  const type = fc.constantFrom(
    'KAFKA_NETWORK_WRITE',
    'KAFKA_NETWORK_READ',
    'KAFKA_NUM_CKUS',
    'KAFKA_STORAGE',
    'KAFKA_PARTITION',
    'KAFKA_BASE',
    'TABLEFLOW_NUM_TOPICS',
    'TABLEFLOW_DATA_PROCESSED',
    'TABLEFLOW_STORAGE',
    'CLUSTER_LINKING_PER_LINK',
    'CLUSTER_LINKING_READ',
    'CLUSTER_LINKING_WRITE',
    'SUPPORT',
    'NEW',
  );
  const cases = fc.record({
    lines: fc.array(fc.tuple(type, fc.integer({ min: -1e11, max: 1e11 }), fc.constantFrom('lkc-1', 'lcc-1', '')), {
      maxLength: 6,
    }),
    measured: fc.option(fc.uniqueArray(fc.tuple(name, bytes, bytes, bytes), byName), { nil: undefined }),
    listed: fc.option(fc.uniqueArray(fc.tuple(name, fc.integer({ min: 1, max: 500 })), byName), { nil: undefined }),
    failedSyncs: fc.nat(4),
    policy: fc.record({
      missingMetrics: fc.constantFrom('even_split', 'skip'),
      overrides: fc.dictionary(type, fc.constantFrom(...SPLIT_RULES), { maxKeys: 2 }),
      excludedTopics: fc.subarray(['_confluent-*', 'a']),
      retryLimit: fc.constant(3),
    }),
    rules: fc.subarray([
      { team: 'one', topics: ['a'], principals: ['sa-a'] },
      { team: 'shared', topics: ['_*'] },
      { team: 'two', topics: ['b'] },
    ]),
    shared: fc.constantFrom<SharedCostPolicy>('separate', 'proportional', 'even'),
  });

  it('gives rows that add up to each line in both views, with its sign, in whatever order the topics come', () => {
    fc.assert(
      fc.property(cases, ({ lines: given, measured, listed, failedSyncs, policy, rules, shared }) => {
        const lines = given.map((one) => line(...one));
        const result = split(lines, evidenceOf(measured, listed, failedSyncs), policy, rules, shared);
        const reversed = split(
          lines,
          evidenceOf(measured?.toReversed(), listed?.toReversed(), failedSyncs),
          policy,
          rules,
          shared,
        );
        for (const view of ['topic', 'principal'] as const) {
          const rows = rowsOf(result[view]);
          expect(rowsOf(reversed[view])).toEqual(rows);
          for (const [at, { amount }] of lines.entries()) {
            const own = rows.filter((row) => row.line === at);
            expect(own.length).toBeGreaterThan(0);
            expect(sumOf(own, (row) => row.amount)).toBe(amount);
            expect(own.filter((row) => row.amount * amount < 0)).toEqual([]);
          }
        }
      }),
      { numRuns: 500 },
    );
  });

  const offsets = fc.oneof(fc.nat(3), fc.double({ min: 0, max: 1e12, noNaN: true }));
  const moved = fc.uniqueArray(fc.tuple(fc.constantFrom('g1', 'g2', 'g3', 'stray'), offsets), byName);
  const listOf = <T>(item: fc.Arbitrary<T>) => fc.option(fc.array(item, { maxLength: 3 }), { nil: undefined });
  const optional = fc.record({
    options: fc.record({
      readCost: fc.constantFrom('readers', 'readers', undefined),
      capacityCost: fc.constantFrom('binding_limit', undefined),
      addOnCost: fc.constantFrom('topics', undefined),
    }),
    quantity: fc.constantFrom(undefined, 0, 24, 240, 1e6),
    reads: fc.record({
      clusterId: fc.constant('lkc-1'),
      sampledMs: fc.constantFrom(1, 30_000_000, 86_400_000),
      topics: fc.uniqueArray(fc.record({ topic: name, written: offsets, held: offsets, moved }), {
        selector: ({ topic }) => topic,
      }),
    }),
    lists: fc.record({
      unitLimits: fc.constantFrom(
        undefined,
        { ingress_mbps: 25, egress_mbps: 75, partitions: 250 },
        { egress_mbps: 1 },
      ),
      tableflowTopics: listOf(name),
      mirrorSources: listOf(name),
      mirrors: listOf(fc.record({ link: fc.constantFrom('east', 'west'), topic: name })),
    }),
  });

  it('adds up under every option, and readers change who pays for a topic but not what it costs', () => {
    fc.assert(
      fc.property(cases, optional, (given, { options, quantity, reads, lists }) => {
        const bill = [...given.lines, ['KAFKA_NUM_CKUS', 1_000_001], ['KAFKA_NETWORK_READ', -77]];
        const lines = bill.map((one) => ({ ...line(...one), quantity }));
        const plain = evidenceOf(given.measured, given.listed, given.failedSyncs);
        const evidence = { ...plain, reads, inventory: plain.inventory && { ...plain.inventory, ...lists } };
        const rules = [...given.rules, { team: 'three', groups: ['g1', 'g2'] }, { team: 'shared', groups: ['g3'] }];
        const under = (chosen: object, known = evidence) =>
          split(lines, known, { ...given.policy, ...chosen }, rules, given.shared);
        const result = under(options);
        const rows = rowsOf(result.topic);
        for (const [at, { amount }] of lines.entries()) {
          const own = rows.filter((row) => row.line === at);
          expect(own.length).toBeGreaterThan(0);
          expect(sumOf(own, (row) => row.amount)).toBe(amount);
          expect(own.filter((row) => row.amount * amount < 0 || !Number.isInteger(row.amount))).toEqual([]);
        }
        expect(result.topic.flatMap(({ usage }) => [...usage]).filter((usage) => !(usage >= 0))).toEqual([]);
        const byTopic = (all: typeof rows) =>
          new Map(
            [...groupBy(all, (row) => `${row.line} ${row.name}`)].map(([key, own]) => [
              key,
              sumOf(own, (row) => row.amount),
            ]),
          );
        expect(byTopic(rows)).toEqual(byTopic(rowsOf(under({ ...options, readCost: undefined }).topic)));
        expect(rowsOf(under({}).topic)).toEqual(rowsOf(under({}, plain).topic));
      }),
      { numRuns: 400 },
    );
  });
});

describe('methods and reasons', () => {
  const two = evidenceOf([
    ['a', 30, 0, 10],
    ['b', 10, 0, 30],
  ]);

  it('tells an even split by policy from one for want of data (pitfall 13)', () => {
    const lines = [line('KAFKA_BASE', 100), line('KAFKA_NETWORK_READ', 100), line('KAFKA_PARTITION', 100)];
    expect(rowsOf(split(lines, two).topic).map(({ method, reason }) => `${method} ${reason}`)).toEqual(
      ['policy', 'no_usage', 'partitions_unknown'].flatMap((reason) => [
        `even_split ${reason}`,
        `even_split ${reason}`,
      ]),
    );
  });

  it('counts a topic that the inventory missed as one partition, and says so', () => {
    const evidence = evidenceOf([['late', 1, 1, 1]], [['wide', 99]]);
    expect(brief(split([line('KAFKA_PARTITION', 100)], evidence).topic)).toEqual([
      'wide 99 partition_ratio measured',
      'late 1 partition_ratio one_partition_assumed',
    ]);
  });

  it('splits the base fee, and no usage line, over an inventory alone', () => {
    const lines = [line('KAFKA_BASE', 100), line('KAFKA_NUM_CKUS', 100)];
    expect(brief(split(lines, evidenceOf(undefined, [['a', 1]])).topic)).toEqual([
      'a 100 even_split policy',
      '__UNATTRIBUTED__ 100 unattributed not_covered',
    ]);
  });

  it('takes an override under either spelling of CKU, and keeps the direction of a network line', () => {
    const policy: CostPolicy = {
      ...POLICY,
      overrides: { KAFKA_NUM_CKU: 'retained_bytes_ratio', KAFKA_NETWORK_READ: 'bytes_ratio' },
    };
    const rows = rowsOf(split([line('KAFKA_NUM_CKUS', 100), line('KAFKA_NETWORK_READ', 100)], two, policy).topic);
    expect(rows.map(({ amount }) => amount)).toEqual([25, 75, 50, 50]);
  });

  it("does not take a Tableflow topic's unmeasured bytes for none", () => {
    const { inventory } = evidenceOf(undefined, [['table', 1]]);
    const listed = { ...NOTHING, inventory: { ...inventory, tableflowTopics: ['table'] } };
    const lines = [line('TABLEFLOW_NUM_TOPICS', 100), line('TABLEFLOW_DATA_PROCESSED', 100)];
    expect(brief(split(lines, listed, { ...POLICY, addOnCost: 'topics' }).topic)).toEqual([
      'table 100 even_split tableflow_topic',
      '__UNATTRIBUTED__ 100 unattributed not_covered',
    ]);
  });

  it("says that a tiered topic's size on disk is not all of it", () => {
    const { inventory } = evidenceOf(undefined, [
      ['local', 1],
      ['tiered', 1],
    ]);
    const sized = { ...NOTHING, inventory: { ...inventory, diskBytes: [3, 1], tieredTopics: ['tiered'] } };
    expect(brief(split([line('KAFKA_STORAGE', 100)], sized).topic)).toEqual([
      'local 75 retained_bytes_ratio size_snapshot',
      'tiered 25 retained_bytes_ratio local_size_only',
    ]);
  });

  it.each([
    ['separate', { one: 600, unowned: 200, two: 200, shared: 100 }],
    ['proportional', { one: 660, unowned: 220, two: 220 }],
    ['even', { one: 650, unowned: 200, two: 250 }],
  ] as const)('follows the %s policy for shared cost', (policy, expected) => {
    const evidence = evidenceOf([
      ['a', 6, 0, 0],
      ['b', 2, 0, 0],
      ['c', 2, 0, 0],
    ]);
    const rules = [
      { team: 'one', topics: ['a'] },
      { team: 'two', topics: ['b'] },
    ];
    const byTeam: Record<string, number> = {};
    const lines = [line('KAFKA_NETWORK_WRITE', 1000), line('SUPPORT', 100, '')];
    for (const { team, amount } of rowsOf(split(lines, evidence, POLICY, rules, policy).topic))
      byTeam[team] = (byTeam[team] ?? 0) + amount;
    expect(byTeam).toEqual(expected);
  });
});

describe('rate cards', () => {
  it('bills the days of any month to exactly its total', () => {
    fc.assert(
      fc.property(
        fc.nat(1e9),
        fc.double({ min: 0, max: 1, noNaN: true }),
        fc.constantFrom('2028-02', '2027-02', '2026-12'),
        (cents, storageShare, month) => {
          const cards = [{ monthlyTotal: cents / 100, storageShare }];
          const lines = daysOf(monthPeriod(month)).flatMap((day) => rateCardLines('own', day, cards, NOTHING));
          expect(sumOf(lines, ({ amount }) => amount)).toBe(cents * 100);
        },
      ),
      { numRuns: 40 },
    );
  });

  it('takes the card in force, and prices no quantity that was not measured', () => {
    const card = { storageShare: 0, brokerCount: 3, networkIngressPerGib: 1 };
    const cards = [
      { ...card, from: DAY, computeHourlyRate: 2 },
      { ...card, computeHourlyRate: 1 },
    ];
    const billOn = (day: string) =>
      rateCardLines('own', day, cards, NOTHING).map(({ lineType, amount }) => [lineType, amount]);
    expect(billOn('2026-12-09')).toEqual([['SELF_KAFKA_COMPUTE', 720_000]]);
    expect(billOn(DAY)).toEqual([['SELF_KAFKA_COMPUTE', 1_440_000]]);
  });
});
