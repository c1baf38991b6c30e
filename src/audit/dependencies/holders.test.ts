import { describe, expect, test } from 'vitest';
import type { Connector } from '../../model/connector.ts';
import { type Check, checkOf, judge, type Verdict } from '../../model/finding.ts';
import { TopicIndex } from '../../model/topic-index.ts';
import { showsAbsent } from '../../providers/confluent/unbilled.ts';
import { connectorHolds } from './connector-edges.ts';
import { deadLetters } from './dead-letters.ts';
import { withInheritedChecks } from './inherited.ts';
import { flowEdges, type MirrorSite } from './mirror-maker-edges.ts';
import { signsOfConnect } from './service-edges.ts';

function connectorOf(name: string, config: Record<string, string>, type: Connector['type'] = 'sink'): Connector {
  const common = { runtime: 'self-managed' as const, id: undefined, state: 'RUNNING', taskStates: [] };
  return { ...common, name, type, config: new Map(Object.entries(config)) };
}

describe('connectors', () => {
  const holds = (topics: string[], connectors: Connector[], isIdle = (_: Connector) => false) =>
    connectorHolds(
      connectors.map((connector) => ({ connector, idle: isIdle(connector), usedTopics: [] })),
      new TopicIndex(topics),
    );

  test('a name under any key holds its topic, and a password is not given away', () => {
    const config = { 'own.overflow': 'spill', query: 'SELECT * FROM `rates` r', 'db.password': 'hunter2' };
    const { edges } = holds(['spill', 'rates', 'hunter2', 'rate'], [connectorOf('c', config)]);
    expect(edges.map(([topic, { detail }]) => [topic, detail])).toEqual([
      ['spill', 'Connector c names it in own.overflow.'],
      ['rates', 'Connector c names it in query.'],
      ['hunter2', 'Connector c names it in its config.'],
    ]);
  });

  test('edges and doubts grow with topics plus connectors, and a busy holder is never left out', () => {
    const topics = Array.from({ length: 2000 }, (_, at) => `t${at}`);
    const many = (name: string, config: Record<string, string>, type: Connector['type']) =>
      Array.from({ length: 300 }, (_, at) => connectorOf(`${name}-${at}`, config, type));
    const connectors = [...many('all', { 'topics.regex': '.*' }, 'sink'), ...many('own', { a: 'b' }, 'source')];
    const { edges, doubts } = holds(topics, connectors, ({ name }) => name !== 'all-299');
    expect(edges).toHaveLength(10 * topics.length);
    expect(edges.filter(([, { idle }]) => !idle)).toHaveLength(topics.length);
    expect(doubts).toMatchObject([{ subject: 'connectors own-0, own-1, own-2 and 297 more' }]);
  });
});

describe('retry and dead-letter topics', () => {
  const of = (topic: string) =>
    deadLetters({
      topics: new Set([topic, 'orders', 'prod.orders', 'karafka_consumers_reports']),
      groups: new Set(['billing', 'stopped']),
      liveGroups: new Set(['billing']),
    });

  test.each([
    ...['orders.DLT', 'orders-dlt', 'orders-retry', 'orders-retry-0', 'orders-retry-2000', 'orders-timeout-dlt'],
    ...['error.orders.billing', 'error.orders.forgotten', 'dead-letter-topic-orders', 'orders_retry_5000'],
    ...['orders_dlq', 'orders.dead_messages', 'ordersDLQ', 'orders.retry.5m', 'orders-errors', 'dlq.orders'],
    ...['billing-orders-retry-1', 'orders.stopped.dlq', 'orders-parking-lot', 'orders_skipped'],
  ])('%s belongs to orders', (topic) => expect(of(topic).parents.get(topic)).toEqual(['orders']));

  test.each([
    ['prod.dlq.orders', 'prod.orders'],
    ['karafka_errors', 'karafka_consumers_reports'],
  ])('%s belongs to %s', (topic, parent) => expect(of(topic).parents.get(topic)).toContain(parent));

  test.each(['orders-terror', 'orders-v2', 'orders-2019-errors', 'payments-errors'])('%s is nobody’s', (topic) =>
    expect(of(topic)).toEqual({ parents: new Map(), edges: [], doubts: [] }),
  );

  test('one that is named after a group with no members is in doubt, since a job has none between runs', () => {
    expect(of('stopped-dlq').doubts).toMatchObject([{ subject: 'dead letters', topics: ['stopped-dlq'] }]);
    expect([of('billing-dlq').doubts, of('orders.stopped.dlq').doubts]).toEqual([[], []]);
  });

  test('one that is named after a group is held while that group has members', () => {
    expect([of('billing-dlq').edges.length, of('stopped-dlq').edges.length]).toEqual([1, 0]);
  });

  test.each(['dead_messages', 'dead-letter-topic-channel', 'gone.DLT'])('%s has no owner, so it is in doubt', (topic) =>
    expect(of(topic).doubts).toMatchObject([{ topics: [topic] }]),
  );

  test.each<[Check['outcome'], Verdict]>([
    ['use', 'held'],
    ['hold', 'held'],
    ['missing', 'unknown'],
    ['clear', 'quiet'],
    ['proof', 'unused'],
  ])('where the parent has a %s, its silent children are %s', (outcome, verdict) => {
    const finding = (name: string, own: Check['outcome']) => ({
      name,
      dependants: [],
      ...judge([checkOf('traffic')(own, '')]),
    });
    const findings = [finding('a-retry-dlt', 'proof'), finding('a-retry', 'proof'), finding('a', outcome)];
    const { parents } = deadLetters({
      topics: new Set(findings.map(({ name }) => name)),
      groups: new Set(),
      liveGroups: new Set(),
    });
    const judged = withInheritedChecks(findings, { byTopic: new Map(), transactions: [], gaps: [], parents });
    expect(judged.slice(0, 2).map((one) => one.verdict)).toEqual([verdict, verdict]);
  });
});

describe("a mirror's source", () => {
  const site = (id: string, topics: string[], listed: Connector[] = []) =>
    ({ id, brokers: [`${id}:9092`], topics: new TopicIndex(topics), listed, stored: new Map() }) satisfies MirrorSite;
  const MM2 = { 'connector.class': 'MirrorSourceConnector', 'source.cluster.bootstrap.servers': 'a:9092' };
  const INSIDE = { ...MM2, 'source.cluster.bootstrap.servers': 'inside:9092' };
  const REPLICATOR = { 'connector.class': 'ReplicatorSourceConnector', 'src.kafka.bootstrap.servers': 'SSL://A:9092' };

  test.each<[string, Record<string, string>, string[]]>([
    ['every topic by default', MM2, ['one', 'two']],
    ['less the exclusions', { ...MM2, 'topics.exclude': 't.*' }, ['one']],
    ['not less an exclusion that only Java can run', { ...MM2, 'topics.exclude': '\\p{L}' }, ['one', 'two']],
    ['nothing in a direction that is off', { ...MM2, enabled: 'false' }, []],
    ['nothing where the source is another cluster', { ...MM2, 'source.cluster.bootstrap.servers': 'c:9092' }, []],
    ['those with a copy, under an address that we do not know', INSIDE, ['two']],
    ['all, under a policy that we do not know', { ...INSIDE, 'replication.policy.class': 'Own' }, ['one', 'two']],
    ["Replicator's list", { ...REPLICATOR, 'topic.whitelist': 'one' }, ['one']],
  ])('holds %s', (_, config, held) => {
    const here = site('a', ['one', 'two']);
    const sites = [here, site('b', ['source.two'], [connectorOf('m', config, 'source')]), site('c', [])];
    expect(flowEdges(here, sites).map(([topic]) => topic)).toEqual(held);
  });
});

test('a Connect cluster shows by its group or, when it is stopped, by its configs', () => {
  const topics = ['connect-configs', 'alpha', 'connect-four.games'];
  expect(signsOfConnect([{ id: 'g' }], ['alpha'], new Map([['alpha', 'configs']]))).toEqual(['Group g']);
  expect(signsOfConnect([], topics, new Map([['alpha', 'configs']]))).toEqual(['Topic connect-configs', 'Topic alpha']);
  expect(signsOfConnect([], topics, new Map([['connect-configs', 'other']]))).toEqual([]);
});

test.each<[[string, string][], boolean]>([
  [[['lkc-1', 'KAFKA_BASE']], true],
  [[], false],
  [[['lkc-2', 'KAFKA_BASE']], false],
  [[['lkc-1', 'TABLEFLOW_NUM_TOPICS']], false],
  [
    [
      ['lkc-1', 'KAFKA_BASE'],
      ['lkc-2', 'TABLEFLOW_STORAGE'],
    ],
    true,
  ],
  [
    [
      ['lkc-1', 'KAFKA_BASE'],
      ['', 'TABLEFLOW_STORAGE'],
    ],
    false,
  ],
])('the bill %j shows that lkc-1 has no Tableflow: %s', (lines, isAbsent) => {
  const bill = lines.map(([resourceId, lineType]) => ({ resourceId, lineType }));
  expect(showsAbsent(bill, 'TABLEFLOW', 'lkc-1')).toBe(isAbsent);
});
