import { describeProducersV0, listTransactionsV0 } from '@platformatic/kafka';
import { SourceError } from '../../model/errors.ts';
import type { NotMeasured } from '../../model/evidence.ts';
import type { KafkaConnection } from './connection.ts';
import { checkedAtLeader, locateLeaders, lookUpIn, nestByTopic, type TopicPartition } from './partitions.ts';
import { type Answer, checked, gapOf, mapAnswer } from './refusals.ts';
import { askEveryBroker, route } from './routing.ts';

/** An idempotent or transactional producer that a partition still remembers (for a day, by default). */
export interface ActiveProducer {
  producerId: number;
  producerEpoch: number;
  /** Of its last record or marker here. */
  lastTimestamp: number;
  /** -1 until a transaction marker has been written for it here. */
  coordinatorEpoch: number;
  /** -1 unless it has an open transaction here. */
  currentTxnStartOffset: number;
}

export interface TransactionListing {
  /** Those that this principal may describe. The broker leaves the others out without a word. */
  transactions: { transactionalId: string; producerId: number; state: string }[];
  /** Set if some broker did not answer. */
  gap: NotMeasured | undefined;
}

/** Reads no record, but takes the Read permission. Answers are in the order of the partitions. */
export function describeProducers(
  kafka: KafkaConnection,
  partitions: readonly TopicPartition[],
): Promise<Answer<ActiveProducer[]>[]> {
  return route(kafka, partitions, {
    locate: (items, isRetry) => locateLeaders(kafka, items, isRetry),
    async ask(leader, items) {
      const topics = nestByTopic(items, (item) => item.partition).map(({ name, partitions }) => ({
        name,
        partitionIndexes: partitions,
      }));
      const entryOf = lookUpIn((await kafka.send(leader, [describeProducersV0.api], topics)).topics);
      return (item) => {
        const asked = { action: `describe the producers of topic ${item.topic}`, needs: `Read on topic ${item.topic}` };
        return mapAnswer(checkedAtLeader(entryOf(item), asked), (entry) => entry.activeProducers.map(toProducer));
      };
    },
  });
}

function toProducer(producer: describeProducersV0.DescribeProducersResponsePartitionProducer): ActiveProducer {
  return {
    producerId: Number(producer.producerId),
    producerEpoch: producer.producerEpoch,
    lastTimestamp: Number(producer.lastTimestamp),
    coordinatorEpoch: producer.coordinatorEpoch,
    currentTxnStartOffset: Number(producer.currentTxnStartOffset),
  };
}

/** Every unexpired transactional id, with its current producer id. Brokers have this call from 3.0. */
export async function listTransactions(kafka: KafkaConnection): Promise<TransactionListing> {
  const asked = { action: 'list the transactions', needs: 'Describe on every transactional id' };
  const replies = await askEveryBroker(kafka, async (brokerId) =>
    checked(await kafka.send(brokerId, [listTransactionsV0.api], [], [], -1n, null), asked),
  );
  const failure = [...replies.values()].find((reply) => reply instanceof SourceError);
  const transactions = [...replies.values()]
    .flatMap((reply) => (reply instanceof SourceError ? [] : reply.transactionStates))
    .map(({ transactionalId, producerId, transactionState }) => ({
      transactionalId,
      producerId: Number(producerId),
      state: transactionState,
    }));
  return { transactions, gap: failure && gapOf(failure) };
}
