import { chunks } from '../model/collections.ts';
import { SourceError } from '../model/errors.ts';
import { BatchBuilder, type Producer } from '../sources/kafka/batches/batch-builder.ts';
import type { KafkaConnection } from '../sources/kafka/connection.ts';
import { type Answer, answerOf, hasCode } from '../sources/kafka/refusals.ts';
import { newProducer, produce } from '../sources/kafka/writes/produce.ts';
import { createTopics } from '../sources/kafka/writes/topics.ts';

export interface TestTopic {
  name: string;
  partitionCount: number;
  existed: boolean;
  /** How many have been written. */
  messages: number;
  failure: SourceError | undefined;
}

/** The dummy messages of one partition. Message i goes to partition i modulo the partition count. */
interface Stream {
  topic: TestTopic;
  partition: number;
  total: number;
  sent: number;
}

/** Even with the longest topic name in each message, a batch stays under the brokers' usual 1 MB. */
const MESSAGES_PER_BATCH = 2000;
const BATCHES_AT_ONCE = 64;

/** Creates the topics that did not exist. One that someone else made meanwhile counts as having existed. */
export async function createMissing(
  kafka: KafkaConnection,
  topics: TestTopic[],
  replicationFactor: number,
): Promise<void> {
  const missing = topics.filter(({ existed, failure }) => !existed && !failure);
  const answers = await createTopics(
    kafka,
    missing.map((topic) => ({ ...topic, replicationFactor, configs: new Map() })),
  );
  missing.forEach((topic, index) => {
    const answer = answers[index];
    if (hasCode(answer, 'TOPIC_ALREADY_EXISTS')) topic.existed = true;
    else if (answer instanceof SourceError) topic.failure = answer;
  });
}

/** Writes `count` messages to each topic that has not failed, spread evenly over its partitions. */
export async function writeDummyMessages(
  kafka: KafkaConnection,
  topics: TestTopic[],
  count: number,
  onProgress: (written: number) => void,
): Promise<void> {
  const usable = topics.filter(({ failure }) => !failure);
  if (usable.length === 0 || count === 0) return;
  const producer = await answerOf(newProducer(kafka));
  if (producer instanceof SourceError) {
    for (const topic of usable) topic.failure = producer;
    return;
  }
  let written = 0;
  for (const streams of chunks(
    usable.flatMap((topic) => streamsOf(topic, count)),
    BATCHES_AT_ONCE,
  )) {
    for (let open = streams.filter(isOpen); open.length > 0; open = open.filter(isOpen)) {
      written += await writeRound(kafka, producer, open);
      onProgress(written);
    }
  }
}

function streamsOf(topic: TestTopic, count: number): Stream[] {
  return Array.from({ length: Math.min(topic.partitionCount, count) }, (_, partition) => ({
    topic,
    partition,
    total: Math.ceil((count - partition) / topic.partitionCount),
    sent: 0,
  }));
}

function isOpen({ topic, sent, total }: Stream): boolean {
  return sent < total && !topic.failure;
}

/** One batch for each stream. Gives the number of messages written. */
async function writeRound(kafka: KafkaConnection, producer: Producer, streams: Stream[]): Promise<number> {
  const batches = streams.map((stream) => ({
    topic: stream.topic.name,
    partition: stream.partition,
    batch: nextBatch(stream, producer),
  }));
  const answers = await produce(kafka, batches);
  let written = 0;
  streams.forEach((stream, index) => {
    const answer = answers[index] as Answer<number>;
    if (answer instanceof SourceError) {
      stream.topic.failure = answer;
      return;
    }
    const size = nextBatchSize(stream);
    stream.sent += size;
    stream.topic.messages += size;
    written += size;
  });
  return written;
}

function nextBatchSize({ total, sent }: Stream): number {
  return Math.min(MESSAGES_PER_BATCH, total - sent);
}

function nextBatch(stream: Stream, producer: Producer): Buffer {
  const { topic, partition, sent } = stream;
  const now = new Date();
  const timestamp = `${now.toISOString().slice(0, 19)}+00:00`;
  const builder = new BatchBuilder();
  for (let offset = sent; offset < sent + nextBatchSize(stream); offset++) {
    const index = offset * topic.partitionCount + partition;
    const value = `{"index": ${index}, "timestamp": "${timestamp}", "topic": "${topic.name}"}`;
    // A compacted topic takes no record without a key.
    builder.add({
      offset,
      timestamp: now.getTime(),
      key: Buffer.from(String(index)),
      value: Buffer.from(value),
      headers: [],
    });
  }
  return builder.finish({ gzip: false, producer });
}
