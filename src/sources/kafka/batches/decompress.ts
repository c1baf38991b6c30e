import { gunzipSync } from 'node:zlib';
import { compressionsAlgorithms } from '@platformatic/kafka';
import { LARGEST_BATCH_BYTES } from './format.ts';
import { decompressZstd } from './zstd.ts';

const XERIAL_MAGIC = Buffer.from('82534e4150505900', 'hex');
const XERIAL_HEADER_BYTES = 16;

/** Inflates a batch's records. Whatever the bytes claim, no more than `LARGEST_BATCH_BYTES` come out. */
export function decompress(codec: number, data: Buffer): Buffer {
  switch (codec) {
    case 1:
      return gunzipSync(data, { maxOutputLength: LARGEST_BATCH_BYTES });
    case 2:
      checkSize(snappySize(data));
      return compressionsAlgorithms.snappy.decompressSync(data);
    case 3:
      checkSize(largestLz4Size(data));
      return compressionsAlgorithms.lz4.decompressSync(data);
    case 4:
      return decompressZstd(data, checkSize);
    default:
      throw new Error(`codec ${codec} is unknown`);
  }
}

function checkSize(bytes: number): void {
  if (bytes > LARGEST_BATCH_BYTES) throw new Error(`it would exceed ${LARGEST_BATCH_BYTES / 2 ** 20} MiB`);
}

/** Java frames its Snappy blocks in the xerial format; other clients send one bare block. */
function snappySize(data: Buffer): number {
  if (!data.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return snappyBlockSize(data, 0);
  let size = 0;
  for (let at = XERIAL_HEADER_BYTES; at < data.length; at += 4 + data.readUInt32BE(at)) {
    size += snappyBlockSize(data, at + 4);
  }
  return size;
}

function snappyBlockSize(data: Buffer, start: number): number {
  let size = 0;
  for (let index = 0; index < 5; index++) {
    const byte = data.readUInt8(start + index);
    size += (byte & 0x7f) * 0x80 ** index;
    if (byte < 0x80) break;
  }
  return size;
}

/** An LZ4 frame need not state its size, but a block fits the frame's block size, and grows 255 times at most. */
function largestLz4Size(data: Buffer): number {
  const flags = data.readUInt8(4);
  const largestBlock = 2 ** (8 + 2 * ((data.readUInt8(5) >> 4) & 0x07));
  const checksumBytes = flags & 0x10 ? 4 : 0;
  let size = 0;
  let at = 7 + (flags & 0x08 ? 8 : 0) + (flags & 0x01 ? 4 : 0);
  while (data.readUInt32LE(at) !== 0) {
    const blockBytes = data.readUInt32LE(at) & 0x7fff_ffff;
    size += Math.min(largestBlock, 255 * blockBytes);
    at += 4 + blockBytes + checksumBytes;
  }
  return size;
}
