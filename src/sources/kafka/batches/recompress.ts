import { deflateRawSync } from 'node:zlib';
import { PROPOSED_LINGER_MS } from '../../../model/log-samples.ts';
import { BatchBuilder } from './batch-builder.ts';
import { BatchCursor } from './batch-cursor.ts';
import { CODEC_BITS, HEADER_BYTES, LAST_OFFSET_DELTA_AT, LENGTH_AT, LENGTH_PREFIX_BYTES } from './format.ts';
import { RecordCursor } from './record-cursor.ts';

const CODECS = ['uncompressed', 'gzip', 'snappy', 'lz4', 'zstd'];
/** The producers' default `batch.size`. */
const BATCH_BYTES = 16_384;
/** A producer sends all its batches for a broker as soon as one is due, so most wait less than the linger. */
const WINDOW_MS = PROPOSED_LINGER_MS * 0.75;
/** Deflate stands in for zstd, which Node 20 lacks. It can come out 8% smaller, and zstd's frame and tables add more. */
const DEFLATE_MARGIN = 1.08;
const ZSTD_FRAME_BYTES = 40;

export interface Recompressed {
  bytes: number;
  proposedBytes: number;
  offsets: number;
  records: number;
  batches: number;
  bytesByCodec: Map<string, number>;
}

interface OpenBatch {
  builder: BatchBuilder;
  since: number;
}

/**
 * The size of some batches of one partition, had each producer lingered and used zstd. Only one producer's batches are
 * put together, so those without a producer id stay apart, and so do those of different transactions.
 */
export function recompress(batches: Buffer): Recompressed {
  const sizes: Recompressed = {
    bytes: 0,
    proposedBytes: 0,
    offsets: 0,
    records: 0,
    batches: 0,
    bytesByCodec: new Map(),
  };
  const open = new Map<number, OpenBatch>();
  const close = (producerId: number): void => {
    const builder = open.get(producerId)?.builder;
    open.delete(producerId);
    if (!builder?.recordCount) return;
    const deflated = deflateRawSync(builder.finish({ gzip: false }).subarray(HEADER_BYTES)).length;
    sizes.proposedBytes += HEADER_BYTES + ZSTD_FRAME_BYTES + deflated * DEFLATE_MARGIN;
  };
  const [batch, records] = [new BatchCursor(batches), new RecordCursor()];
  while (batch.next()) {
    if (batch.isLegacy) continue;
    const { producerId, baseTimestamp, maxTimestamp } = batch;
    const bytes = batch.end - batch.start;
    sizes.bytes += bytes;
    sizes.offsets += batch.lastOffsetDelta + 1;
    if (batch.isControl) {
      close(producerId);
      sizes.proposedBytes += bytes;
      continue;
    }
    const codec = CODECS[batch.attributes & CODEC_BITS] ?? 'unknown';
    sizes.bytesByCodec.set(codec, (sizes.bytesByCodec.get(codec) ?? 0) + bytes);
    sizes.records += batch.recordCount;
    sizes.batches++;

    const last = open.get(producerId);
    const isInTime = last && baseTimestamp >= Math.max(0, last.since) && maxTimestamp < last.since + WINDOW_MS;
    if (!isInTime || producerId < 0 || last.builder.size + bytes > BATCH_BYTES) close(producerId);
    const current = open.get(producerId) ?? { builder: new BatchBuilder(), since: baseTimestamp };
    open.set(producerId, current);
    for (records.open(batch); records.next(); ) {
      current.builder.add({ ...records.toRecord(), offset: current.builder.recordCount });
    }
  }
  for (const producerId of [...open.keys()]) close(producerId);
  return sizes;
}

/** From the headers alone. The batch that a fetch cuts off counts too, or large records would be missed more often. */
export function bytesPerOffset(batches: Buffer): number {
  let [bytes, offsets] = [0, 0];
  const batch = new BatchCursor(batches);
  while (batch.next()) {
    bytes += batch.end - batch.start;
    offsets += batch.lastOffsetDelta + 1;
  }
  if (!batch.isLegacy && batch.end + HEADER_BYTES <= batches.length) {
    bytes += batches.readInt32BE(batch.end + LENGTH_AT) + LENGTH_PREFIX_BYTES;
    offsets += batches.readInt32BE(batch.end + LAST_OFFSET_DELTA_AT) + 1;
  }
  return bytes / offsets;
}
