import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { sumOf } from '../../model/collections.ts';
import type { FetchedPart } from './log-reader.ts';

/** A smaller backlog is read before a thread has started. */
const BACKLOG_FOR_A_THREAD = 200_000;
const LEAST_BYTES_TO_HAND_OVER = 2 ** 18;
/** Past this many, the main thread would wait for the other, so it checks a reply itself. */
const REPLIES_HANDED_OVER = 8;

/** While there is a backlog, a second thread verifies checksums, which cost as much as the decoding. */
export class ChecksumHelper {
  private state: 'unneeded' | 'starting' | 'ready' | 'ended' = 'unneeded';
  private thread: Worker | undefined;
  private readonly waiting: ((checkedBytes: number[]) => void)[] = [];

  /** How many bytes of each part were found sound. Empty when the reader has to check them itself. */
  async check(parts: FetchedPart[]): Promise<number[]> {
    if (this.state === 'unneeded' && isBacklog(parts)) await this.start();
    const isLarge = sumOf(parts, ({ batches }) => batches.length) >= LEAST_BYTES_TO_HAND_OVER;
    if (this.state !== 'ready' || !isLarge || this.waiting.length >= REPLIES_HANDED_OVER) return [];
    this.thread?.postMessage(parts.map(({ batches }) => batches));
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  stop(): void {
    this.state = 'ended';
    this.thread?.terminate();
    for (const resolve of this.waiting.splice(0)) resolve([]);
  }

  private async start(): Promise<void> {
    this.state = 'starting';
    const { startChecksumThread } = await import('./checksum-thread.ts');
    if (this.state !== 'starting') return;
    this.thread = startChecksumThread()
      .on('error', () => this.stop())
      .on('message', (message: number[] | 'ready') => {
        if (message !== 'ready') this.waiting.shift()?.(message);
        else if (this.state === 'starting') this.state = 'ready';
      });
  }
}

function isBacklog(parts: FetchedPart[]): boolean {
  const behind = sumOf(parts, ({ highWatermark, position }) => highWatermark - position);
  return behind >= BACKLOG_FOR_A_THREAD && availableParallelism() > 1;
}
