import { expect, test } from 'vitest';
import { declaringFiles, strimziTopic, topicBlock } from '../../test/support/declared.ts';
import { findDrift } from './drift.ts';
import { findDeclarations } from './find.ts';

const variable = (value: string) => `variable "v" {\n  default = ${value}\n}\n`;
const config = (pairs: string) => topicBlock('a', `  config = ${pairs}\n`);
const EACH = 'resource "kafka_topic" "t" {\n  for_each = toset(var.v)\n  name = each.key\n}\n';

test.each<[string, string, string[], { isWhole?: boolean; overrides?: object }?]>([
  ['nothing, where both agree', topicBlock('a', '  partitions = 2\n'), []],
  ['both lacks', topicBlock('b'), ['absent b', 'undeclared a']],
  ['no absence, where the key may not see all', topicBlock('b'), ['undeclared a'], { isWhole: false }],
  ['nothing undeclared beside a broken file', `${topicBlock('b')}resource "x" {`, ['absent b']],
  ['nothing undeclared beside a computed name', 'resource "kafka_topic" "t" {\n  name = data.x.y\n}\n', []],
  ['no absence of a block that is switched off', topicBlock('a') + topicBlock('b', '  count = 0\n'), []],
  ['an undeclared topic whose block is switched off', topicBlock('a', '  count = 0\n'), ['undeclared a']],
  ['nothing where a default switches it off', variable('false') + topicBlock('a', '  count = var.v ? 1 : 0\n'), []],
  ['no absence where a default switches it on', variable('1') + topicBlock('b', '  count = var.v\n'), ['undeclared a']],
  ['nothing where a default list is empty', variable('[]') + EACH, []],
  ['nothing where a default list names others', variable('["b"]') + EACH, []],
  [
    'nothing where a default chooses the set',
    variable('false') + topicBlock('a', '  for_each = var.v ? { x = 1 } : {}\n'),
    [],
  ],
  ['nothing undeclared beside a remote module', 'module "m" {\n  source = "acme/topics/kafka"\n}\n', []],
  ['other partitions', topicBlock('a', '  partitions = 3\n'), ['differs a partitions 3 2']],
  [
    'another value',
    config('{ "retention.ms" = 5 }'),
    ['differs a retention.ms 5 7'],
    { overrides: { 'retention.ms': '7' } },
  ],
  [
    'an override that no file sets',
    topicBlock('a'),
    ['differs a retention.ms 7'],
    { overrides: { 'retention.ms': '7' } },
  ],
  ['nothing for computed settings', config('data.x.y'), [], { overrides: { 'retention.ms': '7' } }],
  [
    'nothing for another spelling',
    config('{ "cleanup.policy" = "delete, compact" }'),
    [],
    { overrides: { 'cleanup.policy': 'compact,delete' } },
  ],
  ['nothing where configs were not read', config('{ "retention.ms" = 5 }'), []],
])('finds %s', async (_, text, expected, { isWhole = true, overrides } = {}) => {
  const drift = findDrift(findDeclarations(await declaringFiles({ 'main.tf': text })), {
    clusterId: 'c',
    topics: ['a', '_schemas'].map((name) => ({
      name,
      partitionCount: 2,
      replicationFactor: 1,
      id: name,
      internal: false,
    })),
    isWhole,
    overrides: new Map(overrides ? [['a', new Map(Object.entries(overrides))]] : []),
    policies: new Map(),
  });
  const lines = drift.map(({ kind, topic, setting, declared, live }) =>
    [kind, topic, setting, declared, live].filter(Boolean).join(' '),
  );
  expect(lines).toEqual(expected);
});

test.each<[string, Record<string, string>, object[]]>([
  ['a template file', { 't.yaml.tpl': strimziTopic('a') }, [{ topic: 'a', assumed: 'presence' }]],
  [
    'a condition',
    { 't.yaml': `{{- if .on }}\n${strimziTopic('a')}{{- end }}\n` },
    [{ topic: 'a', assumed: 'presence' }],
  ],
  ['a substituted name', { 't.yaml': strimziTopic(`$\{ENV}-a`) }, [{ topic: undefined }]],
  ['a prefix', { 't.yaml': strimziTopic('a'), 'kustomization.yaml': 'namePrefix: dev-\n' }, [{ assumed: 'name' }]],
  [
    'a broken list',
    { 'main.tf': EACH.replace('var.v', 'yamldecode(file("t.yaml"))'), 't.yaml': '[a, b' },
    [{ topic: undefined }],
  ],
])('%s leaves a declaration uncertain', async (_, texts, expected) => {
  expect(findDeclarations(await declaringFiles(texts)).declarations).toMatchObject(expected);
});

test('a state settles what a default or a remote module leaves open', async () => {
  const applied = (address: string, topic: string) => ({ address, topic, partitions: 1, configs: {} });
  const topics = [applied('kafka_topic.t["x"]', 'x'), applied('module.m["eu"].kafka_topic.t', 'y')];
  const text = `${variable('["b", "c"]')}${EACH}module "m" {\n  source = "acme/topics/kafka"\n}\n`;
  const declared = findDeclarations(await declaringFiles({ 'main.tf': text }, [{ file: '/state.json', topics }]));
  expect(declared.declarations.map(({ topic, line, assumed }) => [topic, line, assumed])).toEqual([
    ['x', 2, undefined],
    ['y', 8, undefined],
  ]);
  expect(declared.remoteModules).toBeUndefined();
});
