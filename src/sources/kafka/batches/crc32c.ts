const CASTAGNOLI = 0x82f63b78;

type Checksum = (view: DataView, start: number, end: number) => number;

/**
 * CRC-32C of a range, sixteen bytes at a step. Node's `zlib.crc32` has another polynomial, and a native or WebAssembly
 * call costs more than the sum itself on the 100-byte batches of Kafka's own logs.
 */
export const crc32c: Checksum = createChecksum();

/** Sixteen tables of 256 entries. Table n holds the effect of a byte that is followed by n more. */
function buildTables(): Int32Array {
  const tables = new Int32Array(16 * 256);
  for (let byte = 0; byte < 256; byte++) {
    let crc = byte;
    for (let table = 0; table < 16; table++) {
      for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? CASTAGNOLI : 0);
      tables[table * 256 + byte] = crc;
    }
  }
  return tables;
}

/** V8 drops the bounds checks on tables that are constant, and the one-file bundle makes a module's constants `var`. */
function createChecksum(): Checksum {
  const tables = buildTables();
  return (view, start, end) => {
    let crc = -1;
    let at = start;
    // Written out, since V8 does not always inline a helper here, and then takes twice as long.
    for (const last = end - 16; at <= last; at += 16) {
      const first = view.getInt32(at, true) ^ crc;
      const second = view.getInt32(at + 4, true);
      const third = view.getInt32(at + 8, true);
      const fourth = view.getInt32(at + 12, true);
      // Only the first word depends on the step before, so it comes last and the processor can run ahead.
      crc =
        (tables[0x300 + (fourth & 0xff)] as number) ^
        (tables[0x200 + ((fourth >>> 8) & 0xff)] as number) ^
        (tables[0x100 + ((fourth >>> 16) & 0xff)] as number) ^
        (tables[fourth >>> 24] as number) ^
        (tables[0x700 + (third & 0xff)] as number) ^
        (tables[0x600 + ((third >>> 8) & 0xff)] as number) ^
        (tables[0x500 + ((third >>> 16) & 0xff)] as number) ^
        (tables[0x400 + (third >>> 24)] as number) ^
        (tables[0xb00 + (second & 0xff)] as number) ^
        (tables[0xa00 + ((second >>> 8) & 0xff)] as number) ^
        (tables[0x900 + ((second >>> 16) & 0xff)] as number) ^
        (tables[0x800 + (second >>> 24)] as number) ^
        (tables[0xf00 + (first & 0xff)] as number) ^
        (tables[0xe00 + ((first >>> 8) & 0xff)] as number) ^
        (tables[0xd00 + ((first >>> 16) & 0xff)] as number) ^
        (tables[0xc00 + (first >>> 24)] as number);
    }
    for (; at + 4 <= end; at += 4) {
      const word = view.getInt32(at, true) ^ crc;
      crc =
        (tables[0x300 + (word & 0xff)] as number) ^
        (tables[0x200 + ((word >>> 8) & 0xff)] as number) ^
        (tables[0x100 + ((word >>> 16) & 0xff)] as number) ^
        (tables[word >>> 24] as number);
    }
    for (; at < end; at++) crc = (tables[(crc ^ view.getUint8(at)) & 0xff] as number) ^ (crc >>> 8);
    return ~crc;
  };
}
