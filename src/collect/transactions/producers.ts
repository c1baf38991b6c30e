import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { unique } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import { type Evidence, measured, notMeasured } from '../../model/evidence.ts';
import type { Topic } from '../../model/inventory.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import type { TopicPartition } from '../../sources/kafka/partitions.ts';
import { gapOf } from '../../sources/kafka/refusals.ts';
import { listTopics, seesAllTopics } from '../../sources/kafka/topics.ts';
import { describeProducers, listTransactions } from '../../sources/kafka/transactions.ts';
import { plural, someOf } from '../../text/format.ts';

/** The topics where each transactional producer was seen. */
export class Sightings {
  readonly topicsByProducerId = new Map<number, string[]>();

  add(producerId: number, topic: string): void {
    const topics = this.topicsByProducerId.get(producerId);
    if (!topics) this.topicsByProducerId.set(producerId, [topic]);
    else if (topics.lastIndexOf(topic) < 0) topics.push(topic);
  }
}

function partitionsIn(topics: Topic[]): TopicPartition[] {
  return topics.flatMap(({ name, partitionCount }) =>
    Array.from({ length: partitionCount }, (_, partition) => ({ topic: name, partition })),
  );
}

/** Names the producer ids, for when the log cannot. */
export async function addListedTransactions(kafka: KafkaConnection, ledger: Ledger): Promise<void> {
  for (const { transactionalId, producerId, state } of (await listTransactions(kafka)).transactions) {
    ledger.addListedId(transactionalId, producerId, state !== 'Empty');
  }
}

/** Asks every partition which transactional producers it remembers. No record is read. */
export async function addRememberedProducers(kafka: KafkaConnection, ledger: Ledger): Promise<Evidence<void>> {
  const topics = (await listTopics(kafka)).filter(({ name, internal }) => !internal || name === OFFSETS_TOPIC);
  const partitions = partitionsIn(topics);
  const answers = await describeProducers(kafka, partitions);
  const sightings = new Sightings();
  const failures = new Map<string, SourceError>();
  for (const [index, { topic }] of partitions.entries()) {
    const answer = answers[index] ?? [];
    if (answer instanceof SourceError) {
      if (topic !== OFFSETS_TOPIC) failures.set(topic, answer);
      continue;
    }
    // A producer that is merely idempotent has neither, and ties nothing together.
    const transactional = answer.filter((one) => one.coordinatorEpoch >= 0 || one.currentTxnStartOffset >= 0);
    for (const { producerId } of transactional) sightings.add(producerId, topic);
  }
  ledger.addSightings('describe-producers', sightings.topicsByProducerId);
  return coverageOf(kafka, failures, 'asked about their producers');
}

/** Whether every data topic was looked at. */
export async function coverageOf(
  kafka: KafkaConnection,
  failures: Map<string, SourceError>,
  verb: string,
): Promise<Evidence<void>> {
  const nextStep = 'Grant this principal Read on the data topics.';
  const fault = [...failures.values()].find(({ gapCause }) => gapCause !== 'denied');
  if (fault) return gapOf(fault);
  const denied = unique(failures.keys());
  if (denied.length > 0) {
    return notMeasured(
      'denied',
      `${plural(denied.length, 'topic')} could not be ${verb}: ${someOf(denied)}.`,
      nextStep,
    );
  }
  if (await seesAllTopics(kafka)) return measured(undefined);
  return notMeasured('denied', `Topics that this principal cannot see were not ${verb}.`, nextStep);
}
