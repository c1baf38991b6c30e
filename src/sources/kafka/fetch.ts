import { createAPI, type Reader, Writer } from '@platformatic/kafka';
import { sumOf } from '../../model/collections.ts';
import type { KafkaConnection } from './connection.ts';
import { FETCH_API_KEY } from './link.ts';
import type { Isolation } from './offsets.ts';
import { checkedAtLeader, locateLeaders, lookUpIn, nestByTopic, type TopicPartition } from './partitions.ts';
import { type Answer, mapAnswer, refusal } from './refusals.ts';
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
  /** Gives the memory for one partition's batches, to a caller that uses its own again and again. */
  allocate?(bytes: number): Buffer;
}

export interface FetchedPartition {
  /** For a `BatchCursor`. It may begin before the requested offset, end in a cut-off batch, or be empty. */
  batches: Buffer;
  highWatermark: number;
  lastStableOffset: number;
  logStartOffset: number;
  /** Under `committedOnly`, the transactions whose batches the reader has to drop. */
  abortedTransactions: { producerId: number; firstOffset: number }[];
}

/** Its batches are still in the pieces in which they came off the socket. */
type PartitionReply = Omit<FetchedPartition, 'batches'> & {
  partitionIndex: number;
  errorCode: number;
  pieces: Buffer[];
};

interface FetchReply {
  throttleTimeMs: number;
  errorCode: number;
  topics: { name: string; partitions: PartitionReply[] }[];
}

/**
 * The library's own Fetch decodes every record, and throws for all partitions when one has an error. Version 11 is
 * on every broker from 2.3 to 4.x, and can carry zstd.
 */
const FETCH = [
  createAPI<[FetchPosition[], FetchOptions], FetchReply>(FETCH_API_KEY, 11, writeRequest, readReply, false, false),
] as const;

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
        const bytes = sumOf(partitions, ({ pieces }) => sizeOf(pieces));
        if (bytes > 0) kafka.fetchedBytes.set(name, (kafka.fetchedBytes.get(name) ?? 0) + bytes);
      }
      const entryOf = lookUpIn(reply.topics);
      return (item) => {
        const asked = { action: `read topic ${item.topic}`, needs: `Read on topic ${item.topic}` };
        const entry = reply.errorCode === 0 ? checkedAtLeader(entryOf(item), asked) : refusal(reply.errorCode, asked);
        return mapAnswer(entry, ({ pieces, ...rest }) => ({ ...rest, batches: join(pieces, options) }));
      };
    },
  });
}

function sizeOf(pieces: Buffer[]): number {
  return sumOf(pieces, ({ length }) => length);
}

function join(pieces: Buffer[], { allocate = Buffer.allocUnsafe }: FetchOptions): Buffer {
  const joined = allocate(sizeOf(pieces));
  let at = 0;
  for (const piece of pieces.filter(({ length }) => length > 0)) {
    // Into shared memory, `copy` and `set` go byte by byte, where `fill` is one memcpy.
    joined.fill(piece, at, at + piece.length);
    at += piece.length;
  }
  return joined;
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

function readReply(_correlationId: number, _key: number, _version: number, reader: Reader): FetchReply {
  const list = <Entry>(read: () => Entry): Entry[] => reader.readArray(read, false, false);
  const int64 = (): number => Number(reader.readInt64());
  const pieces = (): Buffer[] => {
    const size = Math.max(0, reader.readInt32());
    return reader.skip(size).buffer.subarray(reader.position - size, reader.position).buffers;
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
      pieces: pieces(),
    })),
  }));
  return { throttleTimeMs, errorCode, topics };
}
