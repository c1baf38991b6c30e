import { chunks } from '../../model/collections.ts';
import { attempt, type Evidence } from '../../model/evidence.ts';
import { BatchCursor } from './batches/batch-cursor.ts';
import type { KafkaRecord } from './batches/format.ts';
import { RecordCursor } from './batches/record-cursor.ts';
import type { PartitionRange } from './committed-batches.ts';
import type { KafkaConnection } from './connection.ts';
import { fetchPartitions } from './fetch.ts';
import type { FetchedPartition } from './reads.ts';
import { type Answer, orThrow } from './refusals.ts';

const PARTITIONS_AT_ONCE = 128;
const RECENT = { records: 500, bytes: 64 * 1024 };
/** The very last offset can be a transaction's marker. A producer's batch is 1 MiB at most, unless it is set higher. */
const LAST = { records: 2, bytes: 2 * 2 ** 20 };

type Visit = (record: KafkaRecord, topic: string) => void;

/**
 * Looks at the newest records of many partitions in few requests, in their order, until the budget is spent. Aborted
 * records count, since a producer sent them. For each partition that it got to, it tells whether that was all it holds.
 */
export async function readNewestRecords(
  kafka: KafkaConnection,
  ranges: PartitionRange[],
  byteBudget: number,
  visit: Visit,
): Promise<Map<PartitionRange, Evidence<boolean>>> {
  const outcomes = new Map<PartitionRange, Evidence<boolean>>();
  let bytesLeft = byteBudget;
  /** Gives those whose end it did not reach. */
  const readBack = async (some: PartitionRange[], reach: typeof RECENT): Promise<PartitionRange[]> => {
    if (some.length === 0 || bytesLeft <= 0) return [];
    const positions = some.map((range) => ({ ...range, offset: Math.max(range.start, range.end - reach.records) }));
    const answers = await fetchPartitions(kafka, positions, { maxBytes: bytesLeft, maxBytesPerPartition: reach.bytes });
    const short: PartitionRange[] = [];
    for (const [index, range] of some.entries()) {
      const isWhole = await attempt(async () => {
        const { batches } = orThrow(answers[index] as Answer<FetchedPartition>);
        bytesLeft -= batches.length;
        const reachedEnd = visitAll(batches, range, visit) >= range.end;
        if (!reachedEnd) short.push(range);
        return reachedEnd && range.end - range.start <= reach.records;
      });
      outcomes.set(range, isWhole);
    }
    return short;
  };
  for (const some of chunks(ranges, PARTITIONS_AT_ONCE)) await readBack(await readBack(some, RECENT), LAST);
  return outcomes;
}

/** Gives the offset up to which it has seen everything. */
function visitAll(batches: Buffer, { topic, start }: PartitionRange, visit: Visit): number {
  const [batch, records] = [new BatchCursor(batches), new RecordCursor()];
  let position = start;
  while (batch.next() && !batch.isLegacy) {
    position = batch.nextOffset;
    if (batch.isControl || batch.recordCount === 0) continue;
    records.open(batch);
    while (records.next()) if (records.offset >= start) visit(records.toRecord(), topic);
  }
  return position;
}
