import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../../model/collections.ts';
import { matchesAny } from '../../model/glob.ts';
import { ownerOfShares, WHOLE_SHARE } from '../../model/ownership.ts';
import { teamMatcher } from '../../model/team-pattern.ts';
import { divisionOf } from './divide.ts';
import { ambiguityWarnings, spellingWarnings } from './doubts.ts';
import { withReading } from './history.ts';
import { Owners } from './owners.ts';
import { proposeRules } from './proposals.ts';
import { ownerStamps } from './stamp.ts';

const DAY = '2026-12-10';
const DECEMBER = { from: '2026-12-01', to: '2026-12-31' };
const SEEDED = { seed: 15, numRuns: 300 };

/** Each reading is a day, and what the source said of each topic. */
const historyOf = (source, ...readings) =>
  readings.reduce((history, [day, said]) => withReading(history, Object.entries(said), day), {
    source,
    clusterId: 'c',
    changes: [],
  });
const ownersOf = (sources, { rules = [], histories = [], places = [] } = {}) =>
  new Owners({ rules, sources }, new Map([['sa-1', 'checkout-app']]), { places, histories });
const sheet = (...rows) => ({
  order: ['spreadsheet', 'topic_name'],
  topicPatterns: ['<team>.*'],
  spreadsheet: { name: 'owners.csv', rows: rows.map((row, at) => ({ line: at + 2, topic: 'x.y', ...row })) },
});
const timeline = (owners, topic = 't') =>
  owners.explain('c', topic, DECEMBER).map(({ from, owner }) => `${from} ${owner}`);

describe('rules', () => {
  it('give a thing to the first that is in force on that day and cluster', () => {
    const owners = new Owners({
      rules: [
        { team: 'old', topics: ['orders.*'], to: '2026-11-30' },
        { team: 'test', clusters: ['staging'] },
        { team: 'new', topics: ['orders.*'], principals: ['sa-1'] },
      ],
    });
    expect(['2026-11-30', DAY].map((day) => owners.ofTopic('prod', 'orders.paid', day))).toEqual(['old', 'new']);
    expect(owners.ofTopic('staging', 'orders.paid', DAY)).toBe('test');
    expect(owners.of('prod', { principals: ['sa-1'] }, DAY)).toBe('new');
    expect(owners.ofTopic('prod', 'other', DAY)).toBeUndefined();
  });

  it('know an environment by its id or its name', () => {
    const places = [
      { id: 'a', name: 'a', environmentId: 'env-1', environmentName: 'production' },
      { id: 'b', name: 'b', environmentId: 'env-2', environmentName: 'staging' },
    ];
    const rules = [
      { team: 'Shop', topics: ['t'], environments: ['prod*'] },
      { team: 'Platform', environments: ['env-2'] },
    ];
    const owners = ownersOf(undefined, { rules, places });
    expect(['a', 'b', 'other'].map((id) => owners.ofTopic(id, 't', DAY))).toEqual(['Shop', 'Platform', undefined]);
    expect(owners.of('', { environments: ['env-2'], resources: ['lfcp-1'] }, DAY)).toBe('Platform');
  });
});

it('asks the sources in the order given, and maps aliases', () => {
  const teamBy = (...order) =>
    ownersOf(
      { order, topicPatterns: ['<team>.*'], aliases: [['pay', 'Payments']] },
      { rules: [{ team: 'Ruled', topics: ['pay.*'] }] },
    ).ofTopic('c', 'pay.in', DAY);
  expect([teamBy('rules', 'topic_name'), teamBy('topic_name', 'rules')]).toEqual(['Ruled', 'Payments']);
});

it.each([
  ['<team>.*', 'shop.orders.v1', 'shop'],
  ['*.<team>.*', 'prod.shop.orders.v1', 'shop'],
  ['*.<team>.*', 'prod.shop', undefined],
  ['prod.<team>-*', 'prod.shop-a-b', 'shop'],
  ['prod.<team>.*', 'dev.shop.a', undefined],
  ['team_<team>', 'team_data_eng', 'data_eng'],
  ['<team>.*', '.orders', undefined],
  ['a<team>a', 'a', undefined],
])('finds with %s in %s the team %s', (pattern, name, team) => {
  expect(teamMatcher(pattern)(name)).toBe(team);
});

describe('a spreadsheet', () => {
  it.each([
    ['one row', [{ team: 'A' }], 'A'],
    ['a row twice', [{ team: 'A' }, { team: 'A' }], 'A'],
    ['two teams', [{ team: 'A' }, { team: 'B' }], 'unowned'],
    ['two spellings', [{ team: 'A' }, { team: 'a' }], 'unowned'],
    [
      'shares',
      [
        { team: 'A', share: 4000 },
        { team: 'B', share: 6000 },
      ],
      'B 60%, A 40%',
    ],
    ['shares that fall short', [{ team: 'A', share: 4000 }], 'unowned'],
    ['a name and a glob', [{ team: 'A', topic: 'x.*' }, { team: 'B' }], 'B'],
    [
      'two globs',
      [
        { team: 'A', topic: 'x.*' },
        { team: 'B', topic: '*y' },
      ],
      'unowned',
    ],
    [
      'a row for each cluster',
      [
        { team: 'A', clusters: ['d'] },
        { team: 'B', clusters: ['c'] },
      ],
      'B',
    ],
    ['no row', [], 'x'],
  ])('with %s, in either order', (_, rows, owner) => {
    for (const ordered of [rows, rows.toReversed()]) {
      expect(timeline(ownersOf(sheet(...ordered)), 'x.y')).toEqual([`2026-12-01 ${owner}`]);
    }
  });

  it('is ambiguous only on the days when two rows overlap, and says which they are', () => {
    const owners = ownersOf(sheet({ team: 'A', to: '2026-12-12' }, { team: 'B', from: DAY, to: '9999-12-31' }));
    expect(timeline(owners, 'x.y')).toEqual(['2026-12-01 A', `${DAY} unowned`, '2026-12-13 B']);
    expect(ambiguityWarnings(owners, [{ clusterId: 'c', name: 'x.y' }], DECEMBER).join()).toContain(
      'x.y (2026-12-10 to 2026-12-12): Its owner is ambiguous. Lines 2, 3 of owners.csv: it is given to A, B.',
    );
  });
});

describe('what a service said', () => {
  const byCatalog = (...readings) =>
    ownersOf({ order: ['catalog_owner'] }, { histories: [historyOf('catalog_owner', ...readings)] });

  it.each([
    ['holds before the first reading', [{ t: ['A'] }, { t: ['A'] }], ['2026-12-01 A']],
    ['changes from the day it was seen', [{ t: ['A'] }, { t: ['B'] }], ['2026-12-01 A', '2026-12-20 B']],
    ['does not claim earlier days later', [{ t: [] }, { t: ['B'] }], ['2026-12-01 unowned', '2026-12-20 B']],
    ['dates a new topic from the reading before', [{}, { t: ['B'] }], ['2026-12-01 unowned', `${DAY} B`]],
    ['outlasts the topic', [{ t: ['A'] }, {}], ['2026-12-01 A']],
    ['outlasts silence', [{ t: ['A'] }, { t: [] }], ['2026-12-01 A']],
  ])('%s', (_, [first, second], expected) => {
    expect(timeline(byCatalog([DAY, first], ['2026-12-20', second]))).toEqual(expected);
  });

  it('changes the stamp of later days alone', () => {
    const stampsOf = (...readings) =>
      ownerStamps({ rules: [] }, { places: [], histories: [historyOf('writers', ...readings)] }, new Map());
    const first = [DAY, { t: ['sa-1'] }];
    const [original, same] = [stampsOf(first), stampsOf(first, ['2026-12-20', first[1]])];
    const changed = stampsOf(first, ['2026-12-20', { t: ['sa-2'] }]);
    expect(same('2026-12-31')).toEqual(original('2026-12-31'));
    expect(changed('2026-12-19')).toEqual(original('2026-12-19'));
    expect(changed('2026-12-20')).not.toEqual(original('2026-12-20'));
  });

  it.each([
    [['PII', 'team_Shop'], 'Shop'],
    [['team_Shop', 'team_Data'], 'unowned'],
    [['PII'], 'Rest'],
  ])('gives the tags %j to %s', (tags, owner) => {
    const owners = ownersOf(
      { order: ['catalog_tags', 'rules'], tagPatterns: ['team_<team>'] },
      { rules: [{ team: 'Rest', topics: ['*'] }], histories: [historyOf('catalog_tags', [DAY, { t: tags }])] },
    );
    expect(timeline(owners)).toEqual([`2026-12-01 ${owner}`]);
  });

  it.each([
    [['sa-1'], ['Shop']],
    [['sa-1', 'sa-2'], ['Shop']],
    [['sa-1', 'sa-deploy'], ['Shop']],
    [['sa-1', 'sa-3'], ['unowned']],
    [['sa-1', 'sa-stranger'], ['unowned']],
    [['sa-stranger'], ['Rest']],
    [['CN=etl'], ['Data']],
    [['sa-moved'], ['Shop', 'Data']],
  ])('gives what %j may write to %j', (writers, expected) => {
    const rules = [
      { team: 'Shop', principals: ['checkout-*', 'sa-2'] },
      { team: 'Shop', principals: ['sa-moved'], to: DAY },
      { team: 'Data', principals: ['sa-3', 'sa-moved', 'User:CN=etl'] },
      { team: 'shared', principals: ['sa-deploy'] },
      { team: 'Rest', clusters: ['c'] },
    ];
    const histories = [historyOf('writers', [DAY, { t: writers }])];
    const owners = ownersOf({ order: ['writers', 'rules'] }, { rules, histories });
    expect(owners.explain('c', 't', DECEMBER).map(({ owner }) => owner)).toEqual(expected);
  });
});

it('reports names that differ only by case', () => {
  expect(spellingWarnings(['Shop', 'Data', 'Shop'])).toEqual([]);
  expect(spellingWarnings(['Shop', 'Data', 'shop']).join()).toContain('"Shop" / "shop"');
});

it('divides every amount exactly, each part within a unit of its share and of the right sign', () => {
  const anyOwner = fc.uniqueArray(fc.integer({ min: 1, max: WHOLE_SHARE - 1 }), { maxLength: 5 }).map((cuts) => {
    const edges = [0, ...cuts.sort((a, b) => a - b), WHOLE_SHARE];
    return ownerOfShares(edges.slice(1).map((edge, at) => [`team-${at}`, edge - edges[at]]));
  });
  const anyAmount = fc.oneof(fc.integer({ min: -20, max: 20 }), fc.integer({ min: -1e11, max: 1e11 }));
  const isExact = fc.property(fc.array(fc.tuple(anyOwner, anyAmount), { minLength: 1 }), (rows) => {
    const names = rows.map((_, at) => String(at));
    const amounts = Float64Array.from(rows, ([, amount]) => amount);
    const owners = rows.map(([owner]) => owner);
    const divided = divisionOf(names, owners)({ names, amounts, usage: amounts.map(Math.abs) });
    for (const [at, [{ team, shares = [[team, WHOLE_SHARE]] }, amount]] of rows.entries()) {
      const own = [...divided.names.keys()].filter((row) => divided.names[row] === String(at));
      expect(sumOf(own, (row) => divided.amounts[row]) - amount).toBe(0);
      expect(own.map((row) => divided.teams[row])).toEqual(shares.map(([name]) => name));
      expect(shares.find(([name]) => name === team)[1]).toBe(Math.max(...shares.map(([, share]) => share)));
      for (const [place, [, share]] of shares.entries()) {
        const part = divided.amounts[own[place]];
        expect(Number.isInteger(part) && part * amount >= 0).toBe(true);
        expect(Math.abs(part - (amount * share) / WHOLE_SHARE)).toBeLessThanOrEqual(1.0001);
      }
    }
  });
  fc.assert(isExact, { ...SEEDED, numRuns: 100 });
});

describe('proposed rules', () => {
  const item = (name, amount, clusterId = 'c') => ({ kind: 'topic', clusterId, name, label: name, amount });

  it('are few, stop short of what is owned, and keep the spelling of a team', () => {
    const items = [item('prod.shop.a', 50), item('prod.shop.b', 20), item('prod.data.raw.x', 25), item('tiny', 1)];
    const { rules, amount } = proposeRules(items, [{ clusterId: 'c', name: 'prod.data.clean' }], ['Shop']);
    expect(rules.map(({ team, globs }) => [team, ...globs])).toEqual([
      ['Shop', 'prod.shop.*'],
      ['data', 'prod.data.raw.*'],
    ]);
    expect(amount).toBe(95);
  });

  it('never match a topic that is spoken for, and claim at least what they say', () => {
    const word = fc.constantFrom('a', 'b', 'ab', 'prod', '.', '.', '-', '_');
    const anyName = fc.array(word, { minLength: 1, maxLength: 5 }).map((words) => words.join(''));
    const anyTopics = fc.uniqueArray(fc.tuple(anyName, fc.constantFrom('c', 'd'), fc.boolean(), fc.nat(99)), {
      selector: ([name, cluster]) => `${cluster} ${name}`,
      size: 'medium',
    });
    const isSafe = fc.property(anyTopics, (topics) => {
      const those = (owned) =>
        topics.filter((one) => one[2] === owned).map(([name, id, , cost]) => item(name, cost, id));
      const { rules = [], amount = 0 } = proposeRules(those(false), those(true), []) ?? {};
      const isClaimed = ({ name, clusterId }) =>
        rules.some((rule) => (rule.clusterId ?? clusterId) === clusterId && matchesAny(rule.globs, name));
      expect(those(true).filter(isClaimed)).toEqual([]);
      expect(sumOf(those(false).filter(isClaimed), (one) => one.amount)).toBeGreaterThanOrEqual(amount);
    });
    fc.assert(isSafe, SEEDED);
  });
});
