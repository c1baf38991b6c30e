const CASTAGNOLI = 0x82f63b78;

/** Eight tables of 256 entries. Table n holds the effect of a byte that is followed by n more. */
const TABLES = buildTables();

function buildTables(): Int32Array {
  const tables = new Int32Array(8 * 256);
  for (let byte = 0; byte < 256; byte++) {
    let crc = byte;
    for (let table = 0; table < 8; table++) {
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
      tables[table * 256 + byte] = crc;
    }
  }
  return tables;
}

/**
 * CRC-32C of a range, eight bytes at a step. Node's `zlib.crc32` has another polynomial, and a native or WebAssembly
 * call costs more than the sum itself on the 100-byte batches of Kafka's own logs.
 */
export function crc32c(view: DataView, start: number, end: number): number {
  const tables = TABLES;
  let crc = -1;
  let at = start;
  for (; at + 8 <= end; at += 8) {
    const low = crc ^ view.getInt32(at, true);
    const high = view.getInt32(at + 4, true);
    crc =
      (tables[0x700 + (low & 0xff)] as number) ^
      (tables[0x600 + ((low >>> 8) & 0xff)] as number) ^
      (tables[0x500 + ((low >>> 16) & 0xff)] as number) ^
      (tables[0x400 + (low >>> 24)] as number) ^
      (tables[0x300 + (high & 0xff)] as number) ^
      (tables[0x200 + ((high >>> 8) & 0xff)] as number) ^
      (tables[0x100 + ((high >>> 16) & 0xff)] as number) ^
      (tables[high >>> 24] as number);
  }
  for (; at < end; at++) crc = (tables[(crc ^ view.getUint8(at)) & 0xff] as number) ^ (crc >>> 8);
  return ~crc;
}
