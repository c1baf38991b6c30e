import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { DAY_MS } from '../../src/model/time.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { topicwise } from '../support/cli.ts';
import { folderWith, git, topicBlock } from '../support/declared.ts';

let kafka: KafkaCluster;
beforeAll(async () => {
  kafka = await startKafka({ authorizer: true });
});
afterAll(() => kafka.stop());

test('from a scan to a patch to a deleted topic, and back from its backup', async () => {
  const { clients } = kafka;
  const names = ['busy', 'old'];
  await clients.createTopics(names.map((name) => ({ name, partitions: 1, configs: { 'retention.ms': '-1' } })));
  await clients.produce([
    { topic: 'old', partition: 0, key: 'k', value: 'v', timestamp: Date.now() - 90 * DAY_MS },
    { topic: 'busy', partition: 0, key: 'k', value: 'v', timestamp: Date.now() },
  ]);
  const [busy, old] = names.map((name) => topicBlock(name, '  config = { "retention.ms" = "-1" }\n'));
  const cwd = folderWith({ 'infra/main.tf': `${busy}\n${old}`, 'topicwise.yaml': 'declarations:\n  - path: infra\n' });
  git(cwd, 'init');
  const env = { KAFKA_BROKERS: kafka.bootstrap, KAFKA_TLS: 'false', OFFSET_SAMPLE_SECONDS: '0.01' };
  const run = async (command: string) => {
    const { stdout, stderr } = await topicwise(command.split(' '), { cwd, env });
    return (stdout + stderr).replace(/\s+/g, ' ');
  };

  expect(await run('scan')).toMatch(/No drift from Git was found/);
  expect(await run('explain old')).toMatch(/Declared in infra\/main\.tf:6 \(Terraform\)/);
  const deletion = 'topics delete --input-file topicwise-report/orphaned_topics.csv --include-quiet --yes';
  expect(await run(`${deletion} --force`)).toMatch(/Add --patch FILE/);
  expect(await run(`${deletion} --patch old.patch`)).toMatch(/Apply it with `git apply old.patch`.*Verified 1 record /);
  git(cwd, 'apply', 'old.patch');
  expect(readFileSync(join(cwd, 'infra/main.tf'), 'utf8')).toBe(busy);
  expect(await run('scan')).toMatch(/drift from Git: 1 live and undeclared\./);

  // As Terraform does with a topic whose block has gone.
  await clients.deleteTopics(['old']);
  expect(await run('scan')).toMatch(/No drift from Git was found/);
  expect(await run('topics restore --from .topicwise/backups --yes')).toMatch(/Replayed 1 record into old/);
});
