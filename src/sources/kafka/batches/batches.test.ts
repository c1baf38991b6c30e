import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { crc32, gzipSync } from 'node:zlib';
import { compressionsAlgorithms, jsCRC32C } from '@platformatic/kafka';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scratchFolder } from '../../../../test/support/cli.ts';
import { BatchBuilder, largestSizeOf } from './batch-builder.ts';
import { BatchCursor } from './batch-cursor.ts';
import { readBatchFile } from './batch-file.ts';
import { crc32c } from './crc32c.ts';
import { CorruptBatchError, HEADER_BYTES, type KafkaRecord, viewOf } from './format.ts';
import { RecordCursor } from './record-cursor.ts';

const bytes = fc.uint8Array({ maxLength: 200, size: 'medium' }).map((array) => Buffer.from(array));
const content = fc.record(
  {
    gap: fc.integer({ min: 1, max: 100_000 }),
    timestamp: fc.integer({ min: -1, max: 2 ** 43 }),
    key: fc.option(bytes),
    value: fc.option(bytes),
    headers: fc.array(fc.record({ key: bytes, value: fc.option(bytes) }, { noNullPrototype: true }), { maxLength: 3 }),
  },
  { noNullPrototype: true },
);

/** Batches of records whose offsets rise with gaps, as after compaction. */
const log = fc
  .tuple(
    fc.integer({ min: 0, max: 2 ** 45 }),
    fc.array(fc.array(content, { minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 4 }),
  )
  .map(([first, batches]) => {
    let offset = first;
    return batches.map((batch) =>
      batch.map(({ gap, ...record }): KafkaRecord => {
        offset += gap;
        return { ...record, offset };
      }),
    );
  });

function encode(records: KafkaRecord[], gzip = false) {
  const builder = new BatchBuilder();
  for (const record of records) builder.add(record);
  return builder.finish({ gzip });
}

function decode(data: Buffer) {
  const batch = new BatchCursor(data);
  const cursor = new RecordCursor();
  const records: KafkaRecord[] = [];
  while (batch.next()) {
    cursor.open(batch);
    while (cursor.next()) records.push(cursor.toRecord());
  }
  return records;
}

/** A batch with other record bytes, and a length and checksum to match. */
function resealed(batch: Buffer, body: Buffer, attributes: number) {
  const result = Buffer.concat([batch.subarray(0, HEADER_BYTES), body]);
  result.writeInt32BE(result.length - 12, 8);
  result.writeInt16BE(attributes, 21);
  result.writeUInt32BE(jsCRC32C(result.subarray(21)), 17);
  return result;
}

function xerial(body: Buffer) {
  const blocks = [body.subarray(0, 7), body.subarray(7)].flatMap((part) => {
    const block = compressionsAlgorithms.snappy.compressSync(part);
    const length = Buffer.alloc(4);
    length.writeUInt32BE(block.length);
    return [length, block];
  });
  return Buffer.concat([Buffer.from('82534e41505059000000000100000001', 'hex'), ...blocks]);
}

/** One raw block, since Node 20 has no zstd encoder. Java's real frames are read in the integration tests. */
function zstd(body: Buffer) {
  const header = Buffer.from('28b52ffd0038000000', 'hex');
  header.writeUIntLE((body.length << 3) | 1, 6, 3);
  return Buffer.concat([header, body]);
}

const CODECS: [string, number, (body: Buffer) => Buffer][] = [
  ['none', 0, (body) => body],
  ['gzip', 1, (body) => gzipSync(body)],
  ['bare snappy', 2, compressionsAlgorithms.snappy.compressSync],
  ['xerial snappy', 2, xerial],
  ['lz4', 3, compressionsAlgorithms.lz4.compressSync],
  ['zstd', 4, zstd],
  ['zstd in two frames', 4, (body) => Buffer.concat([zstd(body.subarray(0, 5)), zstd(body.subarray(5))])],
];

const plain = (offset: number, value = 'v'): KafkaRecord => ({
  offset,
  timestamp: 5,
  key: null,
  value: Buffer.from(value),
  headers: [],
});

describe('CRC-32C', () => {
  test('gives the check value of RFC 3720', () => {
    expect(crc32c(viewOf(Buffer.alloc(32, 0xff)), 0, 32) >>> 0).toBe(0x62a8ab43);
  });

  test('agrees with a byte-wise implementation on any range', () => {
    fc.assert(
      fc.property(bytes, fc.nat(9), (data, skipped) => {
        const start = Math.min(skipped, data.length);
        expect(crc32c(viewOf(data), start, data.length) >>> 0).toBe(jsCRC32C(data.subarray(start)));
      }),
    );
  });
});

describe('record batches', () => {
  test.each(CODECS)('read back as written, with %s', (_, codec, compress) => {
    fc.assert(
      fc.property(log, (batches) => {
        const encoded = batches
          .map((records) => encode(records))
          .map((batch) => resealed(batch, compress(batch.subarray(HEADER_BYTES)), codec));
        expect(decode(Buffer.concat(encoded))).toEqual(batches.flat());
      }),
      { numRuns: 30 },
    );
  });

  test('never take more room than was estimated', () => {
    fc.assert(
      fc.property(log, ([records]) => {
        expect(encode(records).length).toBeLessThanOrEqual(
          records.reduce((sum, record) => sum + largestSizeOf(record), HEADER_BYTES),
        );
      }),
    );
  });

  test('give the whole batches before any cut, and no error', () => {
    fc.assert(
      fc.property(log, fc.nat(), fc.boolean(), (batches, seed, gzip) => {
        const encoded = batches.map((records) => encode(records, gzip));
        const cut = seed % Buffer.concat(encoded).length;
        const whole = batches.filter((_, index) => Buffer.concat(encoded.slice(0, index + 1)).length <= cut);
        expect(decode(Buffer.concat(encoded).subarray(0, cut))).toEqual(whole.flat());
      }),
    );
  });

  test('with any bit flipped from the magic byte on are refused', () => {
    fc.assert(
      fc.property(log, fc.nat(), fc.nat(7), ([records], seed, bit) => {
        const batch = encode(records);
        batch[16 + (seed % (batch.length - 16))] ^= 1 << bit;
        expect(() => decode(batch)).toThrow(CorruptBatchError);
      }),
      { numRuns: 400 },
    );
  });

  test('whose magic byte was damaged into an old format are refused', () => {
    const batch = encode([plain(0)]);
    batch[16] = 0;
    expect(() => decode(batch)).toThrow(CorruptBatchError);
  });

  test.each(CODECS)(
    'with damage under a valid checksum are read or refused, and leave the decoder usable, with %s',
    (_, codec, compress) => {
      fc.assert(
        fc.property(
          log,
          fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 }),
          ([records], damage) => {
            const batch = encode(records);
            const body = Buffer.from(compress(batch.subarray(HEADER_BYTES)));
            const intact = resealed(batch, body, codec);
            for (const [seed, value] of damage) body[seed % body.length] = value;
            try {
              expect(decode(resealed(batch, body, codec))).toHaveLength(records.length);
            } catch (error) {
              expect(error).toBeInstanceOf(CorruptBatchError);
            }
            expect(decode(intact)).toEqual(records);
          },
        ),
        { numRuns: 60 },
      );
    },
  );

  const rleBlockOf128KiB = Buffer.from('02001000', 'hex');
  const lz4BlockOf20KB = Buffer.concat([Buffer.from('204e0000', 'hex'), Buffer.alloc(20_000)]);
  test.each([
    ['gzip', 1, () => Buffer.concat(Array(130).fill(gzipSync(Buffer.alloc(2 ** 20))))],
    ['snappy', 2, () => Buffer.from('ffffffff0f00', 'hex')],
    [
      'lz4',
      3,
      () => Buffer.concat([Buffer.from('04224d18607073', 'hex'), ...Array(40).fill(lz4BlockOf20KB), Buffer.alloc(4)]),
    ],
    [
      'a second zstd frame',
      4,
      () => Buffer.concat([zstd(Buffer.of(1)), Buffer.from('28b52ffda000000040010000', 'hex')]),
    ],
    [
      'zstd',
      4,
      () =>
        Buffer.concat([Buffer.from('28b52ffd0038', 'hex'), ...Array(1100).fill(rleBlockOf128KiB), Buffer.of(1, 0, 0)]),
    ],
  ])('that would inflate past the limit are refused, with %s', (_, codec, body) => {
    expect(() => decode(resealed(encode([plain(0)]), body(), codec))).toThrow(/exceed 128 MiB|larger than 134217728/);
  });

  test('stamped by the broker give that time to every record', () => {
    const batch = encode([plain(0), { ...plain(1), timestamp: 9 }]);
    expect(decode(resealed(batch, batch.subarray(HEADER_BYTES), 0x08)).map(({ timestamp }) => timestamp)).toEqual([
      9, 9,
    ]);
  });

  test('emptied by compaction still move the position on', () => {
    const header = encode([plain(10), plain(14)]);
    header.writeInt32BE(0, 57);
    const emptied = resealed(header, Buffer.alloc(0), 4);
    const batch = new BatchCursor(emptied);
    expect([batch.next(), batch.nextOffset, decode(emptied)]).toEqual([true, 15, []]);
  });

  test('in an old format are stepped over', () => {
    const message = Buffer.from('0000000000000007' + '0000000e' + '00000000' + '0000ffffffffffffffff', 'hex');
    message.writeUInt32BE(crc32(message.subarray(16)), 12);
    const data = Buffer.concat([message, encode([plain(8)])]);
    const batch = new BatchCursor(data);
    expect([batch.next(), batch.isLegacy, batch.nextOffset, batch.producerId]).toEqual([true, true, 8, -1]);
    expect(decode(data)).toEqual([plain(8)]);
  });

  test('after a corrupt one can still be reached', () => {
    const bad = encode([plain(0)]);
    bad[HEADER_BYTES + 2] ^= 1;
    const batch = new BatchCursor(Buffer.concat([bad, encode([plain(1)])]));
    expect(() => batch.next()).toThrow(/offset 0 .* checksum/);
    expect([batch.skipCorrupt(), batch.next(), batch.baseOffset]).toEqual([true, true, 1]);
  });

  test('stream from a file, across chunks and when larger than a chunk', async () => {
    const sizes = [1_500_000, 1_500_000, 9_000_000, 10];
    const file = join(scratchFolder(), 'batches.log');
    writeFileSync(file, Buffer.concat(sizes.map((size, offset) => encode([plain(offset, 'x'.repeat(size))]))));
    const cursor = new RecordCursor();
    const seen: number[] = [];
    for await (const batches of readBatchFile(file)) {
      while (batches.next()) for (cursor.open(batches); cursor.next(); ) seen.push(cursor.valueLength);
    }
    expect(seen).toEqual(sizes);
  });
});
