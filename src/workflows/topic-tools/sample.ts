import { once } from 'node:events';
import PQueue from 'p-queue';
import { oneCluster } from '../../collect/clusters.ts';
import { kafkaConnection } from '../../collect/kafka.ts';
import { sumOf } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import { demand } from '../../model/evidence.ts';
import { isInternalTopic, type PartitionOffsets } from '../../model/inventory.ts';
import type { Run } from '../../run/run.ts';
import { sampleSettings } from '../../settings/topic-tools.ts';
import { internalTopicSettings } from '../../settings/topics.ts';
import type { KafkaRecord } from '../../sources/kafka/batches/format.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { readFilledRanges } from '../../sources/kafka/offsets.ts';
import { readRecords } from '../../sources/kafka/read-records.ts';
import { type Answer, answerOf, hasCode } from '../../sources/kafka/refusals.ts';
import { listTopics } from '../../sources/kafka/topics.ts';

export interface SampledMessage {
  partition: number;
  offset: number;
  timestamp: string | undefined;
  /** Null for a tombstone. */
  valueBytes: number | null;
  /** Only with `--show-content`, as UTF-8, and cut off after 1 KiB. */
  key?: string | null;
  value?: string | null;
}

export interface TopicSample {
  topic: string;
  /** `empty` means no committed record. With `uncommitted`, an open transaction hides whatever there is. */
  status: 'consumed' | 'empty' | 'uncommitted' | 'timed_out' | 'not_found' | 'error';
  message?: SampledMessage;
  error?: string;
  nextStep?: string;
}

export interface Sampling {
  clusterId: string;
  bytesRead: number;
  topics: TopicSample[];
}

type Outcome = Omit<TopicSample, 'topic'>;

/** A broker sends the first batch whole in any case. */
const FETCH_BYTES = 16 * 1024;
const SHOWN_BYTES = 1024;

/** Reads the earliest committed message of every topic. It joins no group, and its reads never count as use. */
export async function sampleTopics(run: Run): Promise<Sampling> {
  const { workers } = run.settings.read(sampleSettings);
  const cluster = await oneCluster(run);
  const { excludeInternal } = cluster.settings.read(internalTopicSettings);
  const kafka = demand(await kafkaConnection(run, cluster));
  const names = (await listTopics(kafka))
    .map(({ name }) => name)
    .filter((name) => !(excludeInternal && isInternalTopic(name)));
  let done = 0;
  const tasks = [...(await readFilledRanges(kafka, names))].map(([topic, ranges]) => async (): Promise<TopicSample> => {
    const outcome = ranges instanceof SourceError ? ranges : await answerOf(sampleInTime(run, kafka, topic, ranges));
    const sample = { topic, ...explained(outcome) };
    run.log.debug(`Topic ${topic}: ${sample.status}.`);
    run.log.progress('Sampling topics', ++done, names.length);
    return sample;
  });
  const topics = await new PQueue({ concurrency: workers }).addAll(tasks);
  return { clusterId: cluster.id, bytesRead: sumOf(kafka.fetchedBytes.values(), Number), topics };
}

async function sampleInTime(
  run: Run,
  kafka: KafkaConnection,
  topic: string,
  ranges: PartitionOffsets[],
): Promise<Outcome> {
  if (ranges.length === 0) return { status: 'empty' };
  const { timeoutSeconds, showContent } = run.settings.read(sampleSettings);
  const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  let message: SampledMessage | undefined;
  const visit = (record: KafkaRecord, partition: number): 'stop' => {
    message = describe(record, partition, showContent);
    return 'stop';
  };
  const reading = readRecords(kafka, topic, { ranges, byteBudget: Infinity, fetchBytes: FETCH_BYTES, signal, visit });
  const read = await Promise.race([reading, once(signal, 'abort').then(() => undefined)]);
  if (message) return { status: 'consumed', message };
  if (read?.reachedEnd) return { status: 'empty' };
  if (!signal.aborted) return { status: 'uncommitted' };
  return {
    status: 'timed_out',
    error: `Topic ${topic} gave no message within ${timeoutSeconds} s.`,
    nextStep: 'Raise --timeout.',
  };
}

function describe(
  { offset, timestamp, key, value }: KafkaRecord,
  partition: number,
  showContent: boolean,
): SampledMessage {
  const textOf = (bytes: Buffer | null): string | null => bytes?.toString('utf8', 0, SHOWN_BYTES) ?? null;
  return {
    partition,
    offset,
    // A producer can send a time that no Date can hold, and then this is null.
    timestamp: (timestamp >= 0 && new Date(timestamp).toJSON()) || undefined,
    valueBytes: value?.length ?? null,
    ...(showContent && { key: textOf(key), value: textOf(value) }),
  };
}

function explained(outcome: Answer<Outcome>): Outcome {
  if (!(outcome instanceof SourceError)) return outcome;
  if (hasCode(outcome, 'UNKNOWN_TOPIC_OR_PARTITION')) return { status: 'not_found' };
  return { status: 'error', error: outcome.message, nextStep: outcome.nextStep };
}
