import { SourceError } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { PartitionOffsets } from '../../model/inventory.ts';
import type { KafkaConnection } from './connection.ts';
import { fetchPartitions } from './fetch.ts';
import { type Answer, evidenceByKey } from './refusals.ts';

/** Whether each topic could be read whole. A fetch at the end of a partition shows that, and carries no record. */
export async function checkReadable(
  kafka: KafkaConnection,
  offsets: ReadonlyMap<string, PartitionOffsets[]>,
): Promise<Map<string, Evidence<true>>> {
  const ends = [...offsets].flatMap(([topic, ranges]) =>
    ranges.map(({ partition, end }) => ({ topic, partition, offset: end })),
  );
  const fetched = await fetchPartitions(kafka, ends, { maxBytes: 1, committedOnly: true });
  const answers = new Map<string, Answer<true>>([...offsets.keys()].map((topic) => [topic, true]));
  for (const [index, { topic, partition, offset }] of ends.entries()) {
    const answer = fetched[index];
    if (answer instanceof SourceError) answers.set(topic, answer);
    else if (answer && answer.lastStableOffset < offset) answers.set(topic, openTransaction(topic, partition));
  }
  return evidenceByKey(answers);
}

export function openTransaction(topic: string, partition: number): SourceError {
  return new SourceError(
    'failed',
    `Topic ${topic} has an open transaction on partition ${partition}, so its backup would be incomplete.`,
    'Wait for its producer to finish, or look for it with kafka-transactions.sh find-hanging.',
  );
}
