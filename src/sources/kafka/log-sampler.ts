import { deviation, mean } from 'd3-array';
import PQueue from 'p-queue';
import { sumOf } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { PartitionOffsets } from '../../model/inventory.ts';
import type { CompressionSample, PartitionCut } from '../../model/log-samples.ts';
import { addAmount } from '../../model/usage.ts';
import { bytesPerOffset, type Recompressed, recompress } from './batches/recompress.ts';
import type { KafkaConnection } from './connection.ts';
import { fetchPartitions } from './fetch.ts';

const FETCHES_AT_ONCE = 4;
const PARTITIONS_SAMPLED = 4;
/** Records of one size need only the first round. */
const SIZE_ROUNDS = [
  { places: 4, fetchBytes: 16 * 1024 },
  { places: 12, fetchBytes: 48 * 1024 },
];
const SETTLED_ERROR = 0.02;
/** How many standard errors the old records are taken to be smaller, and the new ones larger, than sampled. */
const CAUTION = 1.5;
const COMPRESSION_FETCH_BYTES = 64 * 1024;
const NEWEST_OFFSETS = 500;

/** Measures a few batches of a topic, within a budget. Only sizes come out of it. */
export class LogSampler {
  /** Why a topic could not be read, if one could not. */
  failure: SourceError | undefined;
  readonly #kafka: KafkaConnection;
  readonly #queue = new PQueue({ concurrency: FETCHES_AT_ONCE });
  #bytesLeft: number;

  constructor(kafka: KafkaConnection, budgetBytes: number) {
    this.#kafka = kafka;
    this.#bytesLeft = budgetBytes;
  }

  get bytesLeft(): number {
    return this.#bytesLeft;
  }

  /** Adds `olderToNewer` to the fullest partitions that have records on both sides of their cutoff. */
  async withRecordSizes(topic: string, cuts: PartitionCut[]): Promise<PartitionCut[]> {
    const sampled = new Set(fullest(cuts.filter(({ start, cutoff, end }) => start < cutoff && cutoff < end)));
    return Promise.all(
      cuts.map(async (cut) => {
        if (!sampled.has(cut)) return cut;
        const { partition, start, cutoff, end } = cut;
        const [older, newer] = await Promise.all([
          this.#offsetSize(topic, partition, start, cutoff),
          this.#offsetSize(topic, partition, cutoff, end),
        ]);
        if (!older || !newer) return cut;
        const least = Math.max(older.bytes - CAUTION * older.error, older.bytes / 2);
        return { ...cut, olderToNewer: least / (newer.bytes + CAUTION * newer.error) };
      }),
    );
  }

  /** The mean size of an offset in a range, with its standard error. A round that is not whole is left out. */
  async #offsetSize(
    topic: string,
    partition: number,
    from: number,
    to: number,
  ): Promise<{ bytes: number; error: number } | undefined> {
    let size: { bytes: number; error: number } | undefined;
    for (const { places, fetchBytes } of SIZE_ROUNDS) {
      const sizes = await Promise.all(
        Array.from({ length: places }, (_, at) =>
          this.#read(topic, partition, from + ((to - from) * (at + 0.5)) / places, fetchBytes, bytesPerOffset),
        ),
      );
      if (!sizes.every(Boolean)) break;
      size = { bytes: mean(sizes) ?? 0, error: (deviation(sizes) ?? 0) / Math.sqrt(places) };
      if (size.error <= SETTLED_ERROR * size.bytes) break;
    }
    return size;
  }

  /** The worse of two places: the newest records, and earlier ones. Each partition weighs as much as it holds. */
  async compression(topic: string, partitions: PartitionOffsets[]): Promise<CompressionSample | undefined> {
    const chosen = fullest(partitions);
    const sampleAt = (placeOf: (range: PartitionOffsets) => number): Promise<(Recompressed | undefined)[]> =>
      Promise.all(
        chosen.map((range) => this.#read(topic, range.partition, placeOf(range), COMPRESSION_FETCH_BYTES, recompress)),
      );
    const places = await Promise.all([
      sampleAt(({ start, end }) => Math.max(start, end - NEWEST_OFFSETS)),
      sampleAt(({ start, end }) => start + (end - start) * 0.75),
    ]);
    const all = places.flat().filter((sample): sample is Recompressed => Boolean(sample?.records));
    if (all.length === 0 || all.length < places.flat().length) return undefined;
    const ratios = places.map((samples) => {
      const held = (part: 'bytes' | 'proposedBytes'): number =>
        sumOf(
          chosen.entries(),
          ([at, { start, end }]) => ((end - start) * (samples[at]?.[part] ?? 0)) / (samples[at]?.offsets ?? 1),
        );
      return held('proposedBytes') / held('bytes');
    });
    const codecs = new Map<string, number>();
    for (const { bytesByCodec } of all) for (const [codec, bytes] of bytesByCodec) addAmount(codecs, codec, bytes);
    const records = sumOf(all, (sample) => sample.records);
    return {
      ratio: Math.max(...ratios),
      sampledBytes: sumOf(all, ({ bytes }) => bytes),
      records,
      codec: [...codecs].reduce((a, b) => (b[1] > a[1] ? b : a))[0],
      recordsPerBatch: records / sumOf(all, ({ batches }) => batches),
    };
  }

  /** Undefined once the budget is spent. A broker sends the first batch whole, so what came is what is charged. */
  #read<T>(
    topic: string,
    partition: number,
    offset: number,
    maxBytes: number,
    measure: (batches: Buffer) => T,
  ): Promise<T | undefined> {
    return this.#queue.add(async () => {
      if (this.#bytesLeft < maxBytes) return undefined;
      this.#bytesLeft -= maxBytes;
      try {
        const [answer] = await fetchPartitions(this.#kafka, [{ topic, partition, offset: Math.floor(offset) }], {
          maxBytes,
        });
        if (answer instanceof SourceError) throw answer;
        this.#bytesLeft += maxBytes - (answer?.batches.length ?? 0);
        return answer && measure(answer.batches);
      } catch (error) {
        if (!(error instanceof SourceError)) throw error;
        this.failure ??= error;
        return undefined;
      }
    }) as Promise<T | undefined>;
  }
}

function fullest<Range extends PartitionOffsets & { bytes?: number | undefined }>(partitions: Range[]): Range[] {
  const sizeOf = ({ bytes, start, end }: Range): number => bytes ?? end - start;
  return partitions
    .filter(({ start, end }) => end > start)
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, PARTITIONS_SAMPLED);
}
