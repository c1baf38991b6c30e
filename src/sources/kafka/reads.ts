import type {
  consumerGroupDescribeV0,
  describeAclsV1,
  describeClusterV0,
  describeConfigsV2,
  describeGroupsV5,
  describeLogDirsV2,
  describeProducersV0,
  findCoordinatorV2,
  findCoordinatorV4,
  listGroupsV5,
  listOffsetsV7,
  listTransactionsV0,
  metadataV12,
  offsetFetchV5,
  offsetFetchV8,
} from '@platformatic/kafka';
import type { DescribedGroup, GroupOffsets } from './groups/newer-apis.ts';

export interface FetchedPartition {
  /** For a `BatchCursor`. It may begin before the requested offset, end in a cut-off batch, or be empty. */
  batches: Buffer;
  highWatermark: number;
  lastStableOffset: number;
  logStartOffset: number;
  /** Under `committedOnly`, the transactions whose batches the reader has to drop. */
  abortedTransactions: { producerId: number; firstOffset: number }[];
}

export type PartitionReply = FetchedPartition & { partitionIndex: number; errorCode: number };

export interface FetchReply {
  throttleTimeMs: number;
  errorCode: number;
  topics: { name: string; partitions: PartitionReply[] }[];
}

type ReplyOf<Api extends { async: (...args: never) => unknown }> = Awaited<ReturnType<Api['async']>>;

/**
 * The replies to the requests that change nothing. The library's types tell its requests apart only by what they take
 * and give, so this list is what keeps `KafkaConnection.send` from compiling with any other.
 */
export type ReadReply =
  | ReplyOf<typeof consumerGroupDescribeV0.api>
  | ReplyOf<typeof describeAclsV1.api>
  | ReplyOf<typeof describeClusterV0.api>
  | ReplyOf<typeof describeConfigsV2.api>
  | ReplyOf<typeof describeGroupsV5.api>
  | ReplyOf<typeof describeLogDirsV2.api>
  | ReplyOf<typeof describeProducersV0.api>
  | ReplyOf<typeof findCoordinatorV2.api>
  | ReplyOf<typeof findCoordinatorV4.api>
  | ReplyOf<typeof listGroupsV5.api>
  | ReplyOf<typeof listOffsetsV7.api>
  | ReplyOf<typeof listTransactionsV0.api>
  | ReplyOf<typeof metadataV12.api>
  | ReplyOf<typeof offsetFetchV5.api>
  | ReplyOf<typeof offsetFetchV8.api>
  | FetchReply
  | DescribedGroup[]
  | GroupOffsets[];
