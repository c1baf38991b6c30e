import type { SchemaVersion } from '../../model/schema.ts';

const ID_HEADERS = ['__key_schema_id', '__value_schema_id'];
const [ID_MAGIC, GUID_MAGIC] = [0, 1];
const [ID_BYTES, GUID_BYTES] = [4, 16];
/** Binary data that only looks like the wire format can hold any number of ids. */
const MOST_IDS = 1_000_000;

/** The schemas that a topic's records name, in their keys, values or headers. */
export class RecordIds {
  /** False until the topic has been read to its end. A scan cut short proves nothing absent. */
  reachedEnd = false;
  readonly #ids = new Set<number>();
  readonly #guids = new Set<string>();

  get isFull(): boolean {
    return this.#ids.size + this.#guids.size >= MOST_IDS;
  }

  addPayload(bytes: Buffer | null): void {
    if (bytes?.[0] === ID_MAGIC && bytes.length > ID_BYTES) this.#ids.add(bytes.readInt32BE(1));
  }

  addHeader(name: string, bytes: Buffer | null): void {
    if (!ID_HEADERS.includes(name)) return;
    if (bytes?.[0] === GUID_MAGIC && bytes.length > GUID_BYTES)
      this.#guids.add(bytes.toString('hex', 1, 1 + GUID_BYTES));
    else this.addPayload(bytes);
  }

  /** Undefined where the scan cannot tell: it was cut short, or records name guids and the registry gave none. */
  carries({ id, guid }: Pick<SchemaVersion, 'id' | 'guid'>): boolean | undefined {
    if (this.#ids.has(id) || this.#guids.has(guid?.replaceAll('-', '').toLowerCase() ?? '')) return true;
    return this.reachedEnd && (guid !== undefined || this.#guids.size === 0) ? false : undefined;
  }
}
