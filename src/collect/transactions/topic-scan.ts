import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { SourceError } from '../../model/errors.ts';
import { type Evidence, notMeasured } from '../../model/evidence.ts';
import { BatchCursor } from '../../sources/kafka/batches/batch-cursor.ts';
import { CorruptBatchError } from '../../sources/kafka/batches/format.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { type FetchPosition, fetchPartitions } from '../../sources/kafka/fetch.ts';
import { readOffsets } from '../../sources/kafka/offsets.ts';
import type { FetchedPartition } from '../../sources/kafka/reads.ts';
import type { Answer } from '../../sources/kafka/refusals.ts';
import { listTopics } from '../../sources/kafka/topics.ts';
import { formatBytes, plural } from '../../text/format.ts';
import type { Log } from '../../text/log.ts';
import { coverageOf, Sightings } from './producers.ts';

const PARTITIONS_PER_ROUND = 64;
const ROUND_BYTES = 16 * 2 ** 20;
/** A round of replies with nothing in them means that the brokers are holding records back. */
const IDLE_ROUNDS = 3;

interface Range extends FetchPosition {
  end: number;
  idleRounds: number;
}

export interface ScanOptions {
  budgetBytes: number;
  /** The transaction log, where it is not an internal topic. */
  skippedTopic: string;
  log: Log;
  shouldStop(): boolean;
}

/**
 * Finds transactional producers in the batch headers of data topics, oldest first. Partitions take turns, so that one
 * large topic cannot spend the whole budget. Nothing is decompressed.
 */
export async function scanTopics(
  kafka: KafkaConnection,
  ledger: Ledger,
  options: ScanOptions,
): Promise<Evidence<void>> {
  const { budgetBytes, log } = options;
  const failures = new Map<string, SourceError>();
  const sightings = new Sightings();
  const queue = await rangesToScan(kafka, options.skippedTopic, failures);
  let spent = 0;
  while (queue.length > 0 && spent < budgetBytes && !options.shouldStop()) {
    const maxBytesPerPartition = Math.ceil(Math.min(ROUND_BYTES / 16, (budgetBytes - spent) / queue.length));
    const maxBytes = Math.ceil(Math.min(ROUND_BYTES, (budgetBytes - spent) / kafka.brokers.size));
    const round = queue.splice(0, PARTITIONS_PER_ROUND);
    const answers = await fetchPartitions(kafka, round, { maxBytes, maxBytesPerPartition });
    const [unserved, served]: [Range[], Range[]] = [[], []];
    for (const [index, range] of round.entries()) {
      const answer = answers[index] as Answer<FetchedPartition>;
      const from = range.offset;
      const failure = answer instanceof SourceError ? answer : scanBatches(answer.batches, range, sightings);
      if (!(answer instanceof SourceError)) spent += answer.batches.length;
      // Only the first partition of a reply is sure of a whole batch, so the others go to the front.
      range.idleRounds = range.offset === from && index === 0 ? range.idleRounds + 1 : 0;
      if (failure) failures.set(range.topic, failure);
      else if (range.idleRounds === IDLE_ROUNDS) failures.set(range.topic, heldBack(range));
      else if (range.offset < range.end) (range.offset === from ? unserved : served).push(range);
    }
    queue.unshift(...unserved);
    queue.push(...served);
    log.progress('Scanning topics (bytes)', spent, budgetBytes);
  }
  log.progress('Scanning topics (bytes)', budgetBytes, budgetBytes);
  log.info(`Scanned ${formatBytes(spent)} of batches in data topics.`);
  ledger.addSightings('topic-scan', sightings.topicsByProducerId);
  if (queue.length === 0) return coverageOf(kafka, failures, 'scanned');
  return notMeasured(
    'cut_off',
    `The scan stopped after ${formatBytes(spent)}, short of the end of ${plural(queue.length, 'partition')}.`,
    spent < budgetBytes ? 'Let it run longer.' : 'Raise --scan-budget.',
  );
}

async function rangesToScan(
  kafka: KafkaConnection,
  skipped: string,
  failures: Map<string, SourceError>,
): Promise<Range[]> {
  const names = (await listTopics(kafka))
    .filter(({ name, internal }) => !internal && name !== skipped)
    .map(({ name }) => name);
  return [...(await readOffsets(kafka, names))].flatMap(([topic, offsets]) => {
    if (!offsets.measured) failures.set(topic, new SourceError(offsets.cause, offsets.detail, offsets.nextStep));
    const filled = offsets.measured ? offsets.value.filter(({ start, end }) => start < end) : [];
    return filled.map(({ partition, start, end }) => ({ topic, partition, offset: start, end, idleRounds: 0 }));
  });
}

/** A marker counts too: it can outlive the records of its transaction in a compacted topic. */
function scanBatches(bytes: Buffer, range: Range, sightings: Sightings): SourceError | undefined {
  const batches = new BatchCursor(bytes);
  try {
    while (batches.next()) {
      if (batches.isTransactional) sightings.add(batches.producerId, range.topic);
      range.offset = Math.max(range.offset, batches.nextOffset);
    }
    return undefined;
  } catch (error) {
    if (error instanceof CorruptBatchError) return error;
    throw error;
  }
}

function heldBack({ topic, partition, offset }: Range): SourceError {
  return new SourceError('failed', `${topic}-${partition} sent nothing from offset ${offset}.`, 'Try again.');
}
