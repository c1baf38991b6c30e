import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { SourceError } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { PartitionRange } from './committed-batches.ts';
import type { KafkaConnection } from './connection.ts';
import { at, LATEST, listOffsets } from './offsets.ts';
import { readRecords } from './read-records.ts';
import { type Answer, answerOf, evidenceOf } from './refusals.ts';
import { indexBy, zip } from './routing.ts';
import { type ActiveProducer, describeProducers } from './transactions.ts';

/** A marker's batch takes 78 bytes. */
const FETCH_BYTES = 1024;
const BYTES_PER_RANGE = 64 * 1024;

/**
 * For each range, from a group's committed offset to the partition's end: is there nothing in it that a
 * `read_committed` consumer would be given? True only on proof, so data, an open transaction, and more aborted data
 * than is worth reading all give false. It takes the Read permission. What had to be fetched is added to
 * `kafka.fetchedBytes`.
 */
export async function holdsOnlyMarkers(
  kafka: KafkaConnection,
  ranges: readonly PartitionRange[],
): Promise<Evidence<boolean>[]> {
  const distinct = [...indexBy([...ranges], keyOf).values()];
  const proven = await proveLastOffsetIsMarker(
    kafka,
    distinct.filter(({ start, end }) => end - start === 1),
  );
  const answers = await new PQueue({ concurrency: 8 }).addAll(
    distinct.map((range) => async () => proven.has(keyOf(range)) || answerOf(fetchesNoRecord(kafka, range))),
  );
  const byKey = zip(distinct.map(keyOf), answers);
  return ranges.map((range) => evidenceOf(byKey.get(keyOf(range)) as Answer<boolean>));
}

function keyOf({ topic, partition, start, end }: PartitionRange): string {
  return `${topic} ${partition} ${start} ${end}`;
}

/**
 * A transactional producer with no open transaction wrote a marker last, at a time T that DescribeProducers tells.
 * If the first record stamped T or later is stamped exactly T, and is the partition's last, it is that marker. (A later
 * stamp proves nothing: retention may have taken the marker.) The end is read after the rest, so that a write in
 * between spoils the proof.
 */
async function proveLastOffsetIsMarker(kafka: KafkaConnection, ranges: PartitionRange[]): Promise<Set<string>> {
  const onePerPartition = [...indexBy(ranges, ({ topic, partition }) => `${topic} ${partition}`).values()];
  const producers = await describeProducers(kafka, onePerPartition);
  const queries = onePerPartition
    .map((range, index) => ({ ...range, time: latestMarkerTime(producers[index]) }))
    .filter(({ time }) => time >= 0);
  const firsts = await listOffsets(kafka, queries);
  const ends = await listOffsets(kafka, at(queries, LATEST), { committedOnly: true }, firsts);
  const proven = queries.filter(
    ({ start, end, time }, index) =>
      isDeepStrictEqual(firsts[index], { offset: start, timestamp: time }) && isAt(ends[index], end),
  );
  return new Set(proven.map(keyOf));
}

function latestMarkerTime(producers: Answer<ActiveProducer[]> | undefined): number {
  if (producers === undefined || producers instanceof SourceError) return -1;
  return producers
    .filter(({ coordinatorEpoch, currentTxnStartOffset }) => coordinatorEpoch >= 0 && currentTxnStartOffset < 0)
    .reduce((latest, { lastTimestamp }) => Math.max(latest, lastTimestamp), -1);
}

function isAt(answer: Answer<{ offset: number }> | undefined, offset: number): boolean {
  return !(answer instanceof SourceError) && answer?.offset === offset;
}

async function fetchesNoRecord(kafka: KafkaConnection, range: PartitionRange): Promise<boolean> {
  const options = { ranges: [range], byteBudget: BYTES_PER_RANGE, fetchBytes: FETCH_BYTES };
  return (await readRecords(kafka, range.topic, { ...options, visit: () => 'stop' })).reachedEnd;
}
