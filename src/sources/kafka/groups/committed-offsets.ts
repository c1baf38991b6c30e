import { offsetFetchV5, offsetFetchV8 } from '@platformatic/kafka';
import type { KafkaConnection } from '../connection.ts';
import { answerOf, hasCode, orThrow } from '../refusals.ts';
import { DESCRIBE_SHARE_GROUP_OFFSETS, type GroupOffsets } from './newer-apis.ts';

/** Offsets on topics that the principal may not describe are left out silently. A share group's are its start offsets. */
export async function fetchGroupOffsets(
  kafka: KafkaConnection,
  coordinator: number,
  type: string,
  ids: string[],
): Promise<GroupOffsets[]> {
  if (type === 'share') return kafka.send(coordinator, DESCRIBE_SHARE_GROUP_OFFSETS, ids);
  const groups = ids.map((groupId) => ({ groupId, memberEpoch: -1, topics: null }));
  const batched = await answerOf(kafka.send(coordinator, [offsetFetchV8.api], groups, false));
  if (!hasCode(batched, 'UNSUPPORTED_VERSION')) return orThrow(batched).groups;
  // Before Kafka 3.0, a request names one group.
  return Promise.all(
    groups.map(async (group) => ({
      ...(await kafka.send(coordinator, [offsetFetchV5.api], [group], false)),
      groupId: group.groupId,
    })),
  );
}
