import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Connector } from './connector.ts';
import { connectorTopics, connectorUse } from './connector-topics.ts';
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

const router = (regex: string, replacement: string) => ({
  transforms: 'route',
  'transforms.route.type': 'org.apache.kafka.connect.transforms.RegexRouter',
  'transforms.route.regex': regex,
  'transforms.route.replacement': replacement,
});
const DEBEZIUM = { 'connector.class': 'io.debezium.connector.mysql.MySqlConnector', 'topic.prefix': 'db' };
const THREE_PARTS = '([^.]+)\\.([^.]+)\\.([^.]+)';

function connectorOf(config: Record<string, string>, more: Partial<Connector> = {}): Connector {
  return {
    name: 'c',
    runtime: 'self-managed',
    id: undefined,
    type: 'source',
    state: 'RUNNING',
    taskStates: [],
    config: new Map(Object.entries(config)),
    ...more,
  };
}

function named(config: Record<string, string>, more: Partial<Connector> = {}) {
  return [...connectorTopics(connectorOf(config, more), new TopicIndex(TOPICS)).keys()].sort();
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
  [router('(.*)', 'east.$1'), ['east.orders']],
  [router('(.*)', '$1'), []],
  [{ ...DEBEZIUM, 'table.include.list': 'public\\.users', ...router(THREE_PARTS, '$3') }, ['users']],
  [{ 'topic.prefix': 'db', 'table.include.list': 'public.users' }, []],
  [
    { transforms: 'outbox', 'transforms.outbox.type': 'io.debezium.transforms.outbox.EventRouter' },
    ['outbox.event.Cart'],
  ],
  [{ 'connector.class': 'MongoDbAtlasSource', database: 'east' }, ['east.orders']],
  [{ 'topic.name.pattern': `east.\${resourceName}` }, ['east.orders']],
  [
    { 'connector.class': 'ReplicatorSourceConnector', 'topic.regex': '.*', 'topic.rename.format': `\${topic}-errors` },
    ['orders-errors'],
  ],
  [{ 'topic.regex.list': 'orders:.*\\.json, users:.*' }, ['orders', 'users']],
  [{ 'snowflake.topic2table.map': 'orders:ORDERS' }, ['orders']],
  [{ 'connect.s3.kcql': 'INSERT INTO bucket SELECT * FROM `orders`' }, ['orders']],
  [{ 'connector.class': 'MirrorSourceConnector', 'source.cluster.alias': 'east', topics: 'ord.rs' }, ['east.orders']],
  [{ name: 'orders', 'table.name.format': 'users', 'topics.dir': 'pg', 'topic.creation.default.partitions': '1' }, []],
])('%j names %j', (config, topics) => expect(named(config)).toEqual(topics));

test("a sink's router names tables, not topics", () => {
  expect(named(router('.*', 'users'), { type: 'sink' })).toEqual([]);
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

const ORACLE = { 'connector.class': 'io.confluent.connect.oracle.cdc.OracleCdcSourceConnector' };
const ESTATE = [
  ...['ORCL.HR.STAFF', 'CRM.C__APP.LEADS', 'db_shop_carts', 'carts', 'carts-20270104', 'db-signal', 'syslog'],
  ...['c-success', 'c-ORCL-redo-log', 'app.web', 'control-iceberg'],
];
const ALL = ESTATE.toSorted();

test.each<[string, Record<string, string>, sure: string[], possible: string[]]>([
  [
    'placeholders that another key fills',
    { ...ORACLE, 'oracle.sid': 'ORCL' },
    ['ORCL.HR.STAFF', 'c-ORCL-redo-log'],
    [],
  ],
  [
    'placeholders that only a pattern of tables fills',
    { ...ORACLE, 'table.inclusion.regex': '.*C##APP[.]LEADS' },
    ['CRM.C__APP.LEADS', 'c-ORCL-redo-log'],
    ['CRM.C__APP.LEADS', 'ORCL.HR.STAFF'],
  ],
  [
    'a default template',
    { 'connector.class': 'AwsCloudWatchSourceConnector', 'aws.cloudwatch.log.group': 'app' },
    ['app.web'],
    [],
  ],
  ['a default topic', { 'connector.class': 'SyslogSourceConnector' }, ['syslog'], []],
  [
    'a router that keeps the prefix',
    { ...DEBEZIUM, ...router(THREE_PARTS, '$1_$2_$3') },
    ['db-signal', 'db_shop_carts'],
    [],
  ],
  ['a router that keeps only the table', { ...DEBEZIUM, ...router(THREE_PARTS, '$3') }, ['db-signal'], ALL],
  [
    'the same with the tables listed',
    { ...DEBEZIUM, 'table.include.list': 'shop.carts', ...router(THREE_PARTS, '$3') },
    ['carts', 'db-signal'],
    [],
  ],
  ['a router that only the real names match', { ...DEBEZIUM, ...router('db\\.shop\\.(.*)', '$1') }, ['db-signal'], ALL],
  ['a router that only Java can run', { topic: 'x', ...router('(\\p{L}+)', '$1') }, [], ALL],
  [
    'a router by time',
    { topic: 'carts', transforms: 't', 'transforms.t.type': 'TimestampRouter' },
    ['carts', 'carts-20270104'],
    [],
  ],
  [
    'a topic taken from the record',
    { topic: 'x', transforms: 't', 'transforms.t.type': 'ExtractTopic$Value' },
    [],
    ALL,
  ],
  ['a class that names no topic', { 'connector.class': 'com.example.OwnSource', 'mqtt.topics': 'x' }, [], ALL],
  ['JDBC with no prefix and no tables', { 'connector.class': 'JdbcSourceConnector', 'topic.prefix': '' }, [], ALL],
  ['a name from a config provider', { 'kafka.topic': `\${file:/run/c.properties:topic}` }, [], ALL],
  ['a heartbeat connector', { 'connector.class': 'MirrorHeartbeatConnector' }, [], []],
])('a source with %s', (_, config, sure, possible) => {
  const use = connectorUse(connectorOf(config), new TopicIndex(ESTATE));
  const flat = (lists: typeof use.sure) => [...new Set(lists.flatMap(({ topics }) => topics))].sort();
  expect([flat(use.sure), flat(use.possible)]).toEqual([[...sure, 'c-success'].sort(), possible]);
});

test('whatever a router really makes of a table is held or in doubt', () => {
  const word = fc.stringMatching(/^[a-e]{1,4}$/);
  const patterns = [THREE_PARTS, '(.*)\\.(.*)\\.(.*)', '(db)\\.(a.*)\\.(.*)', '(.*)(\\.)(.+)', '(...)(.)(.*)'];
  const replacement = fc.array(fc.constantFrom('$1', '$2', '$3', '_', 'x'), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(
      word,
      word,
      fc.constantFrom(...patterns),
      replacement,
      fc.boolean(),
      (schema, table, regex, parts, listed) => {
        const real = `db.${schema}.${table}`.replace(new RegExp(`^${regex}$`), parts.join(''));
        const tables = { 'table.include.list': listed ? `${schema}.${table}` : '' };
        const connector = connectorOf({ ...DEBEZIUM, ...tables, ...router(regex, parts.join('')) });
        const { sure, possible } = connectorUse(connector, new TopicIndex([real]));
        expect([...sure, ...possible].flatMap(({ topics }) => topics)).toContain(real);
      },
    ),
    { numRuns: 1000 },
  );
});
