import { messageOf } from '../../../model/errors.ts';
import { BatchCursor } from './batch-cursor.ts';
import { decompress } from './decompress.ts';
import {
  CODEC_BITS,
  CorruptBatchError,
  HEADER_BYTES,
  type KafkaRecord,
  LOG_APPEND_TIME_BIT,
  type RecordHeader,
  viewOf,
} from './format.ts';

const LONGEST_VARINT_BYTES = 10;
const LARGEST_INT = 0x7fff_ffff;

/**
 * Walks the records of one batch after another, allocating only to decompress:
 * `records.open(batch); while (records.next()) { ... }`. The batch has to stay where it is meanwhile.
 */
export class RecordCursor {
  private batch = new BatchCursor(Buffer.alloc(0));
  /** What the positions below point into: the batch's own buffer, or its decompressed records. */
  view = this.batch.view;
  keyStart = 0;
  /** -1 for null, as is `valueLength`. */
  keyLength = 0;
  valueStart = 0;
  valueLength = 0;

  private position = 0;
  private timestampStart = 0;
  private recordEnd = 0;
  private batchEnd = 0;
  private remaining = 0;
  private offsetDelta = 0;

  get offset(): number {
    return this.batch.baseOffset + this.offsetDelta;
  }

  open(batch: BatchCursor): void {
    this.batch = batch;
    this.view = batch.view;
    this.offsetDelta = -1;
    this.remaining = batch.recordCount;
    this.batchEnd = batch.end;
    this.recordEnd = batch.recordCount === 0 ? batch.end : batch.start + HEADER_BYTES;
    if (batch.isCompressed && batch.recordCount !== 0) this.inflate();
  }

  next(): boolean {
    if (this.remaining > 0) this.readRecord();
    else if (this.recordEnd !== this.batchEnd) throw this.corrupt('it holds more than its record count says');
    return this.remaining-- > 0;
  }

  /** The current record. Its buffers share the batch's memory. */
  toRecord(): KafkaRecord {
    const { batch } = this;
    this.position = this.timestampStart;
    const hasLogAppendTime = (batch.attributes & LOG_APPEND_TIME_BIT) !== 0;
    const timestamp = hasLogAppendTime ? batch.maxTimestamp : batch.baseTimestamp + this.readLong();
    this.position = this.valueStart + Math.max(0, this.valueLength);
    const headers: RecordHeader[] = [];
    for (let count = this.readInt(); count > 0; count--) {
      const key = this.readField();
      if (key === null) throw this.corrupt('a header has no name');
      headers.push({ key, value: this.readField() });
    }
    if (this.position !== this.recordEnd) throw this.corrupt('a record is longer than its fields');
    const key = this.slice(this.keyStart, this.keyLength);
    const value = this.slice(this.valueStart, this.valueLength);
    return { offset: this.offset, timestamp, key, value, headers };
  }

  /** How a control batch ends its transaction. Undefined for other control records, and once compaction emptied it. */
  markerOf(batch: BatchCursor): 'abort' | 'commit' | undefined {
    this.open(batch);
    if (!this.next() || this.keyLength < 4) return undefined;
    const type = this.view.getInt16(this.keyStart + 2);
    if (type === 0) return 'abort';
    return type === 1 ? 'commit' : undefined;
  }

  private inflate(): void {
    const { attributes, bytes, start, end } = this.batch;
    try {
      this.view = viewOf(decompress(attributes & CODEC_BITS, bytes.subarray(start + HEADER_BYTES, end)));
    } catch (error) {
      throw this.corrupt(`it does not decompress (${messageOf(error)})`);
    }
    this.recordEnd = 0;
    this.batchEnd = this.view.byteLength;
  }

  private readRecord(): void {
    const { view, batchEnd } = this;
    this.position = this.recordEnd;
    const length = this.readInt();
    const recordEnd = this.position + length;
    if (length < 0 || recordEnd > batchEnd) throw this.corrupt('a record runs past its end');
    this.recordEnd = recordEnd;
    // A record's attributes byte has no meaning yet, and its timestamp is decoded only on demand.
    let at = this.position + 1;
    this.timestampStart = at;
    while (at < recordEnd && view.getInt8(at) < 0) at++;
    this.position = at + 1;
    const offsetDelta = this.readInt();
    if (offsetDelta <= this.offsetDelta || offsetDelta > this.batch.lastOffsetDelta) {
      throw this.corrupt('its offsets are out of order');
    }
    this.offsetDelta = offsetDelta;
    this.keyLength = this.readInt();
    this.keyStart = this.skip(this.keyLength);
    this.valueLength = this.readInt();
    this.valueStart = this.skip(this.valueLength);
  }

  private readField(): Buffer | null {
    const length = this.readInt();
    return this.slice(this.skip(length), length);
  }

  private slice(start: number, length: number): Buffer | null {
    return length < 0 ? null : Buffer.from(this.view.buffer, this.view.byteOffset + start, length);
  }

  /** Steps over a field, and gives its start. */
  private skip(length: number): number {
    const start = this.position;
    if (length > 0) this.position = start + length;
    if (length < -1 || this.position > this.recordEnd) throw this.corrupt('a field runs past its record');
    return start;
  }

  /** A zigzag varint. Nearly all take one or two bytes. */
  private readInt(): number {
    const { view, position } = this;
    if (position + 1 >= this.batchEnd) return this.readLongerInt();
    let zigzag = view.getUint8(position);
    if (zigzag < 0x80) this.position = position + 1;
    else {
      const second = view.getUint8(position + 1);
      if (second >= 0x80) return this.readLongerInt();
      zigzag = (zigzag & 0x7f) | (second << 7);
      this.position = position + 2;
    }
    return (zigzag >> 1) ^ -(zigzag & 1);
  }

  private readLongerInt(): number {
    const value = this.readLong();
    if (Math.abs(value) > LARGEST_INT) throw this.corrupt('a length or an offset is too large');
    return value | 0;
  }

  /** By multiplication, since bit operators stop at 32 bits. */
  private readLong(): number {
    const end = Math.min(this.batchEnd, this.position + LONGEST_VARINT_BYTES);
    let zigzag = 0;
    for (let scale = 1; this.position < end; scale *= 0x80) {
      const byte = this.view.getUint8(this.position++);
      zigzag += (byte & 0x7f) * scale;
      if (byte < 0x80) return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
    }
    throw this.corrupt('a number runs past its record');
  }

  private corrupt(problem: string): CorruptBatchError {
    return new CorruptBatchError(this.batch.baseOffset, problem);
  }
}
