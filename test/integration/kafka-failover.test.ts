import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { demand } from '../../src/model/evidence.ts';
import { connectKafka, type KafkaConnection } from '../../src/sources/kafka/connection.ts';
import { readGroups } from '../../src/sources/kafka/groups/read-groups.ts';
import { readOffsets } from '../../src/sources/kafka/offsets.ts';
import { readRecords } from '../../src/sources/kafka/read-records.ts';
import { demandFor } from '../../src/sources/kafka/refusals.ts';
import { readTopicSizes } from '../../src/sources/kafka/sizes.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';

const TOPICS = ['mirrored', 'fragile'];
const GROUPS = [...'abcdefgh'];
const RANGES = [0, 1, 2, 3].map((partition) => ({ partition, start: 0, end: 1 }));

let cluster: KafkaCluster;
let kafka: KafkaConnection;

beforeAll(async () => {
  cluster = await startKafka({ brokers: 2, properties: { 'offsets.topic.replication.factor': 1 } });
  await cluster.clients.createTopics([
    { name: 'mirrored', partitions: 4, replicationFactor: 2 },
    { name: 'fragile', partitions: 4 },
  ]);
  await cluster.clients.produce(
    TOPICS.flatMap((topic) => RANGES.map(({ partition }) => ({ topic, partition, value: 'v' }))),
  );
  for (const group of GROUPS)
    await cluster.clients.commitOffsets(group, [{ topic: 'mirrored', partition: 0, offset: 1 }]);
  // The broker that is about to stop is the only one that this connection is told of.
  kafka = await connectKafka({ ...cluster.access, brokers: [cluster.brokers[1].address()] });
});

afterAll(async () => {
  kafka?.close();
  await cluster?.stop();
});

test('requests reach every leader and coordinator', async () => {
  expect([...(await readOffsets(kafka, TOPICS)).values()].map(demand)).toEqual([RANGES, RANGES]);
  const { leaderBytes, replicaBytes } = demandFor(await readTopicSizes(kafka, TOPICS), 'mirrored');
  expect([leaderBytes, replicaBytes]).toEqual([4 * 69, 8 * 69]);
  expect(await readGroups(kafka)).toMatchObject({ groups: GROUPS.map((id) => ({ id })), listingGap: undefined });
});

test('when a broker stops, reads follow the new leaders, and what is offline is unknown', async () => {
  await cluster.brokers[1].stop();

  const read = await readRecords(kafka, 'mirrored', { ranges: RANGES, byteBudget: Infinity, visit: () => 'continue' });
  const [offsets, sizes, groups] = await Promise.all([
    readOffsets(kafka, TOPICS),
    readTopicSizes(kafka, TOPICS),
    readGroups(kafka),
  ]);

  expect(read).toEqual({ bytesRead: 4 * 69, reachedEnd: true });
  expect([...offsets.values()]).toMatchObject([
    { value: RANGES },
    { measured: false, detail: expect.stringContaining('no leader') },
  ]);
  expect([...sizes.values()]).toMatchObject([
    { value: { leaderBytes: 4 * 69, replicaBytes: undefined } },
    { measured: false },
  ]);
  expect(groups.groups.length).toBeLessThan(GROUPS.length);
  expect(groups.listingGap?.detail).toContain('__consumer_offsets has no leader');
});

test('one dead bootstrap address does not matter, and a broker that returns is found again', async () => {
  (await connectKafka({ ...cluster.access, brokers: cluster.access.brokers.toReversed() })).close();
  await cluster.brokers[1].start();
  await vi.waitFor(async () => expect(demandFor(await readOffsets(kafka, TOPICS), 'fragile')).toEqual(RANGES), {
    timeout: 60_000,
  });
});
