import { parentPort, Worker, workerData } from 'node:worker_threads';
import { BatchCursor } from '../../sources/kafka/batches/batch-cursor.ts';
import { CorruptBatchError } from '../../sources/kafka/batches/format.ts';

export const ROLE = 'topicwise checksums';

/** The thread runs whichever file holds this module, so it needs no file of its own in a bundle. */
export function startChecksumThread(): Worker {
  return new Worker(new URL(import.meta.url), { workerData: ROLE, resourceLimits: { maxYoungGenerationSizeMb: 4 } });
}

/** Where the sound batches end. A corrupt one is left for the reader to find and report. */
export function soundBytesIn(bytes: Uint8Array): number {
  const batches = new BatchCursor(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  let end = 0;
  try {
    while (batches.next()) end = batches.end;
  } catch (error) {
    if (!(error instanceof CorruptBatchError)) throw error;
  }
  return end;
}

if (workerData === ROLE) {
  parentPort?.on('message', (parts: Uint8Array[]) => parentPort?.postMessage(parts.map(soundBytesIn)));
  parentPort?.postMessage('ready');
}
