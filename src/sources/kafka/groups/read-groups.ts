import { compareText, groupBy } from '../../../model/collections.ts';
import { SourceError } from '../../../model/errors.ts';
import type { Evidence, NotMeasured } from '../../../model/evidence.ts';
import type { CommittedOffset, Group } from '../../../model/inventory.ts';
import { ANY_BROKER, type KafkaConnection } from '../connection.ts';
import {
  type Answer,
  type Asked,
  allOf,
  answerOf,
  checked,
  evidenceOf,
  gapOf,
  hasCode,
  mapAnswer,
  refusal,
} from '../refusals.ts';
import { indexBy, route, zip } from '../routing.ts';
import { fetchGroupOffsets } from './committed-offsets.ts';
import { deniedAmong, findListingDenial, type ListedGroup, type Listing, listGroups } from './listing.ts';
import { describeMembers } from './members.ts';
import type { DescribedGroup, GroupOffsets } from './newer-apis.ts';

export interface GroupInventory {
  /** By id. */
  groups: Group[];
  /** Groups that exist, but whose members or offsets could not be read. They may use any topic. */
  unreadable: Map<string, NotMeasured>;
  /** Set if there may be further groups that the list does not show. */
  listingGap: NotMeasured | undefined;
}

/** Every group of every type, with its members, subscriptions and committed offsets. */
export async function readGroups(kafka: KafkaConnection): Promise<GroupInventory> {
  const [listing, denial] = await Promise.all([listGroups(kafka), findListingDenial(kafka)]);
  const failure = listing.failure ?? denial;
  const inventory: GroupInventory = { groups: [], unreadable: new Map(), listingGap: failure && gapOf(failure) };
  for (const [id, group] of await describeListed(kafka, listing, [...listing.groups.keys()].sort())) {
    if (group instanceof SourceError) inventory.unreadable.set(id, gapOf(group));
    else if (group) inventory.groups.push(group);
  }
  return inventory;
}

/** Measured as undefined means that the group does not exist. One that we may not see is `denied`, even if absent. */
export async function findGroups(
  kafka: KafkaConnection,
  ids: readonly string[],
): Promise<Map<string, Evidence<Group | undefined>>> {
  const listing = await listGroups(kafka);
  const unique = [...new Set(ids)];
  const denied = await deniedAmong(
    kafka,
    unique.filter((id) => !listing.groups.has(id)),
  );
  const described = await describeListed(
    kafka,
    listing,
    unique.filter((id) => listing.groups.has(id)),
  );
  const answerFor = (id: string): Answer<Group | undefined> => {
    if (denied.has(id)) return refusal('GROUP_AUTHORIZATION_FAILED', describingGroup(id));
    return described.has(id) ? described.get(id) : listing.failure;
  };
  return new Map(unique.map((id) => [id, evidenceOf(answerFor(id))]));
}

/** A group is undefined if it has gone since it was listed. */
async function describeListed(
  kafka: KafkaConnection,
  first: Listing,
  ids: string[],
): Promise<Map<string, Answer<Group | undefined>>> {
  let listing = first;
  const answers = await route<string, Group | undefined>(kafka, ids, {
    itemsPerRequest: 250,
    async locate(_, isRetry) {
      if (isRetry) listing = await listGroups(kafka);
      return (id) => listing.groups.get(id)?.coordinator ?? listing.failure ?? ANY_BROKER;
    },
    async ask(coordinator, chunk) {
      const byType = groupBy(
        chunk.flatMap((id) => listing.groups.get(id) ?? []),
        (group) => group.type,
      );
      const parts = await Promise.all(
        [...byType].map(([type, groups]) => describeOfType(kafka, coordinator, type, groups)),
      );
      const described = new Map(parts.flat());
      return (id) => described.get(id);
    },
  });
  return zip(ids, answers);
}

async function describeOfType(
  kafka: KafkaConnection,
  coordinator: number,
  type: string,
  groups: ListedGroup[],
): Promise<[string, Answer<Group>][]> {
  const ids = groups.map(({ id }) => id);
  const replies = await answerOf(
    Promise.all([describeMembers(kafka, coordinator, type, ids), fetchGroupOffsets(kafka, coordinator, type, ids)]),
  );
  if (replies instanceof SourceError) return ids.map((id) => [id, replies]);
  const members = indexBy(replies[0], (group) => group.groupId);
  const offsets = indexBy(replies[1], (group) => group.groupId);
  return groups.map((listed) => [listed.id, toGroup(listed, members.get(listed.id), offsets.get(listed.id))]);
}

function toGroup(
  { id, type, protocolType }: ListedGroup,
  entry: DescribedGroup | undefined,
  committed: GroupOffsets | undefined,
): Answer<Group> {
  const asked = describingGroup(id);
  const described = checked(entry, asked);
  // It was deleted or changed its type since the listing. Listing again tells which.
  if (hasCode(described, 'GROUP_ID_NOT_FOUND') || (entry?.errorCode === 0 && entry.groupState === 'Dead')) {
    return refusal('NOT_COORDINATOR', asked, 'It is listed, but its coordinator does not know it');
  }
  if (described instanceof SourceError) return described;
  return mapAnswer(toOffsets(committed, asked), (offsets) => ({
    id,
    type,
    protocolType,
    state: described.groupState.replace(/([a-z])([A-Z])/g, '$1_$2').toUpperCase(),
    members: described.members.map(({ memberId, clientId, clientHost }) => ({
      id: memberId,
      clientId,
      host: clientHost.replace(/^\//, '') || undefined,
    })),
    subscribedTopics: [...new Set(described.topics)].sort(),
    offsets,
  }));
}

function toOffsets(entry: GroupOffsets | undefined, asked: Asked): Answer<CommittedOffset[]> {
  return mapAnswer(checked(entry, asked), ({ topics }) => {
    const offsets = topics.flatMap(({ name: topic, partitions }) =>
      partitions.map((partition) =>
        mapAnswer(checked(partition, asked), ({ partitionIndex, committedOffset }) => ({
          topic,
          partition: partitionIndex,
          offset: Number(committedOffset),
        })),
      ),
    );
    return mapAnswer(allOf(offsets), (all) => all.filter(({ offset }) => offset >= 0).sort(byPartition));
  });
}

function byPartition(a: CommittedOffset, b: CommittedOffset): number {
  return compareText(a.topic, b.topic) || a.partition - b.partition;
}

function describingGroup(id: string): Asked {
  return { action: `describe group ${id}`, needs: `Describe on group ${id} and on its topics` };
}
