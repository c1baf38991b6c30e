import { randomUUID } from 'node:crypto';
import { AclOperations, describeClusterV0, listGroupsV2, listGroupsV5 } from '@platformatic/kafka';
import { SourceError } from '../../../model/errors.ts';
import { ANY_BROKER, type KafkaConnection } from '../connection.ts';
import { type Asked, answerOf, checked, errorNameOf, refusal } from '../refusals.ts';
import { askEveryBroker, withRetries } from '../routing.ts';
import { DESCRIBE_GROUPS } from './members.ts';

export interface ListedGroup {
  id: string;
  type: string;
  protocolType: string;
  coordinator: number;
}

export interface Listing {
  groups: Map<string, ListedGroup>;
  /** Why some coordinator's groups are missing. */
  failure: SourceError | undefined;
}

const LISTING: Asked = { action: 'list every consumer group', needs: 'Describe on the cluster, or on every group' };

/** Each broker lists the groups that it coordinates. FindCoordinator would create `__consumer_offsets` as it asks. */
export async function listGroups(kafka: KafkaConnection): Promise<Listing> {
  const replies = await askEveryBroker(kafka, async (brokerId) =>
    checked(await kafka.send(brokerId, [listGroupsV5.api, listGroupsV2.api], [], []), LISTING),
  );
  const listing: Listing = { groups: new Map(), failure: await findOfflineCoordinator(kafka) };
  for (const [coordinator, reply] of replies) {
    if (reply instanceof SourceError) {
      listing.failure = reply;
      continue;
    }
    for (const { groupId: id, groupType, protocolType } of reply.groups) {
      listing.groups.set(id, { id, type: groupType.toLowerCase() || 'classic', protocolType, coordinator });
    }
  }
  return listing;
}

/** The groups of a leaderless partition of the offsets topic are in no broker's list, and no broker says so. */
async function findOfflineCoordinator(kafka: KafkaConnection): Promise<SourceError | undefined> {
  const [offsetsTopic] = await withRetries(kafka, () => kafka.refreshMetadata(['__consumer_offsets']));
  if (!offsetsTopic?.partitions.some(({ leaderId }) => leaderId < 0)) return undefined;
  return refusal('COORDINATOR_NOT_AVAILABLE', LISTING, 'A partition of __consumer_offsets has no leader');
}

/** Without Describe on the cluster, a broker silently lists only the groups that the principal may describe. */
export async function findListingDenial(kafka: KafkaConnection): Promise<SourceError | undefined> {
  if ((await deniedAmong(kafka, [randomUUID()])).size === 0) return undefined;
  const cluster = await answerOf(kafka.send(ANY_BROKER, [describeClusterV0.api], true, 1));
  const operations = cluster instanceof SourceError ? 0 : cluster.clusterAuthorizedOperations;
  return operations & (1 << AclOperations.DESCRIBE) ? undefined : refusal('CLUSTER_AUTHORIZATION_FAILED', LISTING);
}

/** Any broker checks the permission before it looks for the group. */
export async function deniedAmong(kafka: KafkaConnection, ids: string[]): Promise<Set<string>> {
  if (ids.length === 0) return new Set();
  const { groups } = await withRetries(kafka, () => kafka.send(ANY_BROKER, DESCRIBE_GROUPS, ids, false));
  const denied = groups.filter(({ errorCode }) => errorNameOf(errorCode) === 'GROUP_AUTHORIZATION_FAILED');
  return new Set(denied.map(({ groupId }) => groupId));
}
