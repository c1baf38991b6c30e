import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { BatchCursor } from '../../sources/kafka/batches/batch-cursor.ts';
import { CorruptBatchError } from '../../sources/kafka/batches/format.ts';
import { RecordCursor } from '../../sources/kafka/batches/record-cursor.ts';

const DAMAGE_KEPT = 5;

export type LogKind = 'state' | 'offsets';

/** How far one partition of a log has been read. */
export interface LogPlace {
  kind: LogKind;
  /** For messages: `__transaction_state-7`, or the path of a file. */
  label: string;
  /** The next offset to read. Batches below it were read before. */
  position: number;
}

/** No checksum covers a batch's offset, so it is held to what is known of it. */
export interface OffsetBounds {
  /** Rises with each batch. */
  lowest: number;
  highest: number;
}

/** One partition's share of a Fetch reply. */
export interface FetchedPart extends LogPlace {
  batches: Buffer;
  /** How many of those bytes another thread found to have the right checksums. */
  checkedBytes?: number | undefined;
  highWatermark: number;
}

/** Feeds record batches to the ledger, whether they were fetched or come from a file. */
export class LogReader {
  readonly ledger: Ledger;
  /** The first few places where records were passed over, as sentences. */
  readonly damage: Set<string>;
  private readonly records = new RecordCursor();

  constructor(ledger: Ledger, earlierDamage: string[] = []) {
    this.ledger = ledger;
    this.damage = new Set(earlierDamage);
  }

  /** Reads every whole batch and moves the place on. False if a corrupt one hid where the next one starts. */
  read(batches: BatchCursor, place: LogPlace, bounds: OffsetBounds): boolean {
    for (;;) {
      try {
        if (!batches.next()) return true;
      } catch (error) {
        this.noteCorruption(place, error);
        if (!batches.skipCorrupt()) return false;
        continue;
      }
      const { baseOffset, nextOffset } = batches;
      if (baseOffset < bounds.lowest || nextOffset > bounds.highest) {
        this.noteCorruption(place, new CorruptBatchError(baseOffset, 'its offset is out of order'));
        continue;
      }
      bounds.lowest = nextOffset;
      if (nextOffset <= place.position) continue;
      try {
        if (place.kind === 'state') this.readStateBatch(batches, place.position);
        else this.readOffsetsBatch(batches);
      } catch (error) {
        this.noteCorruption(place, error);
      }
      place.position = nextOffset;
    }
  }

  /** Gives the offset to fetch next. */
  readFetched({ batches, checkedBytes, highWatermark, ...place }: FetchedPart): number {
    const from = place.position;
    const cursor = new BatchCursor(batches, checkedBytes);
    const isWhole = this.read(cursor, place, { lowest: 0, highest: highWatermark });
    // Nothing but a corrupt batch came, and it is on record as damage. Asking from the same offset would bring it again.
    const isStuck = place.position === from && (!isWhole || cursor.end > 0) && from < highWatermark;
    return isStuck ? from + 1 : place.position;
  }

  noteDamage(sentence: string): void {
    if (this.damage.size < DAMAGE_KEPT) this.damage.add(sentence);
  }

  private noteCorruption(place: LogPlace, error: unknown): void {
    if (!(error instanceof CorruptBatchError)) throw error;
    this.noteDamage(`${place.label}: ${error.message}`);
  }

  private readStateBatch(batches: BatchCursor, from: number): void {
    if (batches.isControl) return;
    const { records, ledger } = this;
    records.open(batches);
    while (records.next()) if (records.offset >= from) ledger.addStateRecord(records.view, records);
  }

  /** Nearly all of this log is plain commits, which the header alone gives away. */
  private readOffsetsBatch(batches: BatchCursor): void {
    const { records, ledger } = this;
    ledger.offsetsLog.records += batches.recordCount;
    if (!batches.isTransactional || batches.isControl) return;
    const { producerId } = batches;
    records.open(batches);
    while (records.next()) ledger.addOffsetCommit(records.view, records, producerId);
  }
}
