import { SourceError } from '../../model/errors.ts';
import { BatchCursor } from './batches/batch-cursor.ts';
import { RecordCursor } from './batches/record-cursor.ts';
import type { KafkaConnection } from './connection.ts';
import { fetchPartitions } from './fetch.ts';
import type { TopicPartition } from './partitions.ts';
import type { FetchedPartition } from './reads.ts';
import { type Answer, CHECK_BROKERS, orThrow } from './refusals.ts';

export interface PartitionRange extends TopicPartition {
  start: number;
  end: number;
}

/** Tiered storage and a new leader can both answer with nothing for a while. */
const EMPTY_FETCH_WAIT_MS = 500;

/** Reads a range of one partition as a `read_committed` consumer would see it, one fetch at a time. */
export class CommittedBatchReader {
  /** Everything before this offset has been read. */
  position: number;
  bytesRead = 0;
  /** An open transaction hides the rest of the range. */
  isBlocked = false;
  private readonly kafka: KafkaConnection;
  private readonly range: PartitionRange;

  constructor(kafka: KafkaConnection, range: PartitionRange) {
    this.kafka = kafka;
    this.range = range;
    this.position = range.start;
  }

  get reachedEnd(): boolean {
    return this.position >= this.range.end;
  }

  get hasMore(): boolean {
    return !this.reachedEnd && !this.isBlocked;
  }

  /**
   * Fetches once, and walks the batches that hold committed data. The first can hold records from before the range.
   * The cursor is the same object throughout.
   */
  async fetch(maxBytes: number): Promise<Iterable<BatchCursor>> {
    const { topic, partition } = this.range;
    const options = { maxBytes, committedOnly: true, maxWaitMs: EMPTY_FETCH_WAIT_MS };
    const deadline = Date.now() + this.kafka.timeoutMs;
    do {
      const [answer] = await fetchPartitions(this.kafka, [{ topic, partition, offset: this.position }], options);
      const fetched = orThrow(answer as Answer<FetchedPartition>);
      this.bytesRead += fetched.batches.length;
      if (fetched.batches.length > 0) return this.walk(fetched);
      this.isBlocked = fetched.lastStableOffset <= this.position && fetched.lastStableOffset < fetched.highWatermark;
      if (this.isBlocked) return [];
    } while (Date.now() < deadline);
    throw this.stalled();
  }

  private *walk({ batches, abortedTransactions }: FetchedPartition): Generator<BatchCursor> {
    const upcomingAborts = abortedTransactions.sort((a, b) => b.firstOffset - a.firstOffset);
    const aborting = new Set<number>();
    const batch = new BatchCursor(batches);
    const markers = new RecordCursor();
    const startedAt = this.position;
    while (!this.reachedEnd && batch.next()) {
      for (
        let abort = upcomingAborts.at(-1);
        abort && abort.firstOffset < batch.nextOffset;
        abort = upcomingAborts.at(-1)
      ) {
        aborting.add(abort.producerId);
        upcomingAborts.pop();
      }
      if (batch.isLegacy) throw this.tooOld();
      if (batch.isControl && markers.markerOf(batch) === 'abort') aborting.delete(batch.producerId);
      const isData =
        !batch.isControl && batch.recordCount > 0 && !(batch.isTransactional && aborting.has(batch.producerId));
      if (isData && batch.nextOffset > this.position && batch.baseOffset < this.range.end) yield batch;
      this.position = Math.max(this.position, batch.nextOffset);
    }
    if (this.position === startedAt) throw this.stalled();
  }

  private stalled(): SourceError {
    const { topic, partition, end } = this.range;
    const message = `Partition ${partition} of ${topic} ends at offset ${end}, but Kafka sends nothing from ${this.position} on.`;
    return new SourceError('failed', message, CHECK_BROKERS, { code: 'REQUEST_TIMED_OUT' });
  }

  private tooOld(): SourceError {
    return new SourceError(
      'failed',
      `Topic ${this.range.topic} holds records in a format from before Kafka 0.11, which Topicwise does not read.`,
      "Read them with Kafka's own console consumer.",
    );
  }
}
