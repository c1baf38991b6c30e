import { Reader, Writer } from '@platformatic/kafka';
import { sumOf } from '../../model/collections.ts';
import type { KafkaConnection } from './connection.ts';
import { FETCH_API_KEY, type Versions } from './link.ts';
import type { Isolation } from './offsets.ts';
import { checkedAtLeader, locateLeaders, lookUpIn, nestByTopic, type TopicPartition } from './partitions.ts';
import type { FetchedPartition, FetchReply } from './reads.ts';
import { type Answer, refusal } from './refusals.ts';
import { route } from './routing.ts';

export interface FetchPosition extends TopicPartition {
  offset: number;
}

export interface FetchOptions extends Isolation {
  /** For each leader's reply. The first batch of a reply comes whole, however large it is. */
  maxBytes: number;
  /** `maxBytes` unless given. */
  maxBytesPerPartition?: number;
  /** How long a leader that has nothing to send waits for something. 0 unless given. */
  maxWaitMs?: number;
  /** Gives the memory for a leader's reply, to a caller that uses its own again and again. */
  allocate?(bytes: number): Buffer;
}

/** On every broker from 2.3 to 4.x, and it can carry zstd. */
const VERSION = { key: FETCH_API_KEY, version: 11 };

/** The library's own Fetch decodes every record, and throws for all partitions when one has an error. */
const FETCH: Versions<[FetchPosition[], FetchOptions], FetchReply> = [
  {
    ...VERSION,
    async: async (wire, positions, options) =>
      readReply(
        await wire.exchange({ ...VERSION, body: writeRequest(positions, options), allocate: options.allocate }),
      ),
  },
];

/**
 * One Fetch to each leader, giving undecoded batches in the order of the positions. It joins no group and commits
 * nothing. Calls that overlap get a socket each, up to 8 per broker. To keep leaders from waiting for each other,
 * split the positions with `locateLeaders` and call this once for each.
 */
export function fetchPartitions(
  kafka: KafkaConnection,
  positions: readonly FetchPosition[],
  options: FetchOptions,
): Promise<Answer<FetchedPartition>[]> {
  return route(kafka, positions, {
    locate: (items, isRetry) => locateLeaders(kafka, items, isRetry),
    async ask(leader, items) {
      const reply = await fetchWithinQuota(kafka, leader, items, options);
      for (const { name, partitions } of reply.topics) {
        const bytes = sumOf(partitions, ({ batches }) => batches.length);
        if (bytes > 0) kafka.fetchedBytes.set(name, (kafka.fetchedBytes.get(name) ?? 0) + bytes);
      }
      const entryOf = lookUpIn(reply.topics);
      return (item) => {
        const asked = { action: `read topic ${item.topic}`, needs: `Read on topic ${item.topic}` };
        return reply.errorCode === 0 ? checkedAtLeader(entryOf(item), asked) : refusal(reply.errorCode, asked);
      };
    },
  });
}

const LEAST_THROTTLE_MS = 100;

/**
 * A client that is over its quota gets an empty reply, and a time to wait. That time can be far too short, since the
 * broker's rate falls only as whole windows pass, so we keep asking for as long as a request may take.
 */
async function fetchWithinQuota(
  kafka: KafkaConnection,
  leader: number,
  positions: FetchPosition[],
  options: FetchOptions,
): Promise<FetchReply> {
  for (let waitedMs = 0; ; ) {
    const reply = await kafka.send(leader, FETCH, positions, options);
    if (reply.throttleTimeMs === 0 || reply.topics.length > 0 || waitedMs >= kafka.timeoutMs) return reply;
    const pauseMs = Math.min(Math.max(reply.throttleTimeMs, LEAST_THROTTLE_MS), kafka.timeoutMs);
    await kafka.pause(pauseMs);
    waitedMs += pauseMs;
  }
}

function writeRequest(positions: FetchPosition[], options: FetchOptions): Writer {
  const writePartition = (writer: Writer, { partition, offset }: FetchPosition): Writer =>
    writer
      .appendInt32(partition)
      .appendInt32(-1) // current_leader_epoch
      .appendInt64(BigInt(offset))
      .appendInt64(-1n) // log_start_offset
      .appendInt32(options.maxBytesPerPartition ?? options.maxBytes);
  return Writer.create()
    .appendInt32(-1) // replica_id
    .appendInt32(options.maxWaitMs ?? 0)
    .appendInt32(1) // min_bytes
    .appendInt32(options.maxBytes)
    .appendInt8(options.committedOnly ? 1 : 0)
    .appendInt32(0) // session_id
    .appendInt32(-1) // session_epoch: keep no session
    .appendArray(
      nestByTopic(positions, (position) => position),
      (writer, { name, partitions }) =>
        writer.appendString(name, false).appendArray(partitions, writePartition, false, false),
      false,
      false,
    )
    .appendInt32(0) // forgotten_topics_data
    .appendString('', false); // rack_id
}

function readReply(reply: Buffer): FetchReply {
  const reader = Reader.from(reply);
  const list = <Entry>(read: () => Entry): Entry[] => reader.readArray(read, false, false);
  const int64 = (): number => Number(reader.readInt64());
  const batches = (): Buffer => {
    const size = Math.max(0, reader.readInt32());
    const end = reader.skip(size).position;
    if (end > reply.length) throw new Error('Its records are cut off');
    return reply.subarray(end - size, end);
  };
  const throttleTimeMs = reader.readInt32();
  const errorCode = reader.readInt16();
  reader.skip(4); // session_id
  const topics = list(() => ({
    name: reader.readString(false),
    partitions: list(() => ({
      partitionIndex: reader.readInt32(),
      errorCode: reader.readInt16(),
      highWatermark: int64(),
      lastStableOffset: int64(),
      logStartOffset: int64(),
      abortedTransactions: list(() => ({ producerId: int64(), firstOffset: int64() })),
      preferredReadReplica: reader.readInt32(),
      batches: batches(),
    })),
  }));
  return { throttleTimeMs, errorCode, topics };
}
