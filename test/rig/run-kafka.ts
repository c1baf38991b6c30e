import { once } from 'node:events';
import { parseArgs } from 'node:util';
import { startKafka } from './kafka.ts';

const { values } = parseArgs({ options: { port: { type: 'string' } } });

try {
  console.error('Starting Apache Kafka. The first start fetches its jars.');
  const kafka = await startKafka({ port: values.port ? Number(values.port) : undefined });
  console.log(`Kafka is listening on ${kafka.bootstrap}. In another terminal, try:

  topicwise topics create --brokers ${kafka.bootstrap} --tls=false --num-topics 5 --num-partitions 3 --replication-factor 1
  topicwise scan --brokers ${kafka.bootstrap} --tls=false

Ctrl-C stops it and removes its data.`);
  await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  await kafka.stop();
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
