import { relative } from 'node:path';
import { expect, it } from 'vitest';
import { declaringFiles } from '../../test/support/declared.ts';
import { findDeclarations } from './find.ts';

async function found(texts, states) {
  const files = await declaringFiles(texts, states);
  const { declarations, unread } = findDeclarations(files);
  const place = ({ file, line }) => `${relative(files.folders[0], file)}:${line}`;
  return {
    topics: declarations.map((one) => `${one.topic} ${one.partitions} ${one.configs['retention.ms']} ${place(one)}`),
    unread: unread.map(place),
  };
}

const EACH = `resource "kafka_topic" "t" {\n  for_each = var.topics\n  name = "\${var.prefix}.\${each.key}"\n  partitions = each.value.partitions\n}\n`;

it.each([
  [
    "each provider's own spelling",
    {
      'main.tf': `resource "kafka_topic" "a" {\n name = "a"\n partitions = 1\n config = { "retention.ms" = 9223372036854775807 }\n}
resource "confluent_kafka_topic" "b" {\n topic_name = "b"\n}
resource "aiven_kafka_topic" "c" {\n topic_name = "c"\n partitions = 3\n config {\n retention_ms = "30"\n }\n}
resource "aws_msk_topic" "d" {\n name = "d"\n partition_count = 4\n configs = jsonencode({ "retention.ms" = 4 * 10 })\n}
resource "redpanda_topic" "e" {\n name = "e"\n partition_count = 5\n configuration = { "retention.ms" : -1 }\n}
data "kafka_topic" "f" {\n name = "f"\n}`,
    },
    [
      'a 1 9223372036854775807 main.tf:1',
      'b 6 undefined main.tf:6',
      'c 3 30 main.tf:9',
      'd 4 40 main.tf:16',
      'e 5 -1 main.tf:21',
    ],
  ],
  [
    'a map that a module is given',
    {
      'main.tf':
        'module "shop" {\n source = "./topics"\n prefix = "shop"\n topics = {\n  a = { partitions = 1 }\n  b = { partitions = 2 }\n }\n}',
      'topics/main.tf': EACH,
    },
    ['shop.a 1 undefined main.tf:5', 'shop.b 2 undefined main.tf:6'],
  ],
  [
    'a list in a variable file',
    {
      'main.tf':
        'variable "all" {}\nresource "kafka_topic" "t" {\n for_each = { for t in var.all : t.name => t }\n name = each.value.name\n partitions = try(each.value.partitions, 3)\n}',
      'terraform.tfvars': 'all = [\n { name = "a" },\n { name = "b", partitions = 9 },\n]',
    },
    ['a 3 undefined terraform.tfvars:2', 'b 9 undefined terraform.tfvars:3'],
  ],
  [
    'a decoded file',
    {
      'main.tf': `locals {\n all = yamldecode(file("\${path.module}/topics.yaml"))\n}\nresource "kafka_topic" "t" {\n for_each = local.all.topics\n name = each.key\n config = each.value\n}`,
      'topics.yaml': 'topics:\n  a:\n    retention.ms: 5\n',
    },
    ['a undefined 5 topics.yaml:2'],
  ],
  [
    'a name that depends on which variable file is chosen',
    {
      'main.tf': `resource "kafka_topic" "t" {\n name = "\${var.env}.a"\n}`,
      'dev.tfvars': 'env = "dev"',
      'prod.tfvars': 'env = "prod"',
    },
    ['undefined undefined undefined main.tf:1'],
  ],
  [
    'locals that refer to each other',
    { 'main.tf': 'locals {\n a = local.b\n b = local.a\n}\nresource "kafka_topic" "t" {\n name = local.a\n}' },
    ['undefined undefined undefined main.tf:5'],
  ],
  [
    'the two operators, and nothing else that is called KafkaTopic',
    {
      'all.yaml': `apiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata: { name: a }\nspec: { topicName: A_1, partitions: 2, config: { retention.ms: 9223372036854775807 } }
---\napiVersion: platform.confluent.io/v1beta1\nkind: KafkaTopic\nmetadata: { name: b }\nspec: { partitionCount: 3 }
---\napiVersion: kafka.jikkou.io/v1\nkind: KafkaTopic\nmetadata: { name: c }
---\napiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaTopic\nmetadata: { name: d, annotations: { strimzi.io/managed: "false" } }`,
    },
    ['A_1 2 9223372036854775807 all.yaml:1', 'b 3 undefined all.yaml:6'],
  ],
  [
    'a template, as far as it is literal',
    {
      't.yaml':
        '{{- if .Values.on }}\napiVersion: kafka.strimzi.io/v1\nkind: KafkaTopic\nmetadata:\n  name: a\nspec:\n  partitions: {{ .Values.n }}\n{{- end }}\n',
    },
    ['a undefined undefined t.yaml:2'],
  ],
])('reads %s', async (_, texts, topics) => {
  expect(await found(texts)).toEqual({ topics, unread: [] });
});

it('takes computed names from a state, and their place from the files', async () => {
  const topics = ['x', 'y'].map((key) => ({
    address: `kafka_topic.t["${key}"]`,
    topic: `shop.${key}`,
    partitions: 2,
    configs: {},
  }));
  expect((await found({ 'main.tf': EACH }, [{ file: '/state.json', topics }])).topics).toEqual([
    'shop.x 2 undefined main.tf:1',
    'shop.y 2 undefined main.tf:1',
  ]);
});

it('names a file that it cannot read whole, and reads the rest', async () => {
  const texts = {
    'a.tf': '\n\nresource "kafka_topic" "a" {\n name = = "a"\n}',
    'b.tf': 'resource "kafka_topic" "b" {\n name = "b"\n}',
  };
  expect(await found(texts)).toMatchObject({
    unread: ['a.tf:4'],
    topics: expect.arrayContaining(['b undefined undefined b.tf:1']),
  });
});
