import { createPartitionsV1 } from '@platformatic/kafka';
import { valueIfMeasured } from '../../../model/evidence.ts';
import type { KafkaConnection } from '../connection.ts';
import { readOffsets } from '../offsets.ts';
import { checked } from '../refusals.ts';
import { indexBy } from '../routing.ts';
import { brokerTimeoutMs, doneUnless, sendWrite, type Written, waitUntilVisible, writeToController } from './write.ts';

/** Raises each topic's number of partitions to the one given. */
export async function addPartitions(
  kafka: KafkaConnection,
  topics: readonly { name: string; partitionCount: number }[],
): Promise<Written[]> {
  const answers = await writeToController(kafka, topics, async (controller, chunk) => {
    const wanted = chunk.map(({ name, partitionCount }) => ({ name, count: partitionCount, assignments: null }));
    const reply = await sendWrite(kafka, controller, [createPartitionsV1.api], wanted, brokerTimeoutMs(kafka), false);
    const results = indexBy(reply.results, (result) => result.name);
    return ({ name }) =>
      doneUnless(
        checked(results.get(name), { action: `add partitions to topic ${name}`, needs: `Alter on topic ${name}` }),
      );
  });
  return waitUntilVisible(kafka, topics, answers, async (grown) => {
    const offsets = await readOffsets(
      kafka,
      grown.map(({ name }) => name),
    );
    return grown.every(({ name, partitionCount }) => valueIfMeasured(offsets.get(name))?.length === partitionCount);
  });
}
