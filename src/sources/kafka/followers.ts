import type { KafkaConnection } from './connection.ts';
import { withRetries } from './routing.ts';

/** By topic, the broker ids of the leader and the follower of each replica that is in sync, as `1>2`. */
export async function readFollowers(kafka: KafkaConnection): Promise<Map<string, string[]>> {
  const topics = await withRetries(kafka, () => kafka.refreshMetadata(null));
  return new Map(
    topics.map(({ name, partitions }) => [
      name ?? '',
      partitions.flatMap(({ leaderId, isrNodes }) =>
        isrNodes.filter((id) => id !== leaderId).map((id) => `${leaderId}>${id}`),
      ),
    ]),
  );
}
