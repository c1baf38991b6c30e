const ID_HEADERS = ['__key_schema_id', '__value_schema_id'];
const [ID_MAGIC, GUID_MAGIC] = [0, 1];
const [ID_BYTES, GUID_BYTES] = [4, 16];

/** The schemas that a topic's records name, in their keys, values or headers. */
export class RecordIds {
  /** False until the topic has been read to its end. A scan cut short proves nothing absent. */
  reachedEnd = false;
  readonly ids = new Set<number>();
  /** In lower case, without hyphens. */
  readonly guids = new Set<string>();
  readonly #registered: ReadonlySet<number>;

  /** Binary data that only looks like the wire format can hold any number of ids, so only the registry's are kept. */
  constructor(registered: ReadonlySet<number>) {
    this.#registered = registered;
  }

  add(record: { key: Buffer | null; value: Buffer | null; headers: { key: Buffer; value: Buffer | null }[] }): void {
    this.#addPayload(record.key);
    this.#addPayload(record.value);
    for (const { key, value } of record.headers) {
      if (!ID_HEADERS.includes(key.toString())) continue;
      if (value?.[0] === GUID_MAGIC && value.length > GUID_BYTES)
        this.guids.add(value.toString('hex', 1, 1 + GUID_BYTES));
      else this.#addPayload(value);
    }
  }

  #addPayload(bytes: Buffer | null): void {
    if (bytes?.[0] !== ID_MAGIC || bytes.length <= ID_BYTES) return;
    const id = bytes.readInt32BE(1);
    if (this.#registered.has(id)) this.ids.add(id);
  }
}

export function bareGuid(guid: string): string {
  return guid.replaceAll('-', '').toLowerCase();
}
