import { gzipSync } from 'node:zlib';
import { crc32c } from './crc32c.ts';
import {
  ATTRIBUTES_AT,
  BASE_OFFSET_AT,
  BASE_SEQUENCE_AT,
  BASE_TIMESTAMP_AT,
  CRC_AT,
  HEADER_BYTES,
  type KafkaRecord,
  LAST_OFFSET_DELTA_AT,
  LEADER_EPOCH_AT,
  LENGTH_AT,
  LENGTH_PREFIX_BYTES,
  MAGIC_AT,
  MAX_TIMESTAMP_AT,
  PRODUCER_EPOCH_AT,
  PRODUCER_ID_AT,
  RECORD_COUNT_AT,
  type RecordContent,
  viewOf,
} from './format.ts';

export interface Producer {
  /** In decimal, since it can exceed 2^53. */
  id: string;
  epoch: number;
}

export interface BatchOptions {
  gzip: boolean;
  /** For a batch that is to be produced. Its records' offsets must then count that producer's records from 0. */
  producer?: Producer;
}

const GZIP_CODEC = 1;
const SEQUENCE_LIMIT = 2 ** 31;

/** Length, attributes, timestamp, offset, the lengths of key and value, and the header count, at their longest. */
const RECORD_OVERHEAD_BYTES = 36;
const HEADER_OVERHEAD_BYTES = 10;

/** No less than the record takes in a batch. */
export function largestSizeOf({ key, value, headers }: RecordContent): number {
  let size = RECORD_OVERHEAD_BYTES + (key?.length ?? 0) + (value?.length ?? 0);
  for (const header of headers) size += HEADER_OVERHEAD_BYTES + header.key.length + (header.value?.length ?? 0);
  return size;
}

/** Encodes record batches, one after another. A record is copied as it is added. */
export class BatchBuilder {
  /** Of the batch so far, before compression. */
  size = HEADER_BYTES;
  recordCount = 0;
  baseOffset = 0;
  private bytes = Buffer.allocUnsafe(4096);
  private lastOffset = 0;
  private baseTimestamp = 0;
  private maxTimestamp = 0;

  add(record: KafkaRecord): void {
    const { offset, timestamp, key, value, headers } = record;
    if (this.recordCount++ === 0) {
      this.baseOffset = offset;
      this.baseTimestamp = timestamp;
      this.maxTimestamp = timestamp;
    }
    this.lastOffset = offset;
    this.maxTimestamp = Math.max(this.maxTimestamp, timestamp);
    this.reserve(largestSizeOf(record));
    const timestampDelta = timestamp - this.baseTimestamp;
    const offsetDelta = offset - this.baseOffset;
    let length =
      1 +
      varintSize(timestampDelta) +
      varintSize(offsetDelta) +
      fieldSize(key) +
      fieldSize(value) +
      varintSize(headers.length);
    for (const header of headers) length += fieldSize(header.key) + fieldSize(header.value);
    this.writeVarint(length);
    this.bytes[this.size++] = 0; // attributes
    this.writeVarint(timestampDelta);
    this.writeVarint(offsetDelta);
    this.writeField(key);
    this.writeField(value);
    this.writeVarint(headers.length);
    for (const header of headers) {
      this.writeField(header.key);
      this.writeField(header.value);
    }
  }

  /** The finished batch, in a buffer of its own. The builder is empty afterwards. */
  finish({ gzip, producer }: BatchOptions): Buffer {
    const records = this.bytes.subarray(HEADER_BYTES, this.size);
    const batch = Buffer.concat([Buffer.alloc(HEADER_BYTES), gzip ? gzipSync(records, { level: 3 }) : records]);
    // A producer numbers each batch from 0, and the broker assigns the offsets.
    batch.writeBigInt64BE(BigInt(producer ? 0 : this.baseOffset), BASE_OFFSET_AT);
    batch.writeInt32BE(batch.length - LENGTH_PREFIX_BYTES, LENGTH_AT);
    batch.writeInt32BE(-1, LEADER_EPOCH_AT);
    batch.writeInt8(2, MAGIC_AT);
    batch.writeInt16BE(gzip ? GZIP_CODEC : 0, ATTRIBUTES_AT);
    batch.writeInt32BE(this.lastOffset - this.baseOffset, LAST_OFFSET_DELTA_AT);
    batch.writeBigInt64BE(BigInt(this.baseTimestamp), BASE_TIMESTAMP_AT);
    batch.writeBigInt64BE(BigInt(this.maxTimestamp), MAX_TIMESTAMP_AT);
    batch.writeBigInt64BE(BigInt(producer?.id ?? -1), PRODUCER_ID_AT);
    batch.writeInt16BE(producer?.epoch ?? -1, PRODUCER_EPOCH_AT);
    batch.writeInt32BE(producer ? this.baseOffset % SEQUENCE_LIMIT : -1, BASE_SEQUENCE_AT);
    batch.writeInt32BE(this.recordCount, RECORD_COUNT_AT);
    batch.writeInt32BE(crc32c(viewOf(batch), ATTRIBUTES_AT, batch.length), CRC_AT);
    this.size = HEADER_BYTES;
    this.recordCount = 0;
    return batch;
  }

  private reserve(bytes: number): void {
    if (this.size + bytes <= this.bytes.length) return;
    const larger = Buffer.allocUnsafe(Math.max(this.size + bytes, 2 * this.bytes.length));
    this.bytes.copy(larger, 0, 0, this.size);
    this.bytes = larger;
  }

  private writeField(field: Buffer | null): void {
    this.writeVarint(field?.length ?? -1);
    if (field === null) return;
    this.bytes.set(field, this.size);
    this.size += field.length;
  }

  private writeVarint(value: number): void {
    let rest = zigzag(value);
    for (; rest >= 0x80; rest = Math.floor(rest / 0x80)) this.bytes[this.size++] = (rest % 0x80) + 0x80;
    this.bytes[this.size++] = rest;
  }
}

function zigzag(value: number): number {
  return value < 0 ? -2 * value - 1 : 2 * value;
}

function varintSize(value: number): number {
  let size = 1;
  for (let rest = zigzag(value); rest >= 0x80; rest = Math.floor(rest / 0x80)) size++;
  return size;
}

function fieldSize(field: Buffer | null): number {
  return field === null ? 1 : varintSize(field.length) + field.length;
}
