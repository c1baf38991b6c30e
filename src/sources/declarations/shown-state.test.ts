import { join } from 'node:path';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { folderWith } from '../../../test/support/declared.ts';
import { appliedTopicOf, readShownState } from './shown-state.ts';

const read = (text: string) => readShownState(join(folderWith({ 'state.json': text }), 'state.json'));
const resource = (type: string, values: object, mode = 'managed') => ({ address: `${type}.t`, type, mode, values });
const STATE = JSON.stringify({
  format_version: '1.0',
  values: {
    root_module: {
      resources: [
        resource('confluent_kafka_topic', {
          topic_name: 'a',
          partitions_count: 6,
          credentials: [{ secret: 'hunter2' }],
        }),
        resource('confluent_kafka_topic', { topic_name: 'only-read' }, 'data'),
        resource('confluent_api_key', { secret: 'hunter2' }),
      ],
      child_modules: [{ child_modules: [{ resources: [resource('kafka_topic', { name: 'b', config: { x: '1' } })] }] }],
    },
  },
});

test('copies the named fields of managed topics, at any depth', () => {
  expect(read(`\ufeff${STATE}`)).toEqual([
    { address: 'confluent_kafka_topic.t', topic: 'a', partitions: 6, configs: {} },
    { address: 'kafka_topic.t', topic: 'b', partitions: undefined, configs: { x: '1' } },
  ]);
  expect(read('{"format_version":"1.0"}')).toEqual([]);
});

test.each([
  ['aiven_kafka_topic', { config: [{ retention_ms: '5', flush_ms: '', segment_ms: null }] }, { 'retention.ms': '5' }],
  [
    'aws_msk_topic',
    { configs: '{"retention.ms":5,"retention.bytes":9223372036854775807}' },
    { 'retention.ms': '5', 'retention.bytes': null },
  ],
  ['redpanda_topic', { configuration: { 'retention.ms': '5' } }, { 'retention.ms': '5' }],
])('reads the settings of %s', (type, values, configs) => {
  expect(appliedTopicOf(type, 'x', values)?.configs).toEqual(configs);
});

test.each([
  [STATE.slice(0, -9), /not the whole JSON/],
  ['{"secret": hunter2}', /not the whole JSON/],
  ['{"version":4,"lineage":"hunter2"}', /raw Terraform state/],
  ['{"format_version":"1.2","planned_values":"hunter2"}', /is a plan/],
  ['{"format_version":"hunter2"}', /format other than/],
])('refuses what is no shown state, and quotes none of it', (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).toThrow(expect.toSatisfy((error) => !inspect(error).includes('hunter2')));
});

test('takes any values without failing', () => {
  const types = fc.constantFrom('kafka_topic', 'aiven_kafka_topic', 'aws_msk_topic');
  const values = fc.dictionary(fc.constantFrom('name', 'config', 'configs', 'partitions'), fc.jsonValue());
  fc.assert(
    fc.property(types, values, (type, given) =>
      Object.values(appliedTopicOf(type, 'x', given)?.configs ?? [0]).every(
        (one) => one === null || typeof one === 'string',
      ),
    ),
  );
});
