import { expect, test } from 'vitest';
import { type Evidence, measured, notMeasured } from '../../model/evidence.ts';
import type { SchemaVersion } from '../../model/schema.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import { usageDayOf } from '../../model/usage.ts';
import { judgeSchemas, topicsInDoubt } from './judge-schemas.ts';
import { RecordIds } from './record-ids.ts';
import type { SchemaSnapshot, SchemaUses } from './snapshot.ts';

const NOW = Date.parse('2027-03-10T12:00:00Z');
const WEEK = { cleanupPolicy: 'delete', retentionMs: 7 * DAY_MS, retentionBytes: -1, segmentMs: DAY_MS };
const DOWN = notMeasured('failed', 'Down.', 'Wait.');

function version(subject: string, number: number, id: number, ageDays = 300): SchemaVersion {
  const text = { schemaType: 'AVRO', definition: '"int"', references: [], metadata: undefined, ruleSet: undefined };
  return {
    subject,
    version: number,
    id,
    guid: undefined,
    registeredAt: NOW - ageDays * DAY_MS,
    softDeleted: false,
    ...text,
  };
}

function read(ids: number[], reachedEnd = true, guids: string[] = []): Evidence<RecordIds> {
  const found = Object.assign(new RecordIds(new Set()), { reachedEnd });
  for (const id of ids) found.ids.add(id);
  for (const guid of guids) found.guids.add(guid);
  return measured(found);
}

/** The version under judgement is the first. By default it is v1 of two, and all sources show a silent cycle. */
interface Story {
  versions?: SchemaVersion[];
  records?: Record<string, Evidence<RecordIds>>;
  compacted?: boolean;
  exists?: Record<string, boolean>;
  partitionTotal?: number;
  metricDays?: number;
  writtenDaysAgo?: number;
  seesAllTopics?: boolean;
  config?: Record<string, string>;
  gaps?: SchemaUses['gaps'];
  snapshot?: Partial<SchemaSnapshot>;
}

function told({ records = { orders: read([2]) }, metricDays = 45, seesAllTopics = true, ...story }: Story) {
  const names = Object.keys(records);
  const policy = story.compacted ? { ...WEEK, cleanupPolicy: 'compact' } : WEEK;
  const listing = measured({
    topics: names.map((name) => ({ name, partitionCount: 1, replicationFactor: 1, id: undefined, internal: false })),
    policies: measured(new Map(names.map((name) => [name, policy]))),
    exists: new Map(Object.entries(story.exists ?? {})),
    partitionTotal: story.partitionTotal,
  });
  const snapshot: SchemaSnapshot = {
    ...{ registryId: 'lsrc-1', scannedAt: NOW, now: NOW, cycleDays: 45, subjects: undefined, watches: new Map() },
    versions: story.versions ?? [version('orders-value', 1, 1), version('orders-value', 2, 2, 200)],
    clusters: [{ id: 'lkc-1', deletedTopics: new Set(), listing }],
    sharing: measured(true),
    ...story.snapshot,
  };
  const days = Array.from({ length: metricDays + 1 }, (_, ago) =>
    usageDayOf(
      { clusterId: 'lkc-1', day: dayOf(NOW - ago * DAY_MS), source: 'jmx', complete: ago > 0, coverage: 1 },
      { produced: new Map([['orders', ago === story.writtenDaysAgo ? 9 : 0]]), sent: new Map(), retained: new Map() },
    ),
  ).reverse();
  const cluster = {
    records: measured(new Map(Object.entries(records))),
    seesAllTopics,
    usage: { days, source: measured('jmx') },
  };
  const configs = [{ label: 'Connector c', entries: Object.entries(story.config ?? {}), topics: [] }];
  return { snapshot, uses: { inFull: true, clusters: new Map([['lkc-1', cluster]]), configs, gaps: story.gaps ?? [] } };
}

const GONE = { versions: [version('orders-value', 1, 1)], records: { other: read([]) } };
const gap = (cause: 'failed' | 'not_configured') => ({
  subject: 'connectors',
  clusterId: 'lkc-1',
  required: false,
  cause,
  detail: 'No.',
  nextStep: '',
});

test.each<[string, Story, string]>([
  ['all sources, and a silent cycle', {}, 'unused registration_older_than_retention'],
  ['a silent week', { metricDays: 7 }, 'quiet registration_older_than_retention'],
  ['a write to its topic that has expired unseen', { writtenDaysAgo: 20 }, 'quiet registration_older_than_retention'],
  [
    'an age that the user moved',
    { metricDays: 7, snapshot: { now: NOW + 900 * DAY_MS } },
    'quiet registration_older_than_retention',
  ],
  ['its id among the newest records', { records: { orders: read([1, 2], false) } }, 'in_use found_in_records'],
  ['its id in a topic of any name', { records: { orders: read([2]), attic: read([1]) } }, 'in_use found_in_records'],
  [
    "its id, where another topic's own subject has the same schema",
    {
      versions: [version('orders-value', 1, 1), version('orders-value', 2, 2), version('carts-value', 1, 1)],
      records: { orders: read([2]), carts: read([1]) },
    },
    'unused registration_older_than_retention',
  ],
  [
    'its id in records that an earlier scan saw',
    { snapshot: { watches: new Map([['orders-value:1#1', { lastLifeAt: NOW - 20 * DAY_MS }]]) } },
    'held used_within_cycle',
  ],
  [
    'a topic that was read in part',
    { records: { orders: read([2]), other: read([], false) } },
    'quiet registration_older_than_retention',
  ],
  ['its own topic failing to be read', { records: { orders: DOWN } }, 'unknown source_failed'],
  [
    'guids in records, and none in the registry',
    { records: { orders: read([], true, ['ab']) } },
    'quiet registration_older_than_retention',
  ],
  ['topics that may be hidden', { seesAllTopics: false }, 'quiet registration_older_than_retention'],
  ['a compacted topic that was read to its end', { compacted: true }, 'held compacted_topic'],
  ['connectors that are not configured', { gaps: [gap('not_configured')] }, 'quiet registration_older_than_retention'],
  ['connectors that failed', { gaps: [gap('failed')] }, 'unknown source_failed'],
  ['a config with its id', { config: { 'value.converter.use.schema.id': '1' } }, 'held named_in_config'],
  [
    'a config with its number and topic',
    { config: { topics: 'a,orders', 'value.schema.version': '1' } },
    'held named_in_config',
  ],
  [
    'a config with its number and a pattern',
    { config: { 'topics.regex': 'ord.*', 'schema.version': '1' } },
    'held named_in_config',
  ],
  [
    'a config with its address',
    { config: { url: 'http://registry/subjects/orders-value/versions/1/schema' } },
    'held named_in_config',
  ],
  [
    'a config with other numbers',
    { config: { 'tasks.max': '1', 'use.schema.id': '-1', topics: 'orders', 'schema.version': '2' } },
    'unused registration_older_than_retention',
  ],
  ['a topic that is unknown by name', { ...GONE, exists: { orders: false } }, 'unused topic_does_not_exist'],
  [
    'a topic that is gone since a recent write',
    { ...GONE, exists: { orders: false }, writtenDaysAgo: 20 },
    'held used_within_cycle',
  ],
  ['an unlisted topic, where the partitions add up', { ...GONE, partitionTotal: 1 }, 'unused topic_does_not_exist'],
  [
    'an unlisted topic, where they do not',
    { ...GONE, partitionTotal: 2 },
    'unknown topic_not_found_on_configured_cluster',
  ],
  [
    'an unlisted topic that answers to its name',
    { ...GONE, partitionTotal: 1, exists: { orders: true } },
    'unknown topic_not_found_on_configured_cluster',
  ],
])('%s', (_, story, expected) => {
  const { snapshot, uses } = told(story);
  const [{ verdict, candidateReason }] = judgeSchemas(snapshot, uses).findings;
  expect(`${verdict} ${candidateReason}`).toBe(expected);
});

test.each<[string, Story, string[]]>([
  ['a candidate', {}, ['orders']],
  ['a latest version', { versions: [version('orders-value', 1, 1)] }, []],
  ['a held version', { compacted: true }, []],
  ['an unknown version', { snapshot: { sharing: DOWN } }, []],
])('the topics worth a glance, with %s', (_, story, topics) => {
  expect([...topicsInDoubt(told(story).snapshot, false)]).toEqual(topics);
});
