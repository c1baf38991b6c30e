import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../../test/support/cli.ts';
import { destroy, planned, writePlan } from '../../../test/support/plans.ts';
import { readPlan } from './plan.ts';

const folder = scratchFolder();
const read = (changes, more = {}) => readPlan(writePlan(folder, changes, more));
const T = { name: 't', partitions: 2 };

it.each([
  ['no-op', undefined],
  ['update', 'update'],
  ['delete', 'destroy'],
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['forget', 'forget'],
  ['forget,create', 'unknown'],
  ['', 'unknown'],
])('reads the actions "%s"', (actions, action) => {
  expect(read([planned(actions, T, T)]).changes[0]?.action).toBe(action);
});

it.each([
  [
    'confluent_kafka_topic',
    { topic_name: 't', partitions_count: 2, config: { 'retention.ms': '5' } },
    { config: true },
  ],
  [
    'aiven_kafka_topic',
    { topic_name: 't', partitions: 2, config: [{ retention_ms: '5' }] },
    { config: [{ retention_ms: true }] },
  ],
  ['aws_msk_topic', { name: 't', partition_count: 2, configs: '{"retention.ms":5}' }, { configs: true }],
  [
    'redpanda_topic',
    { name: 't', partition_count: 2, configuration: { 'retention.ms': '5' } },
    { configuration: { 'retention.ms': true } },
  ],
])('reads a %s, and what is unknown of it', (type, values, unknown) => {
  const [{ before, after }] = read([
    { ...planned('update', values, values, { after_unknown: unknown }), type },
  ]).changes;
  expect(before).toEqual({ topic: 't', partitions: 2, configs: { 'retention.ms': '5' } });
  expect(after.configs['retention.ms']).toBeNull();
});

it.each([
  ['an error', [], { errored: true }, 1],
  ['a destroyed cluster', [{ ...destroy('c'), type: 'confluent_kafka_cluster' }], {}, 1],
  ["another provider's topic", [{ ...destroy('c'), type: 'other_kafka_topic' }], {}, 1],
  ['a deferred change', [], { deferred_changes: [{ resource_change: destroy('t') }] }, 1],
  ['drift and other resources', [{ ...destroy('c'), type: 'aws_sns_topic' }], { resource_drift: [destroy('t')] }, 0],
])('tells what %s hides', (_, changes, more, count) => {
  const plan = read(changes, more);
  expect([plan.changes.length, plan.blindspots.length]).toEqual([0, count]);
});

it('gives no secret away, wherever the file is cut', () => {
  const values = {
    name: 'hunter2',
    credentials: [{ secret: 'hunter2' }],
    config: { key: 'hunter2', 'retention.ms': 'hunter2' },
  };
  const entry = {
    ...planned('hunter2', values, values, { before_sensitive: { name: true }, after_sensitive: true }),
    address: 'a',
  };
  const whole = JSON.stringify({ format_version: '1.2', variables: { a: 'hunter2' }, resource_changes: [entry] });
  expect(JSON.stringify(read([entry]))).not.toContain('hunter2');
  const file = join(folder, 'cut.json');
  fc.assert(
    fc.property(fc.nat(whole.length - 1), (end) => {
      writeFileSync(file, `${whole.slice(0, end)}hunter2`);
      expect(() => readPlan(file)).toThrow(/^\S+ is not the whole JSON of a shown plan\.$/);
    }),
    { seed: 1 },
  );
});
