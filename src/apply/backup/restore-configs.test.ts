import { expect, test } from 'vitest';
import { DAY_MS } from '../../model/time.ts';
import {
  changesToTakeBack,
  inAllowedOrder,
  recordChanges,
  retentionChange,
  timestampChanges,
} from './restore-configs.ts';

const NOW = 1000 * DAY_MS;
const configs = (values: Record<string, string | number>) =>
  new Map(Object.entries(values).map(([key, value]) => [key, String(value)]));
const aged = (days: number) => ({
  oldestTimestamp: NOW - days * DAY_MS,
  newestTimestamp: NOW,
  largestRecordBytes: 100,
  hasKeyless: false,
});
const WEEK = { 'cleanup.policy': 'delete', 'retention.ms': 7 * DAY_MS };

test.each([
  ['records with days to live', WEEK, 5, undefined],
  ['records with hours to live', WEEK, 6.5, 13.5 * DAY_MS],
  ['records past their retention', WEEK, 30, 37 * DAY_MS],
  ['a retention that was raised already', { ...WEEK, 'retention.ms': 37 * DAY_MS }, 31, undefined],
  ['fresh records under a short retention', { ...WEEK, 'retention.ms': 3_600_000 }, 0, undefined],
  ['a compacted topic', { ...WEEK, 'cleanup.policy': 'compact' }, 30, undefined],
  ['a topic that compacts and deletes', { ...WEEK, 'cleanup.policy': 'compact,delete' }, 30, 37 * DAY_MS],
  ['unlimited retention', { ...WEEK, 'retention.ms': -1 }, 30, undefined],
  ['records with no timestamp', WEEK, -Infinity, undefined],
])('retention for %s', (_, values, ageDays, expected) => {
  expect(retentionChange(configs(values), aged(ageDays), NOW).get('retention.ms')).toBe(expected?.toString());
});

test('only the timestamp limits that are in the way are lifted', () => {
  const limits = configs({
    'message.timestamp.type': 'CreateTime',
    'message.timestamp.after.max.ms': 3_600_000,
    'message.timestamp.difference.max.ms': 10 * DAY_MS,
  });
  expect([...timestampChanges(limits, aged(1), NOW).keys()]).toEqual([]);
  expect([...timestampChanges(limits, aged(30), NOW).keys()]).toEqual(['message.timestamp.difference.max.ms']);
  expect([...timestampChanges(limits, { ...aged(1), newestTimestamp: NOW + DAY_MS }, NOW).keys()]).toEqual([
    'message.timestamp.after.max.ms',
  ]);
});

test("a restore takes back its own changes, and leaves other people's", () => {
  const now = configs({
    'message.timestamp.type': 'CreateTime',
    'message.timestamp.before.max.ms': '9223372036854775807',
    'max.message.bytes': 5000,
  });
  expect(changesToTakeBack(now, configs({ 'message.timestamp.type': 'LogAppendTime' }), aged(1))).toEqual(
    new Map([
      ['message.timestamp.type', 'LogAppendTime'],
      ['message.timestamp.before.max.ms', undefined],
    ]),
  );
});

/** Applies changes as Confluent Cloud does, which refuses one change of policy. */
function altered(topic, changes) {
  const [from, to] = [topic.get('cleanup.policy'), changes.get('cleanup.policy')];
  if (from === 'delete' && to?.includes(',')) throw new Error(`From ${from} to ${to} is refused.`);
  return new Map([...new Map([...topic, ...changes])].filter(([, value]) => value !== undefined));
}

test.each([
  [{ 'cleanup.policy': 'compact,delete' }],
  [{ 'cleanup.policy': 'delete,compact', 'retention.bytes': 1000 }],
  [{ 'cleanup.policy': 'compact', 'retention.ms': 5 }],
  [{ 'confluent.key.schema.validation': 'true', 'confluent.value.schema.validation': 'true' }],
  [{ 'confluent.key.schema.validation': 'false', 'confluent.value.schema.validation': 'true' }],
])('a topic with %o takes any record during a restore, and ends as it was, wherever that is cut short', (values) => {
  const [original, contents] = [configs(values), { ...aged(1), hasKeyless: true }];
  const finished = (topic) => inAllowedOrder(changesToTakeBack(topic, original, contents)).reduce(altered, topic);
  let topic = altered(original, recordChanges(original, contents));
  expect([...topic.values()].filter((value) => value === 'true' || value.includes('compact'))).toEqual([]);
  for (const changes of inAllowedOrder(changesToTakeBack(topic, original, contents))) {
    expect(finished(topic)).toEqual(original);
    topic = altered(topic, changes);
  }
  expect(topic).toEqual(original);
});
