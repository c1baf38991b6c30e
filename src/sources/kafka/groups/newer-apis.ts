import { createAPI, type Reader, Writer } from '@platformatic/kafka';

/** The calls for share groups (KIP-932) and Streams groups (KIP-1071), which the library lacks. */

export interface DescribedGroup {
  errorCode: number;
  errorMessage?: string | null;
  groupId: string;
  groupState: string;
  members: { memberId: string; clientId: string; clientHost: string }[];
  topics: string[];
}

export interface GroupOffsets {
  groupId: string;
  errorCode: number;
  topics: { name: string; partitions: { partitionIndex: number; committedOffset: bigint; errorCode: number }[] }[];
}

const UUID_BYTES = 16;

export const SHARE_GROUP_DESCRIBE = [
  createAPI<[string[]], DescribedGroup[]>(77, 1, writeGroupIds, groupsOf(readShareGroup)),
] as const;

export const STREAMS_GROUP_DESCRIBE = [
  createAPI<[string[]], DescribedGroup[]>(89, 0, writeGroupIds, groupsOf(readStreamsGroup)),
] as const;

export const DESCRIBE_SHARE_GROUP_OFFSETS = [
  createAPI<[string[]], GroupOffsets[]>(90, 0, writeAllTopicsOf, groupsOf(readShareOffsets)),
] as const;

function writeGroupIds(ids: string[]): Writer {
  return Writer.create()
    .appendArray(ids, (writer, id) => writer.appendString(id), true, false)
    .appendBoolean(false) // include_authorized_operations
    .appendTaggedFields();
}

function writeAllTopicsOf(ids: string[]): Writer {
  return Writer.create()
    .appendArray(ids, (writer, id) => writer.appendString(id).appendArray(null, () => {}))
    .appendTaggedFields();
}

function groupsOf<Entry>(
  readGroup: (reader: Reader) => Entry,
): (id: number, key: number, version: number, reader: Reader) => Entry[] {
  return (_id, _key, _version, reader) => reader.skip(4).readArray(readGroup); // after throttle_time_ms
}

function readGroupHead(reader: Reader): Omit<DescribedGroup, 'members' | 'topics'> {
  const head = {
    errorCode: reader.readInt16(),
    errorMessage: reader.readNullableString(),
    groupId: reader.readString(),
    groupState: reader.readString(),
  };
  reader.skip(8); // group_epoch, assignment_epoch
  return head;
}

function readShareGroup(reader: Reader): DescribedGroup {
  const head = readGroupHead(reader);
  reader.readString(); // assignor_name
  const members = reader.readArray(() => {
    const memberId = reader.readString();
    reader.readNullableString(); // rack_id
    reader.skip(4); // member_epoch
    const member = {
      memberId,
      clientId: reader.readString(),
      clientHost: reader.readString(),
      topics: readStrings(reader),
    };
    reader.readArray(() => skipNamedPartitions(reader.skip(UUID_BYTES))); // assignment
    reader.readTaggedFields();
    return member;
  });
  reader.skip(4); // authorized_operations
  return { ...head, members, topics: members.flatMap((member) => member.topics) };
}

function readStreamsGroup(reader: Reader): DescribedGroup {
  const head = readGroupHead(reader);
  const topics = reader.readNullableStruct(() => readTopologyTopics(reader)) ?? [];
  const members = reader.readArray(readStreamsMember);
  reader.skip(4); // authorized_operations
  return { ...head, members, topics: members.length > 0 ? topics : [] };
}

/** The topics that the application reads: its sources, changelogs and repartition topics. */
function readTopologyTopics(reader: Reader): string[] {
  reader.skip(4); // epoch
  const subtopologies = reader.readArray(() => {
    reader.readString(); // subtopology_id
    const sources = readStrings(reader);
    readStrings(reader); // repartition_sink_topics
    return [...sources, ...reader.readArray(readTopicInfoName), ...reader.readArray(readTopicInfoName)];
  });
  reader.readTaggedFields();
  return subtopologies.flat();
}

function readTopicInfoName(reader: Reader): string {
  const name = reader.readString();
  reader.skip(6).readArray(skipKeyValue); // partitions, replication_factor, topic_configs
  return name;
}

function readStreamsMember(reader: Reader): DescribedGroup['members'][number] {
  const memberId = reader.readString();
  reader.skip(4).readNullableString(); // member_epoch, instance_id
  reader.readNullableString(); // rack_id
  const member = { memberId, clientId: reader.readString(), clientHost: reader.readString() };
  reader.skip(4).readString(); // topology_epoch, process_id
  reader.readNullableStruct(() => skipEndpoint(reader));
  reader.readArray(skipKeyValue); // client_tags
  reader.readArray(skipTaskOffset); // task_offsets
  reader.readArray(skipTaskOffset); // task_end_offsets
  skipTaskAssignment(reader); // assignment
  skipTaskAssignment(reader); // target_assignment
  reader.skip(1); // is_classic
  return member;
}

function readShareOffsets(reader: Reader): GroupOffsets {
  const groupId = reader.readString();
  const topics = reader.readArray(() => ({
    name: reader.readString(),
    partitions: reader.skip(UUID_BYTES).readArray(() => {
      const start = { partitionIndex: reader.readInt32(), committedOffset: reader.readInt64() };
      return { ...start, errorCode: readErrorCode(reader.skip(4)) }; // after leader_epoch
    }),
  }));
  return { groupId, topics, errorCode: readErrorCode(reader) };
}

function readErrorCode(reader: Reader): number {
  const errorCode = reader.readInt16();
  reader.readNullableString(); // error_message
  return errorCode;
}

function readStrings(reader: Reader): string[] {
  return reader.readArray(() => reader.readString(), true, false);
}

function skipNamedPartitions(reader: Reader): void {
  reader.readString();
  reader.readArray(() => reader.readInt32(), true, false);
}

function skipKeyValue(reader: Reader): void {
  reader.readString();
  reader.readString();
}

function skipEndpoint(reader: Reader): void {
  reader.readString();
  reader.skip(2).readTaggedFields();
}

function skipTaskOffset(reader: Reader): void {
  reader.readString();
  reader.skip(12);
}

function skipTaskAssignment(reader: Reader): void {
  for (const _tasks of ['active', 'standby', 'warm-up']) reader.readArray(skipNamedPartitions);
  reader.readTaggedFields();
}
