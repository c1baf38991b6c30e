import { createAPI, initProducerIdV1, produceV7, Writer } from '@platformatic/kafka';
import type { Producer } from '../batches/batch-builder.ts';
import { ANY_BROKER, type KafkaConnection } from '../connection.ts';
import { checkedAtLeader, locateLeaders, lookUpIn, nestByTopic, type TopicPartition } from '../partitions.ts';
import { type Answer, checked, hasCode, isPassing, mapAnswer } from '../refusals.ts';
import { route, withRetries } from '../routing.ts';
import { brokerTimeoutMs, sendWrite } from './write.ts';

export interface OutgoingBatch extends TopicPartition {
  /** From a `BatchBuilder`, with a producer and its sequence number. */
  batch: Buffer;
}

const PRODUCE_API_KEY = 0;
const ACKS_FROM_ALL_REPLICAS = -1;

/** The library's own request cannot hold a batch that is already encoded. */
const PRODUCE = [
  createAPI<[OutgoingBatch[], number], produceV7.ProduceResponse>(
    PRODUCE_API_KEY,
    7,
    writeRequest,
    produceV7.parseResponse,
    false,
    false,
  ),
] as const;

/** An id under which the brokers drop a batch that they already have. */
export async function newProducer(kafka: KafkaConnection): Promise<Producer> {
  const asked = { action: 'give out a producer id', needs: 'Write on the topic, or IdempotentWrite on the cluster' };
  const reply = await withRetries(kafka, async () =>
    checked(await sendWrite(kafka, ANY_BROKER, [initProducerIdV1.api], null, -1), asked),
  );
  return { id: String(reply.producerId), epoch: reply.producerEpoch };
}

/**
 * Appends at most one batch to each partition, and gives the offset of each batch's first record once all in-sync
 * replicas have it. Sequence numbers make it safe to send a batch again after a lost reply.
 */
export function produce(kafka: KafkaConnection, batches: readonly OutgoingBatch[]): Promise<Answer<number>[]> {
  return route(kafka, batches, {
    itemsPerRequest: 32,
    isPatient: true,
    mayRetry: (error) => isPassing(error) || hasCode(error, 'NOT_ENOUGH_REPLICAS_AFTER_APPEND'),
    locate: (items, isRetry) => locateLeaders(kafka, items, isRetry),
    async ask(leader, items) {
      const { responses } = await sendWrite(kafka, leader, PRODUCE, items, brokerTimeoutMs(kafka));
      const entryOf = lookUpIn(
        responses.map(({ name, partitionResponses }) => ({
          name,
          partitions: partitionResponses.map((entry) => ({ ...entry, partitionIndex: entry.index })),
        })),
      );
      return (item) => {
        const asked = { action: `write to topic ${item.topic}`, needs: `Write on topic ${item.topic}` };
        return mapAnswer(checkedAtLeader(entryOf(item), asked), ({ baseOffset }) => Number(baseOffset));
      };
    },
  });
}

function writeRequest(batches: OutgoingBatch[], timeoutMs: number): Writer {
  const writePartition = (writer: Writer, { partition, batch }: OutgoingBatch): Writer =>
    writer.appendInt32(partition).appendBytes(batch, false);
  return Writer.create()
    .appendString(null, false) // transactional_id
    .appendInt16(ACKS_FROM_ALL_REPLICAS)
    .appendInt32(timeoutMs)
    .appendArray(
      nestByTopic(batches, (batch) => batch),
      (writer, { name, partitions }) =>
        writer.appendString(name, false).appendArray(partitions, writePartition, false, false),
      false,
      false,
    );
}
