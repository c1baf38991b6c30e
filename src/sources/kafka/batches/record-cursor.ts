import { messageOf } from '../../../model/errors.ts';
import type { BatchCursor } from './batch-cursor.ts';
import { decompress } from './decompress.ts';
import {
  CODEC_BITS,
  CorruptBatchError,
  HEADER_BYTES,
  type KafkaRecord,
  LOG_APPEND_TIME_BIT,
  type RecordHeader,
} from './format.ts';

const LONGEST_VARINT_BYTES = 10;

/**
 * Walks the records of one batch after another, allocating only to decompress:
 * `records.open(batch); while (records.next()) { ... }`.
 */
export class RecordCursor {
  /** What the positions below point into: the batch's own buffer, or its decompressed records. */
  bytes: Buffer = Buffer.alloc(0);
  offset = 0;
  timestamp = 0;
  keyStart = 0;
  /** -1 for null, as is `valueLength`. */
  keyLength = 0;
  valueStart = 0;
  valueLength = 0;

  private position = 0;
  private headersStart = 0;
  private recordEnd = 0;
  private batchEnd = 0;
  private remaining = 0;
  private baseOffset = 0;
  private nextOffset = 0;
  private baseTimestamp = 0;
  private hasLogAppendTime = false;

  open(batch: BatchCursor): void {
    this.baseOffset = batch.baseOffset;
    this.nextOffset = batch.nextOffset;
    this.offset = batch.baseOffset - 1;
    this.remaining = batch.recordCount;
    this.hasLogAppendTime = (batch.attributes & LOG_APPEND_TIME_BIT) !== 0;
    this.baseTimestamp = this.hasLogAppendTime ? batch.maxTimestamp : batch.baseTimestamp;
    const codec = batch.attributes & CODEC_BITS;
    if (codec === 0 || batch.recordCount === 0) {
      this.bytes = batch.bytes;
      this.batchEnd = batch.end;
      this.recordEnd = batch.recordCount === 0 ? batch.end : batch.start + HEADER_BYTES;
      return;
    }
    try {
      this.bytes = decompress(codec, batch.bytes.subarray(batch.start + HEADER_BYTES, batch.end));
    } catch (error) {
      throw this.corrupt(`it does not decompress (${messageOf(error)})`);
    }
    this.recordEnd = 0;
    this.batchEnd = this.bytes.length;
  }

  next(): boolean {
    if (this.remaining <= 0) {
      if (this.recordEnd !== this.batchEnd) throw this.corrupt('it holds more than its record count says');
      return false;
    }
    this.remaining--;
    this.position = this.recordEnd;
    this.recordEnd = this.batchEnd;
    const length = this.readVarint();
    if (length < 0 || this.position + length > this.batchEnd) throw this.corrupt('a record runs past its end');
    this.recordEnd = this.position + length;
    this.position++; // A record's attributes byte has no meaning yet.
    const timestampDelta = this.readVarint();
    this.timestamp = this.hasLogAppendTime ? this.baseTimestamp : this.baseTimestamp + timestampDelta;
    const offset = this.baseOffset + this.readVarint();
    if (offset <= this.offset || offset >= this.nextOffset) throw this.corrupt('its offsets are out of order');
    this.offset = offset;
    this.keyLength = this.readVarint();
    this.keyStart = this.skip(this.keyLength);
    this.valueLength = this.readVarint();
    this.valueStart = this.skip(this.valueLength);
    this.headersStart = this.position;
    return true;
  }

  /** The current record. Its buffers share the batch's memory. */
  toRecord(): KafkaRecord {
    this.position = this.headersStart;
    const headers: RecordHeader[] = [];
    for (let count = this.readVarint(); count > 0; count--) {
      const key = this.readField();
      if (key === null) throw this.corrupt('a header has no name');
      headers.push({ key, value: this.readField() });
    }
    if (this.position !== this.recordEnd) throw this.corrupt('a record is longer than its fields');
    const key = this.slice(this.keyStart, this.keyLength);
    const value = this.slice(this.valueStart, this.valueLength);
    return { offset: this.offset, timestamp: this.timestamp, key, value, headers };
  }

  /** How a control batch ends its transaction. Undefined for other control records, and once compaction emptied it. */
  markerOf(batch: BatchCursor): 'abort' | 'commit' | undefined {
    this.open(batch);
    if (!this.next() || this.keyLength < 4) return undefined;
    const type = this.bytes.readInt16BE(this.keyStart + 2);
    if (type === 0) return 'abort';
    return type === 1 ? 'commit' : undefined;
  }

  private readField(): Buffer | null {
    const length = this.readVarint();
    return this.slice(this.skip(length), length);
  }

  private slice(start: number, length: number): Buffer | null {
    return length < 0 ? null : this.bytes.subarray(start, start + length);
  }

  /** Steps over a field, and gives its start. */
  private skip(length: number): number {
    const start = this.position;
    if (length < -1 || start + length > this.recordEnd) throw this.corrupt('a field runs past its record');
    if (length > 0) this.position += length;
    return start;
  }

  /** Zigzag, of up to 64 bits. Nearly all take one or two bytes. */
  private readVarint(): number {
    const { bytes, position } = this;
    if (position + 1 < this.recordEnd) {
      const first = bytes[position] as number;
      if (first < 0x80) {
        this.position = position + 1;
        return (first >>> 1) ^ -(first & 1);
      }
      const second = bytes[position + 1] as number;
      if (second < 0x80) {
        this.position = position + 2;
        return (((first & 0x7f) | (second << 7)) >>> 1) ^ -(first & 1);
      }
    }
    return this.readAnyVarint();
  }

  /** By multiplication, since bit operators stop at 32 bits. */
  private readAnyVarint(): number {
    const end = Math.min(this.recordEnd, this.position + LONGEST_VARINT_BYTES);
    let zigzag = 0;
    for (let scale = 1; this.position < end; scale *= 0x80) {
      const byte = this.bytes[this.position++] as number;
      zigzag += (byte & 0x7f) * scale;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    throw this.corrupt('a number runs past its record');
  }

  private corrupt(problem: string): CorruptBatchError {
    return new CorruptBatchError(this.baseOffset, problem);
  }
}
