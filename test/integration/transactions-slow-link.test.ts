import { expect, onTestFinished, test } from 'vitest';
import { connectKafka } from '../../src/sources/kafka/connection.ts';
import { produce } from '../../src/sources/kafka/writes/produce.ts';
import { startKafka } from '../rig/kafka.ts';
import { topicwise } from '../support/cli.ts';
import { slowLinkTo } from '../support/slow-link.ts';
import { batchesOf, transaction } from '../support/transaction-log.ts';
import { command, withOutputs } from './transactions/support.ts';

const [PARTITIONS, BATCHES, TRANSACTIONS] = [8, 40, 100];

test('a backlog that takes several timeouts to cross a slow link is read to its end', async () => {
  const kafka = await startKafka();
  onTestFinished(() => kafka.stop());
  await kafka.clients.createTopics([{ name: 'backlog', partitions: PARTITIONS }]);
  const records = Array(TRANSACTIONS)
    .fill(transaction('app', 1, ['a', 'b']))
    .flat();
  const batch = batchesOf(records, { perBatch: records.length });
  const writer = await connectKafka(kafka.access);
  const round = Array.from({ length: PARTITIONS }, (_, partition) => ({ topic: 'backlog', partition, batch }));
  for (let count = 0; count < BATCHES; count++) await produce(writer, round);
  writer.close();

  const [timeoutSeconds, crossingSeconds] = [4, 10];
  const link = await slowLinkTo(kafka.bootstrap, (batch.length * BATCHES * PARTITIONS) / crossingSeconds);
  onTestFinished(link.close);
  const args = ['--brokers', link.address, '--tls=false', '--txn-state-topic', 'backlog', '--duration', '0'];
  const env = { REQUEST_TIMEOUT_SECONDS: String(timeoutSeconds) };
  const { code, stats } = withOutputs(await topicwise(command(...args), { env }));
  expect([code, stats.transaction_state_log.records_seen]).toEqual([0, records.length * BATCHES * PARTITIONS]);
});
