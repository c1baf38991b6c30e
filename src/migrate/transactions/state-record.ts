/** The codes of Kafka's `TransactionState`. Others are accepted, and their partitions count like any. */
export const STATUS = { empty: 0, prepareCommit: 2, prepareAbort: 3, completeCommit: 4, completeAbort: 5 } as const;

/** Version, producer id, epoch, timeout and status. */
const FIXED_HEAD_BYTES = 17;
/** The times of the last update and of the transaction's start. */
const TIMES_BYTES = 16;
const PREVIOUS_PRODUCER_ID_TAG = 0;
const NEXT_PRODUCER_ID_TAG = 1;
/** Longer than any record, so that reading on from it fails every bounds check. */
const MALFORMED = 0x3fff_ffff;

/**
 * Decodes values of `__transaction_state` (Kafka's TransactionLogValue.json) into its own fields, allocating nothing.
 * Version 0 has the classic encoding and version 1 the flexible one.
 */
export class StateRecord {
  producerId = -1;
  /** Set around the moment that an exhausted epoch gives the id a new producer id. Otherwise -1. */
  previousProducerId = -1;
  nextProducerId = -1;
  producerEpoch = 0;
  status = 0;
  updatedAt = 0;
  topicCount = 0;
  /** The start and length of each topic's name, in turn. Entries past `topicCount` are stale. */
  readonly topicRanges: number[] = [];

  private at = 0;
  private end = 0;

  /** False unless the bytes are exactly one value of a known version. The fields then mean nothing. */
  read(view: DataView, start: number, length: number): boolean {
    if (length < FIXED_HEAD_BYTES) return false;
    const version = view.getUint16(start);
    if (version > 1) return false;
    this.producerId = int64At(view, start + 2);
    this.producerEpoch = view.getInt16(start + 10);
    this.status = view.getInt8(start + 16);
    this.previousProducerId = -1;
    this.nextProducerId = -1;
    this.topicCount = 0;
    this.at = start + FIXED_HEAD_BYTES;
    this.end = start + length;
    if (version === 0) this.readClassicTopics(view);
    else this.readFlexibleTopics(view);
    if (this.at + TIMES_BYTES > this.end) return false;
    this.updatedAt = int64At(view, this.at);
    this.at += TIMES_BYTES;
    if (version === 1) this.readTags(view, true);
    return this.at === this.end;
  }

  private readClassicTopics(view: DataView): void {
    const count = this.readInt32(view);
    if (count < -1) this.at = MALFORMED;
    for (let index = 0; index < count && this.at <= this.end; index++) {
      this.takeTopic(this.at + 2 > this.end ? -1 : view.getInt16(this.at), 2);
      this.skip(this.readInt32(view) * 4);
    }
  }

  private readFlexibleTopics(view: DataView): void {
    const count = this.readUnsignedVarint(view) - 1;
    for (let index = 0; index < count && this.at <= this.end; index++) {
      this.takeTopic(this.readUnsignedVarint(view) - 1, 0);
      this.skip((this.readUnsignedVarint(view) - 1) * 4);
      this.readTags(view, false);
    }
  }

  private takeTopic(length: number, prefixBytes: number): void {
    this.topicRanges[2 * this.topicCount] = this.at + prefixBytes;
    this.topicRanges[2 * this.topicCount + 1] = length;
    this.topicCount++;
    this.skip(length < 0 ? -1 : prefixBytes + length);
  }

  private readTags(view: DataView, isTopLevel: boolean): void {
    for (let left = this.readUnsignedVarint(view); left > 0 && this.at <= this.end; left--) {
      const tag = this.readUnsignedVarint(view);
      const size = this.readUnsignedVarint(view);
      if (isTopLevel && size === 8 && this.at + size <= this.end) {
        if (tag === PREVIOUS_PRODUCER_ID_TAG) this.previousProducerId = int64At(view, this.at);
        if (tag === NEXT_PRODUCER_ID_TAG) this.nextProducerId = int64At(view, this.at);
      }
      this.skip(size);
    }
  }

  private skip(bytes: number): void {
    this.at = bytes < 0 || bytes > this.end - this.at ? MALFORMED : this.at + bytes;
  }

  private readInt32(view: DataView): number {
    this.skip(4);
    return this.at > this.end ? 0 : view.getInt32(this.at - 4);
  }

  private readUnsignedVarint(view: DataView): number {
    let value = 0;
    // Four bytes hold 2^28, and no count or size within a batch is that large.
    for (let shift = 0; shift < 28 && this.at < this.end; shift += 7) {
      const byte = view.getUint8(this.at++);
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
    this.at = MALFORMED;
    return 0;
  }
}

function int64At(view: DataView, at: number): number {
  return view.getInt32(at) * 0x1_0000_0000 + view.getUint32(at + 4);
}
