const CASTAGNOLI = 0x82f63b78;

type Checksum = (view: DataView, start: number, end: number) => number;

/**
 * CRC-32C of a range, sixteen bytes at a step. Node's `zlib.crc32` has another polynomial, and a native or WebAssembly
 * call costs more than the sum itself on the 100-byte batches of Kafka's own logs.
 */
export const crc32c: Checksum = createChecksum();

/** The effect on the sum of `width` bits that have `following` more bits after them. */
function tableOf(width: number, following: number): Int32Array {
  const table = new Int32Array(2 ** width);
  for (let bit = 1; bit < table.length; bit *= 2) {
    let effect = bit;
    for (let step = 0; step < width + following; step++) effect = (effect >>> 1) ^ (effect & 1 ? CASTAGNOLI : 0);
    for (let lower = 0; lower < bit; lower++) table[bit + lower] = (table[lower] as number) ^ effect;
  }
  return table;
}

/** A word is looked up in three parts. With four there are more bounds checks, and with two the tables outgrow the cache. */
function tablesOfWord(wordsAfter: number): [Int32Array, Int32Array, Int32Array] {
  const following = 32 * wordsAfter;
  return [tableOf(11, following + 21), tableOf(11, following + 10), tableOf(10, following)];
}

/** V8 builds the address of a constant table into the code, and the one-file bundle makes a module's constants `var`. */
function createChecksum(): Checksum {
  const [low1, middle1, high1] = tablesOfWord(3);
  const [low2, middle2, high2] = tablesOfWord(2);
  const [low3, middle3, high3] = tablesOfWord(1);
  const [low4, middle4, high4] = tablesOfWord(0);
  const lastByte = tableOf(8, 0);
  // Written out, since V8 does not always inline a helper here. `| 0` spares it the checks for overflow.
  return (view, start, end) => {
    let crc = -1;
    let at = start | 0;
    for (const last = (end - 16) | 0; at <= last; at = (at + 16) | 0) {
      // Only the first word depends on the step before, so it comes last and the processor can run ahead.
      let word = view.getInt32((at + 12) | 0, true);
      let sum =
        (low4[word & 0x7ff] as number) ^ (middle4[(word >>> 11) & 0x7ff] as number) ^ (high4[word >>> 22] as number);
      word = view.getInt32((at + 8) | 0, true);
      sum ^=
        (low3[word & 0x7ff] as number) ^ (middle3[(word >>> 11) & 0x7ff] as number) ^ (high3[word >>> 22] as number);
      word = view.getInt32((at + 4) | 0, true);
      sum ^=
        (low2[word & 0x7ff] as number) ^ (middle2[(word >>> 11) & 0x7ff] as number) ^ (high2[word >>> 22] as number);
      word = view.getInt32(at, true) ^ crc;
      crc =
        sum ^
        (low1[word & 0x7ff] as number) ^
        (middle1[(word >>> 11) & 0x7ff] as number) ^
        (high1[word >>> 22] as number);
    }
    for (; at + 4 <= end; at = (at + 4) | 0) {
      const word = view.getInt32(at, true) ^ crc;
      crc =
        (low4[word & 0x7ff] as number) ^ (middle4[(word >>> 11) & 0x7ff] as number) ^ (high4[word >>> 22] as number);
    }
    for (; at < end; at = (at + 1) | 0) crc = (lastByte[(crc ^ view.getUint8(at)) & 0xff] as number) ^ (crc >>> 8);
    return ~crc;
  };
}
