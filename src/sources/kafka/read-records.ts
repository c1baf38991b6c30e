import type { PartitionOffsets } from '../../model/inventory.ts';
import type { BatchCursor } from './batches/batch-cursor.ts';
import type { KafkaRecord } from './batches/format.ts';
import { RecordCursor } from './batches/record-cursor.ts';
import { CommittedBatchReader } from './committed-batches.ts';
import type { KafkaConnection } from './connection.ts';
import { readOffsets } from './offsets.ts';
import { demandFor } from './refusals.ts';

export interface ReadRecordsOptions {
  /** No fetch starts once this is spent. The last one can go over by one batch. */
  byteBudget: number;
  /** The size of each fetch. 4 MiB unless given. */
  fetchBytes?: number;
  /** Nor once this is aborted. */
  signal?: AbortSignal;
  /** The ranges to read. All that the topic holds now, unless given. */
  ranges?: PartitionOffsets[];
  /** The record's buffers keep its whole fetch in memory, so copy what you keep. */
  visit(record: KafkaRecord, partition: number): 'stop' | 'continue';
}

export interface ReadOutcome {
  bytesRead: number;
  /** False if the budget, the visitor or an open transaction left something unread. */
  reachedEnd: boolean;
}

const DEFAULT_FETCH_BYTES = 4 * 2 ** 20;

/** Streams a topic's committed records, partition by partition and oldest first. */
export async function readRecords(
  kafka: KafkaConnection,
  topic: string,
  options: ReadRecordsOptions,
): Promise<ReadOutcome> {
  const { byteBudget, fetchBytes = DEFAULT_FETCH_BYTES, visit } = options;
  const ranges = options.ranges ?? demandFor(await readOffsets(kafka, [topic]), topic);
  const outcome = { bytesRead: 0, reachedEnd: true };
  for (const range of ranges) {
    const reader = new CommittedBatchReader(kafka, { topic, ...range });
    const bytesLeft = (): number => byteBudget - outcome.bytesRead - reader.bytesRead;
    let stopped = false;
    while (reader.hasMore && bytesLeft() > 0 && !stopped && !options.signal?.aborted) {
      stopped = visitAll(await reader.fetch(Math.ceil(Math.min(fetchBytes, bytesLeft()))), range, visit) === 'stop';
    }
    outcome.bytesRead += reader.bytesRead;
    outcome.reachedEnd &&= reader.reachedEnd;
    if (stopped) break;
  }
  return outcome;
}

function visitAll(
  batches: Iterable<BatchCursor>,
  range: PartitionOffsets,
  visit: ReadRecordsOptions['visit'],
): 'stop' | 'continue' {
  const records = new RecordCursor();
  for (const batch of batches) {
    records.open(batch);
    while (records.next()) {
      const isInRange = records.offset >= range.start && records.offset < range.end;
      if (isInRange && visit(records.toRecord(), range.partition) === 'stop') return 'stop';
    }
  }
  return 'continue';
}
