import { groupBy } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { Evidence } from '../../model/evidence.ts';
import type { PartitionOffsets } from '../../model/inventory.ts';
import type { KafkaConnection } from './connection.ts';
import { at, listOffsets, MAX_TIMESTAMP, type TimedOffset } from './offsets.ts';
import type { TopicPartition } from './partitions.ts';
import { type Answer, allOf, evidenceOf, hasCode, mapAnswer } from './refusals.ts';

/** In the year 2248. */
const END_OF_TIME_MS = 2 ** 43;

interface Search extends TopicPartition {
  /** The largest timestamp found so far, or -1. */
  newest: Answer<number>;
  /** No record is stamped at or after this. */
  ceiling: number;
}

/**
 * The largest timestamp that each topic holds, or undefined for a topic that holds nothing. No record is read.
 * Producers choose timestamps, so a backfill looks old and a wrong clock can give a future time. Transaction markers
 * count, with the broker's clock.
 */
export async function readLastWrites(
  kafka: KafkaConnection,
  offsets: ReadonlyMap<string, PartitionOffsets[]>,
): Promise<Map<string, Evidence<number | undefined>>> {
  const filled = [...offsets].flatMap(([topic, partitions]) =>
    partitions.filter(({ start, end }) => end > start).map(({ partition }) => ({ topic, partition })),
  );
  const answers = await listOffsets(kafka, at(filled, MAX_TIMESTAMP));
  const searches = filled.map((partition, index) => startSearch(partition, answers[index] as Answer<TimedOffset>));
  await bisect(kafka, searches);
  const byTopic = groupBy(searches, (search) => search.topic);
  return new Map([...offsets.keys()].map((topic) => [topic, evidenceOf(newestOf(byTopic.get(topic) ?? []))]));
}

/**
 * Brokers before 3.0 cannot tell the largest timestamp. Later ones answer -1 when the newest record is not yet
 * replicated, was compacted away, or lies in tiered storage. All of those are searched for instead.
 */
function startSearch(partition: TopicPartition, answer: Answer<TimedOffset>): Search {
  const newest = hasCode(answer, 'UNSUPPORTED_VERSION') ? -1 : mapAnswer(answer, ({ timestamp }) => timestamp);
  return { ...partition, newest, ceiling: newest === -1 ? END_OF_TIME_MS : 0 };
}

/** Halves every open range at each round, by asking for the first record stamped at or after its middle. */
async function bisect(kafka: KafkaConnection, searches: Search[]): Promise<void> {
  const isOpen = ({ newest, ceiling }: Search): boolean => typeof newest === 'number' && newest + 1 < ceiling;
  for (let open = searches.filter(isOpen); open.length > 0; open = open.filter(isOpen)) {
    const queries = open.map((search) => ({
      ...search,
      time: Math.ceil(((search.newest as number) + search.ceiling) / 2),
    }));
    const answers = await listOffsets(kafka, queries);
    queries.forEach(({ time }, index) => {
      const search = open[index] as Search;
      const found = mapAnswer(answers[index] as Answer<TimedOffset>, ({ timestamp }) => timestamp);
      if (typeof found === 'number' && found < time) search.ceiling = time;
      else search.newest = found;
    });
  }
}

function newestOf(searches: Search[]): Answer<number | undefined> {
  if (searches.length === 0) return undefined;
  const timestamps = searches.map(({ topic, partition, newest }) =>
    newest === -1
      ? new SourceError(
          'failed',
          `Kafka found no timestamp in partition ${partition} of ${topic}, although its offsets show records.`,
          'Compare end offsets between two scans instead.',
        )
      : newest,
  );
  return mapAnswer(allOf(timestamps), (all) => all.reduce((a, b) => Math.max(a, b)));
}
