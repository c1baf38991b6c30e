import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Connector } from './connector.ts';
import { connectorTopics } from './connector-topics.ts';
import { TopicIndex } from './topic-index.ts';

const TOPICS = [
  'orders',
  'orders-errors',
  'ordersX',
  'order',
  'pg',
  'pg.public.users',
  'pgbouncer',
  'dlq-lcc-1',
  'dlq-lcc-12',
  'users',
  'east.orders',
  'outbox.event.Cart',
  'dead-lcc-1-letters',
];

function named(config: Record<string, string>, more: Partial<Connector> = {}) {
  const connector: Connector = {
    name: 'c',
    runtime: 'self-managed',
    id: undefined,
    type: 'source',
    state: 'RUNNING',
    taskStates: [],
    config: new Map(Object.entries(config)),
    ...more,
  };
  return [...connectorTopics(connector, new TopicIndex(TOPICS)).keys()].sort();
}

test.each<[Record<string, string>, string[]]>([
  [{ topics: 'orders, users,absent' }, ['orders', 'users']],
  [{ 'kafka.topic': 'orders' }, ['orders']],
  [{ 'topics.regex': 'orders?' }, ['order', 'orders']],
  [{ 'topics.regex': '(?i)ORDERS.' }, ['ordersX']],
  [{ 'topics.regex': '\\Qpg.\\E.*' }, ['pg.public.users']],
  [{ 'topics.regex': 'users|pg' }, ['pg', 'users']],
  [{ 'topic.prefix': 'pg' }, ['pg', 'pg.public.users', 'pgbouncer']],
  [
    { 'topic.prefix': 'pg', 'connector.class': 'io.debezium.connector.postgresql.PostgresConnector' },
    ['pg', 'pg.public.users'],
  ],
  [{ 'topic.prefix': '', 'table.whitelist': 'public.users' }, ['users']],
  [{ 'errors.deadletterqueue.topic.name': 'orders-errors' }, ['orders-errors']],
  [{ 'reporter.error.topic.name': 'orders-errors' }, ['orders-errors']],
  [{ 'schema.history.internal.kafka.topic': 'pg' }, ['pg']],
  [{ 'offsets.storage.topic': 'pg' }, ['pg']],
  [{ 'signal.kafka.topic': 'pg' }, ['pg']],
  [{ 'topic.heartbeat.prefix': 'east' }, ['east.orders']],
  [{ 'transforms.route.replacement': 'east.$1' }, ['east.orders']],
  [{ 'transforms.route.replacement': '$1' }, []],
  [{ 'topic.prefix': 'db', 'table.include.list': 'public\\.users', 'transforms.r.replacement': '$3' }, ['users']],
  [{ 'topic.prefix': 'db', 'table.include.list': 'public.users' }, []],
  [{ 'transforms.outbox.type': 'io.debezium.transforms.outbox.EventRouter' }, ['outbox.event.Cart']],
  [{ 'connector.class': 'MongoDbAtlasSource', database: 'east' }, ['east.orders']],
  [{ 'topic.name.pattern': `east.\${resourceName}` }, ['east.orders']],
  [{ 'topic.rename.format': `\${topic}-errors` }, ['orders-errors']],
  [{ 'topic.regex.list': 'orders:.*\\.json, users:.*' }, ['orders', 'users']],
  [{ 'snowflake.topic2table.map': 'orders:ORDERS' }, ['orders']],
  [{ 'connect.s3.kcql': 'INSERT INTO bucket SELECT * FROM `orders`' }, ['orders']],
  [
    { 'connector.class': 'MirrorSourceConnector', 'source.cluster.alias': 'east', topics: 'ord.rs' },
    ['east.orders', 'orders'],
  ],
  [{ name: 'orders', 'table.name.format': 'users', 'topics.dir': 'pg', 'topic.creation.default.partitions': '1' }, []],
])('%j names %j', (config, topics) => expect(named(config)).toEqual(topics));

test("a sink's router names tables, not topics", () => {
  expect(named({ 'transforms.route.replacement': 'users' }, { type: 'sink' })).toEqual([]);
});

test('topics named after the id belong to that connector and no other', () => {
  expect(named({}, { id: 'lcc-1' })).toEqual(['dead-lcc-1-letters', 'dlq-lcc-1']);
});

test('a pattern that only Java can run holds all that it might match', () => {
  expect(named({ 'topics.regex': 'pg\\p{Alpha}+' })).toEqual(['pg', 'pg.public.users', 'pgbouncer']);
  expect(named({ 'topics.regex': 'pgb.++' })).toEqual(['pgbouncer']);
});

test('a pattern that backtracks for ever is given up, and holds what it might match', () => {
  const name = `${'a'.repeat(60)}-`;
  expect(new TopicIndex([name]).matching('(a+)+b')).toEqual([name]);
});

test('narrowing by the fixed start never loses a match', () => {
  const piece = fc.constantFrom('a', 'b', '-', '\\.', '.', 'a?', 'b*', 'a+', '(ab)?', '[ab]', 'a{0,2}', '|', '\\.?');
  fc.assert(
    fc.property(
      fc.array(piece, { maxLength: 5 }),
      fc.uniqueArray(fc.stringMatching(/^[ab.-]{1,4}$/), { minLength: 20 }),
      (pieces, names) => {
        const regex = new RegExp(`^(?:${pieces.join('')})$`);
        expect(new TopicIndex(names).matching(pieces.join(''))).toEqual(
          names.filter((name) => regex.test(name)).sort(),
        );
      },
    ),
  );
});
