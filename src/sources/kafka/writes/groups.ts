import { deleteGroupsV1, findCoordinatorV2, findCoordinatorV4, offsetCommitV7 } from '@platformatic/kafka';
import { unique } from '../../../model/collections.ts';
import type { CommittedOffset } from '../../../model/inventory.ts';
import { ANY_BROKER, type KafkaConnection } from '../connection.ts';
import { checkedAtLeader, lookUpIn, nestByTopic } from '../partitions.ts';
import { type Answer, allOf, answerOf, checked, hasCode, mapAnswer, orThrow } from '../refusals.ts';
import { indexBy, route } from '../routing.ts';
import { doneUnless, mayResend, sendWrite, type Written } from './write.ts';

export interface GroupCommit {
  group: string;
  offsets: readonly CommittedOffset[];
}

const GROUP_KEY_TYPE = 0;

/** A commit from outside the group. The broker takes it only while the group has no members. */
const NO_GENERATION = -1;

/** The broker itself refuses a group that has members, with `NON_EMPTY_GROUP`. */
export function deleteGroups(kafka: KafkaConnection, ids: readonly string[]): Promise<Written[]> {
  return route(kafka, ids, {
    mayRetry: mayResend,
    itemsPerRequest: 200,
    locate: (chunk, isRetry) => locateCoordinators(kafka, chunk, isRetry),
    async ask(coordinator, chunk) {
      const results = indexBy(
        (await sendWrite(kafka, coordinator, [deleteGroupsV1.api], chunk)).results,
        (result) => result.groupId,
      );
      return (id) =>
        doneUnless(checked(results.get(id), { action: `delete group ${id}`, needs: `Delete on group ${id}` }));
    },
  });
}

/** Creates the group if need be. A group that has members gives `UNKNOWN_MEMBER_ID`, and keeps its offsets. */
export function commitOffsets(kafka: KafkaConnection, commits: readonly GroupCommit[]): Promise<Written[]> {
  return route(kafka, commits, {
    mayRetry: mayResend,
    itemsPerRequest: 1,
    isPatient: true,
    async locate(chunk, isRetry) {
      const coordinatorOf = await locateCoordinators(kafka, unique(chunk.map(({ group }) => group)), isRetry);
      return ({ group }) => coordinatorOf(group);
    },
    async ask(coordinator, [commit]) {
      const written = await commitAt(kafka, coordinator, commit as GroupCommit);
      return () => written;
    },
  });
}

async function commitAt(
  kafka: KafkaConnection,
  coordinator: number,
  { group, offsets }: GroupCommit,
): Promise<Written> {
  const topics = nestByTopic(offsets, ({ partition, offset }) => ({
    partitionIndex: partition,
    committedOffset: BigInt(offset),
    committedLeaderEpoch: -1,
    committedMetadata: '',
  }));
  const entryOf = lookUpIn(
    (await sendWrite(kafka, coordinator, [offsetCommitV7.api], group, NO_GENERATION, '', null, topics)).topics,
  );
  const answers = offsets.map((offset) =>
    checkedAtLeader(entryOf(offset), {
      action: `commit offsets of group ${group} on topic ${offset.topic}`,
      needs: `Read on group ${group} and on topic ${offset.topic}`,
    }),
  );
  return doneUnless(allOf(answers));
}

async function locateCoordinators(
  kafka: KafkaConnection,
  ids: string[],
  isRetry: boolean,
): Promise<(id: string) => Answer<number>> {
  if (isRetry) await kafka.refreshMetadata([]);
  const found = indexBy(await findCoordinators(kafka, ids), (coordinator) => coordinator.key);
  return (id) =>
    mapAnswer(
      checked(found.get(id), { action: `find group ${id}`, needs: `Describe on group ${id}` }),
      ({ nodeId }) => nodeId,
    );
}

async function findCoordinators(
  kafka: KafkaConnection,
  ids: string[],
): Promise<findCoordinatorV4.FindCoordinatorResponseCoordinator[]> {
  const batched = await answerOf(kafka.send(ANY_BROKER, [findCoordinatorV4.api], GROUP_KEY_TYPE, ids));
  if (!hasCode(batched, 'UNSUPPORTED_VERSION')) return orThrow(batched).coordinators;
  // Before Kafka 3.0, a request names one group.
  const singles = ids.map(async (key) => {
    const { coordinators } = await kafka.send(ANY_BROKER, [findCoordinatorV2.api], GROUP_KEY_TYPE, [key]);
    return coordinators.map((coordinator) => ({ ...coordinator, key }));
  });
  return (await Promise.all(singles)).flat();
}
