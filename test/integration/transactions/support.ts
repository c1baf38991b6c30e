import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';
import type { ProduceOptions } from '../../rig/clients.ts';
import { runKafkaTool } from '../../rig/java.ts';
import type { KafkaCluster } from '../../rig/kafka.ts';
import { type CliOptions, type CliResult, topicwise } from '../../support/cli.ts';

export const STATE_LOG = '__transaction_state';
export const PATIENTLY = { timeout: 120_000, interval: 100 };

export function readOutputs(cwd: string) {
  const read = (name: string) =>
    existsSync(join(cwd, name)) ? parse(readFileSync(join(cwd, name), 'utf8')) : undefined;
  const yaml = read('migration.yaml');
  const groupOf = (topic: string) => yaml?.groups.find((group) => group.topics.includes(topic));
  return { yaml, stats: read('stats.json'), groupOf };
}

export function withOutputs(result: CliResult) {
  return { ...result, ...readOutputs(result.cwd) };
}

export function command(...args: string[]) {
  return ['migrate', 'transactions', '--stats-out', 'stats.json', ...args];
}

export function plaintext(kafka: KafkaCluster) {
  return ['--brokers', kafka.bootstrap, '--sasl', 'none', '--tls=false'];
}

/** Reads the retained history through the plaintext port. */
export async function discover(kafka: KafkaCluster, args: string[] = [], options?: CliOptions) {
  return withOutputs(await topicwise(command(...plaintext(kafka), '--duration', '0', ...args), options));
}

export function transact(kafka: KafkaCluster, transactionalId: string, topics: string[], options: ProduceOptions = {}) {
  const records = topics.map((topic) => ({ topic, key: 'key', value: 'value' }));
  return kafka.clients.produce(records, { transactionalId, ...options });
}

export function consumed(group: string, topic: string): ProduceOptions {
  return { consumed: { group, offsets: [{ topic, partition: 0, offset: 0 }] } };
}

export function segmentsOf(logDir: string, topic: string) {
  return readdirSync(logDir, { recursive: true, encoding: 'utf8' })
    .filter((path) => new RegExp(`^${topic}-\\d+/\\d+\\.log$`).test(path))
    .map((path) => join(logDir, path));
}

export function dumpLog(logDir: string, topic: string, decoder: string) {
  return runKafkaTool('org.apache.kafka.tools.DumpLogSegments', [
    decoder,
    '--files',
    segmentsOf(logDir, topic).join(','),
  ]);
}

/** Holds our counts, and each id's topics and producer ids, to what Kafka's own decoder reads in the same files. */
export async function expectToAgreeWithKafka(logDir: string, stats) {
  const lines = (await dumpLog(logDir, STATE_LOG, '--transaction-log-decoder'))
    .split('\n')
    .filter((line) => line.startsWith('| offset'));
  const records = lines.map((line) => {
    const [, key, payload] = / key: (\{.*?\}\}) payload: (\{.*\})$/.exec(line) ?? [];
    const { version, data } = JSON.parse(payload);
    return { id: JSON.parse(key).data.transactionalId, version: Number(version), ...data };
  });
  const listsTopics = records.filter((record) => record.transactionPartitions?.length > 0);
  expect(stats.transaction_state_log).toMatchObject({
    records_seen: records.length,
    footprints: listsTopics.length,
    committed_completions: records.filter((record) => record.transactionStatus === 'CompleteCommit').length,
    aborted_completions: records.filter((record) => record.transactionStatus === 'CompleteAbort').length,
  });
  for (const id of new Set(listsTopics.map((record) => record.id))) {
    const ours = stats.transactions.find((transaction) => transaction.transactional_id === id);
    const own = listsTopics.filter((record) => record.id === id);
    const written = new Set(own.flatMap((record) => record.transactionPartitions.map(({ topic }) => topic)));
    const inputs = stats.consumer_offsets_log.recovered_topics;
    expect(new Set(ours.topics.filter((topic) => written.has(topic) || !inputs.includes(topic)))).toEqual(written);
    expect(new Set(ours.producer_ids)).toEqual(new Set(own.map((record) => record.producerId)));
    expect(ours.samples).toBe(own.length);
  }
  return new Set(records.map(({ version }) => version));
}
