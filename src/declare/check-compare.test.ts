import { expect, it } from 'vitest';
import { folderWith } from '../../test/support/declared.ts';
import { topicOf } from '../model/topic-change.ts';
import { openWorkingTree } from '../sources/declarations/working-tree.ts';
import { changesBetween } from './check-compare.ts';
import { versionOf } from './check-version.ts';

const tf = (label, name, partitions: number | string = 6, more = '', type = 'kafka_topic') =>
  `resource "${type}" "${label}" {\n name = "${name}"\n ${type === 'kafka_topic' ? 'partitions' : 'partition_count'} = ${partitions}\n ${more}\n}\n`;
const main = (...blocks) => ({ 'main.tf': blocks.join('') });
const moved = (from, to) => `moved {\n from = ${from}\n to = ${to}\n}\n`;
const removed = (destroy) => `removed {\n from = kafka_topic.a\n lifecycle {\n destroy = ${destroy}\n }\n}\n`;
const call = (label, source = './m', more = '') => `module "${label}" {\n source = "${source}"\n ${more}\n}\n`;
const counted = (names) =>
  main(
    `locals {\n n = ${JSON.stringify(names)}\n}\n`,
    tf('a', `\${local.n[count.index]}`, 6, `count = ${names.length}`),
  );
const resource = (name, spec = 'partitions: 6', metadata = '') =>
  `apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: ${name}\n${metadata}spec: { ${spec} }\n`;
const k8s = (...args: [string, string?, string?]) => ({ 't.yaml': resource(...args) });
const listing = (...files) => ({ 'kustomization.yaml': `resources:\n${files.map((file) => `- ${file}\n`).join('')}` });
const X = main(tf('a', 'x'));
const MODULE = { 'm/main.tf': tf('a', 'x') };
const COMPUTED = tf('a', `\${data.other.o.name}`);

it.each([
  ['nothing', X, X, []],
  ['a block moved to another file', X, { 'other.tf': tf('a', 'x') }, []],
  ['a removed block', X, {}, ['destroy x']],
  ['a renamed label', X, main(tf('b', 'x')), ['destroy x', 'create x']],
  ['a renamed label with moved', X, main(tf('b', 'x'), moved('kafka_topic.a', 'kafka_topic.b')), []],
  [
    'a chain of moves',
    X,
    main(tf('c', 'x'), moved('kafka_topic.b', 'kafka_topic.c'), moved('kafka_topic.a', 'kafka_topic.b')),
    [],
  ],
  [
    'a move of a like name',
    main(tf('ab', 'x')),
    main(tf('bb', 'x'), moved('kafka_topic.a', 'kafka_topic.b')),
    ['destroy x', 'create x'],
  ],
  [
    'a move into for_each',
    X,
    main(tf('a', 'x', 6, 'for_each = { k = 1 }'), moved('kafka_topic.a', 'kafka_topic.a["k"]')),
    [],
  ],
  [
    'a moved module',
    { ...MODULE, ...main(call('p')) },
    { ...MODULE, ...main(call('q'), moved('module.p', 'module.q')) },
    [],
  ],
  ['a renamed module', { ...MODULE, ...main(call('p')) }, { ...MODULE, ...main(call('q')) }, ['destroy x', 'create x']],
  ['another root', { 'p/main.tf': tf('a', 'x') }, { 'q/main.tf': tf('a', 'x') }, ['destroy x', 'create x']],
  ['removed, and kept', X, main(removed(false)), ['forget x']],
  ['removed, and destroyed', X, main(removed(true)), ['destroy x']],
  ['a new name', X, main(tf('a', 'y')), ['replace x']],
  ['fewer partitions', X, main(tf('a', 'x', 3)), ['replace x']],
  ['more partitions', X, main(tf('a', 'x', 9)), ['update x']],
  ['partitions that are now computed', X, main(tf('a', 'x', 'data.other.o.n')), ['unknown x']],
  ['a retention', X, main(tf('a', 'x', 6, 'config = { "retention.ms" = 1 }')), ['update x']],
  [
    'replicas on MSK',
    main(tf('a', 'x', 6, 'replication_factor = 3', 'aws_msk_topic')),
    main(tf('a', 'x', 6, 'replication_factor = 2', 'aws_msk_topic')),
    ['replace x'],
  ],
  ['the head of a counted list', counted(['x', 'y']), counted(['y']), ['replace x', 'destroy y']],
  ['a computed name in unchanged files', main(COMPUTED), main(COMPUTED), []],
  ['a computed name in changed files', main(COMPUTED), main(COMPUTED, 'locals {}\n'), ['unknown undefined']],
  [
    'a module from elsewhere',
    main(call('t', 'a/b/c', 'topics = ["x"]')),
    main(call('t', 'a/b/c', 'topics = []')),
    ['blind'],
  ],
  ['a broken file', X, { ...X, 'b.tf': 'resource "kafka_topic" {{' }, ['blind']],
  ['a renamed Strimzi resource', k8s('a', 'topicName: x'), k8s('b', 'topicName: x'), ['destroy x', 'create x']],
  ['a Strimzi resource in another file', k8s('x'), { 'sub/u.yaml': resource('x') }, []],
  ["Strimzi's refusal of fewer partitions", k8s('x'), k8s('x', 'partitions: 3'), ['update x']],
  ["Strimzi's refusal of a new name", k8s('a', 'topicName: x'), k8s('a', 'topicName: y'), ['unknown x']],
  [
    'an unmanaged resource',
    k8s('x'),
    k8s('x', undefined, '  annotations: { strimzi.io/managed: "false" }\n'),
    ['forget x'],
  ],
  ['a file that is no longer listed', { ...k8s('x'), ...listing('t.yaml') }, { ...k8s('x'), ...listing() }, ['blind']],
  [
    'a new file that is listed',
    { ...k8s('x'), ...listing('t.yaml') },
    { ...k8s('x'), 'u.yaml': resource('y'), ...listing('t.yaml', 'u.yaml') },
    ['create y'],
  ],
])('sees %s', async (_, oldFiles, newFiles, expected) => {
  const [old, now, repository] = [folderWith(oldFiles), folderWith(newFiles), await openWorkingTree()];
  const { changes, blindspots } = changesBetween(
    versionOf(repository, [now], now, old),
    versionOf(repository, [now], now, now),
  );
  expect([...changes.map((one) => `${one.action} ${topicOf(one)}`), ...blindspots.map(() => 'blind')]).toEqual(
    expected,
  );
});
