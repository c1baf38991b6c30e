import { open } from 'node:fs/promises';
import { BatchCursor } from './batch-cursor.ts';

const CHUNK_BYTES = 2 * 2 ** 20;

/**
 * Streams a file of record batches, such as a log segment or a backup, as one cursor for each chunk. Walk each cursor
 * to its end and keep none of its bytes, since the buffer is used again. A cut-off batch at the end is left out.
 */
export async function* readBatchFile(path: string): AsyncGenerator<BatchCursor> {
  const file = await open(path);
  try {
    let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    let carried = 0;
    for (;;) {
      const { bytesRead } = await file.read(buffer, carried, buffer.length - carried);
      if (bytesRead === 0) return;
      const batches = new BatchCursor(buffer.subarray(0, carried + bytesRead));
      yield batches;
      const rest = batches.bytes.subarray(batches.end);
      if (rest.length === buffer.length) buffer = Buffer.allocUnsafe(2 * buffer.length);
      carried = rest.copy(buffer);
    }
  } finally {
    await file.close();
  }
}
