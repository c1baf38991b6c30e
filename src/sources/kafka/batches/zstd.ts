import { Decompress } from 'fzstd';

/** Node has its own zstd only from 22.15. The format: https://www.rfc-editor.org/rfc/rfc8878#section-3.1.1 */

const MAGIC = 0xfd2fb528;
const WINDOW_AT = 5;
const LARGEST_BLOCK_BYTES = 128 * 1024;
const RLE_BLOCK = 1;
const COMPRESSED_BLOCK = 2;

interface Frame {
  bytes: number;
  /** What the frame can inflate to at most. */
  largestSize: number;
  /** Stated by a frame that has no window size, and allocated in its place. */
  singleSegmentSize: number | undefined;
}

/** `checkSize` throws for a size that must not be allocated. */
export function decompressZstd(data: Buffer, checkSize: (bytes: number) => void): Buffer {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const collect = (chunk: Uint8Array): void => {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  };
  for (let rest = data; rest.length > 0; ) {
    const { bytes, largestSize, singleSegmentSize } = measureFrame(rest);
    const frame = Buffer.from(rest.subarray(0, bytes));
    checkSize(singleSegmentSize ?? shrinkWindow(frame, largestSize));
    new Decompress(collect).push(frame, true);
    rest = rest.subarray(bytes);
  }
  return Buffer.concat(chunks, size);
}

/**
 * Java asks for a window of 2 MiB even for one record, and the decoder allocates and moves all of it for each block.
 * No frame needs a window larger than its content. Gives the window's size.
 */
function shrinkWindow(frame: Buffer, largestSize: number): number {
  const enough = Math.max(0, Math.ceil(Math.log2(largestSize)) - 10) << 3;
  const descriptor = Math.min(frame.readUInt8(WINDOW_AT), enough);
  frame.writeUInt8(descriptor, WINDOW_AT);
  return 2 ** (10 + (descriptor >> 3));
}

function measureFrame(data: Buffer): Frame {
  if (data.readUInt32LE(0) !== MAGIC) throw new Error('it is no zstd frame');
  const flags = data.readUInt8(4);
  const isSingleSegment = (flags & 0x20) !== 0;
  const sizeAt = WINDOW_AT + (isSingleSegment ? 0 : 1) + Math.floor(2 ** (flags & 0x03) / 2);
  const sizeBytes = flags >> 6 > 0 || isSingleSegment ? 2 ** (flags >> 6) : 0;
  let at = sizeAt + sizeBytes;
  let largestSize = 0;
  for (let isLast = false; !isLast; ) {
    const header = data.readUIntLE(at, 3);
    const type = (header >> 1) & 0x03;
    isLast = (header & 1) === 1;
    largestSize += type === COMPRESSED_BLOCK ? LARGEST_BLOCK_BYTES : header >> 3;
    at += 3 + (type === RLE_BLOCK ? 1 : header >> 3);
  }
  const checksumBytes = flags & 0x04 ? 4 : 0;
  return {
    bytes: at + checksumBytes,
    largestSize,
    singleSegmentSize: isSingleSegment ? readSize(data, sizeAt, sizeBytes) : undefined,
  };
}

function readSize(data: Buffer, at: number, bytes: number): number {
  return bytes === 8 ? Number(data.readBigUInt64LE(at)) : data.readUIntLE(at, bytes);
}
