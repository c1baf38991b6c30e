import { symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { declaringFiles } from '../../test/support/declared.ts';
import { findDeclarations } from './find.ts';
import { planPatch } from './patch.ts';

const REMOVE = { type: 'remove' };
const SHORTEN = { type: 'configure', configs: { 'retention.ms': '600' } };

async function patched(texts, change, topic = 'old') {
  const files = await declaringFiles(texts);
  const patch = planPatch(files, new Map([[topic, change]]));
  return (
    patch.obstacles.get(topic)?.reason ??
    Object.fromEntries([...patch.texts].map(([file, text]) => [relative(files.folders[0], file), text]))
  );
}

const block = (name, more = '') => `resource "kafka_topic" "${name}" {\n  name = "${name}"\n${more}}\n`;
const acl = (label, link, more = '') => `resource "kafka_acl" "${label}" {\n  resource_name = ${link}\n${more}}\n`;
const strimzi = (name, spec = '') =>
  `apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: ${name}\nspec:\n  partitions: 1\n${spec}`;
const each = (over, more = '') =>
  `resource "kafka_topic" "t" {\n  for_each = ${over}\n  name     = each.key\n${more}}\n`;

describe('removing', () => {
  it.each([
    [
      'a block, and one blank line',
      [block('a'), block('old'), block('b')].join('\n'),
      [block('a'), block('b')].join('\n'),
    ],
    ['the last block', [block('a'), block('old')].join('\n'), block('a')],
    [
      'its own grants, and no wider one',
      [
        block('old'),
        acl('x', 'kafka_topic.old.name'),
        acl('y', '"old"'),
        acl('z', '"old"', '  resource_type = "Group"\n'),
      ].join('\n'),
      acl('z', '"old"', '  resource_type = "Group"\n'),
    ],
    [
      "its mention in a module's list",
      `${block('old')}module "app" {\n  reads = [kafka_topic.old.name, "b"]\n}\n`,
      'module "app" {\n  reads = ["b"]\n}\n',
    ],
    ['an item of a set', each('toset(["a", "old"])'), each('toset(["a"])')],
    [
      'a key, and lines up the rest',
      `locals {\n  all = {\n    a   = 1 # one\n    old = 2 # two\n  }\n}\n${each('local.all')}`,
      `locals {\n  all = {\n    a = 1 # one\n  }\n}\n${each('local.all')}`,
    ],
  ])('takes out %s', async (_, before, after) => {
    expect(await patched({ 'main.tf': before }, REMOVE)).toEqual({ 'main.tf': after });
    const windows = (text) => `\ufeff# é😀\r\n\r\n${text.replaceAll('\n', '\r\n')}`;
    expect(await patched({ 'main.tf': windows(before) }, REMOVE)).toEqual({ 'main.tf': windows(after) });
  });

  it('takes along a role binding on its own cluster, and none on another', async () => {
    const topic =
      'resource "confluent_kafka_topic" "t" {\n  topic_name = "old"\n  kafka_cluster {\n    id = confluent_kafka_cluster.a.id\n  }\n}\n';
    const binding = (on) =>
      `resource "confluent_role_binding" "${on}" {\n  crn_pattern = "\${confluent_kafka_cluster.${on}.rbac_crn}/topic=old"\n}\n`;
    expect(await patched({ 'main.tf': topic + binding('a') + binding('b') }, REMOVE)).toEqual({
      'main.tf': binding('b'),
    });
  });

  it('leaves valid JSON', async () => {
    const texts = { 'main.tf': each('jsondecode(file("t.json"))'), 't.json': '{\n  "a": {},\n  "old": {}\n}\n' };
    expect(await patched(texts, REMOVE)).toEqual({ 't.json': '{\n  "a": {}\n}\n' });
  });

  it('takes out the call of a module that holds only the topic and its grants', async () => {
    const call = (name) => `module "${name}" {\n  source = "./m"\n  name   = "${name}"\n}\n`;
    const module = `resource "kafka_topic" "t" {\n  name = var.name\n}\n${acl('x', 'kafka_topic.t.name')}`;
    expect(await patched({ 'main.tf': call('a') + call('old'), 'm/main.tf': module }, REMOVE)).toEqual({
      'main.tf': call('a'),
    });
    expect(
      await patched({ 'main.tf': call('old'), 'm/main.tf': `${module}resource "aws_db_instance" "db" {}\n` }, REMOVE),
    ).toMatch(/aws_db_instance\.db/);
  });

  it.each([
    [
      ['a', 'old', 'b'],
      ['a', 'b'],
    ],
    [['old', 'b'], ['b']],
    [['a', 'old'], ['a']],
  ])('takes a document out of %j', async (before, after) => {
    const file = (names) => ({ 't.yaml': names.map((name) => strimzi(name)).join('---\n') });
    expect(await patched(file(before), REMOVE)).toEqual(file(after));
  });

  it('deletes a file that held nothing else, and its line in a kustomization', async () => {
    const texts = {
      'old.yaml': `---\n${strimzi('old')}`,
      'kustomization.yaml': 'resources:\n  - a.yaml\n  - old.yaml\n',
    };
    expect(await patched(texts, REMOVE)).toStrictEqual({
      'old.yaml': undefined,
      'kustomization.yaml': 'resources:\n  - a.yaml\n',
    });
  });

  it.each([
    [/prevent_destroy/, block('old', '  lifecycle {\n    prevent_destroy = true\n  }\n')],
    [/allow_deletion/, 'resource "redpanda_topic" "t" {\n  name = "old"\n}\n'],
    [
      /count/,
      'locals {\n  all = ["old", "a"]\n}\nresource "kafka_topic" "t" {\n  count = length(local.all)\n  name = local.all[count.index]\n}\n',
    ],
    [
      /other topics/,
      'resource "kafka_topic" "t" {\n  for_each = { for i, t in ["old", "a"] : i => t }\n  name = each.value\n}\n',
    ],
    [
      /other topics/,
      `locals {\n  all = toset(["old"])\n}\n${each('local.all')}resource "kafka_topic" "dlq" {\n  for_each = local.all\n  name = "\${each.key}.dlq"\n}\n`,
    ],
    [
      /aws_s3_bucket\.b/,
      `locals {\n  all = toset(["old"])\n}\n${each('local.all')}resource "aws_s3_bucket" "b" {\n  for_each = local.all\n}\n`,
    ],
    [
      /confluent_connector\.c refers/,
      `${block('old')}resource "confluent_connector" "c" {\n  topics = kafka_topic.old.name\n}\n`,
    ],
    [
      /kafka_acl\.x refers/,
      block('old') + acl('x', 'kafka_topic.old.name', '  resource_pattern_type_filter = "Prefixed"\n'),
    ],
    [/may be set otherwise/, 'variable "n" {\n  default = "old"\n}\nresource "kafka_topic" "t" {\n  name = var.n\n}\n'],
  ])('leaves it to a person: %s', async (reason, text) => {
    expect(await patched({ 'main.tf': text }, REMOVE)).toMatch(reason);
  });

  it('does not choose between two folders, nor edit a file that another one links to', async () => {
    expect(await patched({ 'dev/main.tf': block('old'), 'prod/main.tf': block('old') }, REMOVE)).toMatch(
      /more than once/,
    );
    const { repository, folders } = await declaringFiles({
      'prod/main.tf': block('old'),
      'dev/x.txt': '',
      '.git/HEAD': '',
    });
    symlinkSync('../prod/main.tf', join(folders[0], 'dev/main.tf'));
    const patch = planPatch(
      { repository, folders: [join(folders[0], 'prod')], states: [] },
      new Map([['old', REMOVE]]),
    );
    expect([patch.texts.size, patch.obstacles.get('old').reason]).toEqual([0, expect.stringMatching(/symbolic link/)]);
  });
});

describe('changing a setting', () => {
  const config = (lines) => block('old', `  config = {\n${lines}  }\n`);
  it.each([
    [
      'main.tf',
      config('    "retention.ms" = "1" # why\n    "a"            = 9223372036854775807\n'),
      config('    "retention.ms" = "600" # why\n    "a"            = 9223372036854775807\n'),
    ],
    ['main.tf', config('    "a" = "b"\n'), config('    "retention.ms" = "600"\n    "a"            = "b"\n')],
    ['main.tf', block('old'), config('    "retention.ms" = "600"\n')],
    [
      't.yaml',
      strimzi('old', '  config:\n    retention.ms: 1 # why\n'),
      strimzi('old', '  config:\n    retention.ms: 600 # why\n'),
    ],
    ['t.yaml', strimzi('old', '  config:\n    a: b'), strimzi('old', '  config:\n    a: b\n    retention.ms: "600"\n')],
    ['t.yaml', strimzi('old'), strimzi('old', '  config:\n    retention.ms: "600"\n')],
  ])('in %s: %j', async (name, before, after) => {
    expect(await patched({ [name]: before }, SHORTEN)).toEqual({ [name]: after });
  });

  it.each([
    [/may share/, { 'main.tf': each('toset(["old", "a"])', '  config = { "retention.ms" = 1 }\n') }],
    [/computed/, { 'main.tf': block('old', '  config = { "retention.ms" = 7 * 24 }\n') }],
    [/ignore_changes/, { 'main.tf': block('old', '  lifecycle {\n    ignore_changes = [config]\n  }\n') }],
    [/template/, { 't.yaml': strimzi('old', '  replicas: {{ .Values.n }}\n') }],
    [
      /Kustomize patch/,
      {
        't.yaml': strimzi('old'),
        'kustomization.yaml': 'patches:\n  - target: { kind: KafkaTopic }\n    path: p.yaml\n',
      },
    ],
  ])('is left to a person: %s', async (reason, texts) => {
    expect(await patched(texts, SHORTEN)).toMatch(reason);
  });
});

it('changes no other declaration and loses no comment, whatever the layout', async () => {
  const topic = fc.record({
    retention: fc.option(fc.bigInt({ min: 1n, max: 2n ** 63n - 1n })),
    change: fc.constantFrom(REMOVE, SHORTEN, undefined),
  });
  const hclMap = (retention) => `{ ${retention ? `"retention.ms" = ${retention}` : ''} }`;
  const layouts = {
    'blocks.tf': (all) =>
      all
        .map(
          ({ name, retention }) =>
            `# about ${name}\n${block(name, retention ? `  config = ${hclMap(retention)}\n` : '')}`,
        )
        .join('\n'),
    'lines.tf': (all) =>
      each(
        `{\n${all.map(({ name, retention }) => `    # about ${name}\n    ${name} = ${hclMap(retention)}\n`).join('')}  }`,
        '  config = each.value\n',
      ),
    'inline.tf': (all) =>
      each(
        `{ ${all.map(({ name, retention }) => `${name} = ${hclMap(retention)}`).join(', ')} }`,
        '  config = each.value\n',
      ),
    'documents.yaml': (all) =>
      [...all, { name: 'last' }]
        .map(
          ({ name, retention }) =>
            `# about ${name}\n${strimzi(name, retention ? `  config:\n    retention.ms: ${retention}\n` : '')}`,
        )
        .join('---\n'),
  };
  const property = async (generated, name, lineEnd) => {
    const all = generated.map((one, at) => ({ ...one, name: `t${at}` }));
    const before = layouts[name](all).replaceAll('\n', lineEnd);
    const files = await declaringFiles({ [name]: before });
    const { texts, obstacles } = planPatch(
      files,
      new Map(all.flatMap(({ name, change }) => (change ? [[name, change]] : []))),
    );
    const after = [...texts.values()][0] ?? before;
    const { declarations, unread } = findDeclarations(await declaringFiles({ [name]: after }));
    expect([[...obstacles], unread]).toEqual([[], []]);
    expect(
      declarations
        .filter(({ topic }) => topic !== 'last')
        .map(({ topic, configs }) => [topic, configs['retention.ms']]),
    ).toEqual(
      all
        .filter(({ change }) => change !== REMOVE)
        .map(({ name, retention, change }) => [name, change ? '600' : retention?.toString()]),
    );
    expect(after.match(/# about \w+/g)).toEqual(before.match(/# about \w+/g));
    expect(after.replaceAll(lineEnd, '')).not.toMatch(/[\r\n]/);
  };
  await fc.assert(
    fc.asyncProperty(
      fc.array(topic, { minLength: 1, maxLength: 6 }),
      fc.constantFrom(...Object.keys(layouts)),
      fc.constantFrom('\n', '\r\n'),
      property,
    ),
  );
});
