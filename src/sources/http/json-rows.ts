const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const MAX_PENDING_BYTES = 16 * 2 ** 20;

/**
 * Cuts the rows of `{"data": [...]}` out of a stream, so that a reply of any size needs little memory.
 * It only finds where rows end. `JSON.parse` reads and checks every byte, which is several times as fast as a
 * streaming tokeniser. Throws a SyntaxError for anything that is not such a document, whole.
 */
export async function* dataRows(body: AsyncIterable<Buffer>): AsyncIterable<unknown[]> {
  const cutter = new RowCutter();
  for await (const chunk of body) yield cutter.push(chunk);
  cutter.end();
}

class RowCutter {
  /** The document without its rows. */
  #envelope = '';
  #pending: Buffer = Buffer.alloc(0);
  #depth = 0;
  #inString = false;
  #inRows = false;
  #sawRows = false;
  /** Where scanning goes on. An escape at the end of a chunk puts it one byte into the next. */
  #scanFrom = 0;

  push(chunk: Buffer): unknown[] {
    const bytes = this.#pending.length === 0 ? chunk : Buffer.concat([this.#pending, chunk]);
    let rows: unknown[] = [];
    let [depth, inString, start, lastComma, at] = [this.#depth, this.#inString, 0, -1, this.#scanFrom];
    for (; at < bytes.length; at++) {
      const byte = bytes[at];
      if (inString) {
        if (byte === QUOTE) inString = false;
        else if (byte === BACKSLASH) at++;
      } else if (byte === QUOTE) inString = true;
      else if (byte === COMMA) {
        if (depth === 2 && this.#inRows) lastComma = at;
      } else if (byte === OPEN_OBJECT) depth++;
      else if (byte === CLOSE_OBJECT) depth--;
      else if (byte === OPEN_ARRAY) {
        if (++depth === 2 && this.#enterRows(bytes.toString('utf8', start, at + 1))) start = at + 1;
      } else if (byte === CLOSE_ARRAY && --depth === 1 && this.#inRows) {
        rows = JSON.parse(`[${bytes.toString('utf8', start, at)}]`);
        [this.#inRows, start, lastComma] = [false, at, -1];
      }
    }
    if (lastComma >= 0) {
      rows = JSON.parse(`[${bytes.toString('utf8', start, lastComma)}]`);
      start = lastComma + 1;
    }
    [this.#depth, this.#inString, this.#pending, this.#scanFrom] = [depth, inString, bytes.subarray(start), at - start];
    if (this.#pending.length > MAX_PENDING_BYTES) throw new SyntaxError('One row is too large');
    return rows;
  }

  end(): void {
    JSON.parse(this.#envelope + this.#pending.toString());
    if (!this.#sawRows) throw new SyntaxError('There is no list named data');
  }

  #enterRows(before: string): boolean {
    if (this.#sawRows || !/[{,]\s*"data"\s*:\s*\[$/.test(before)) return false;
    [this.#envelope, this.#inRows, this.#sawRows] = [before, true, true];
    return true;
  }
}
