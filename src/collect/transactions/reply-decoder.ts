import { availableParallelism } from 'node:os';
import type { Worker } from 'node:worker_threads';
import { continueLedger } from '../../migrate/transactions/saved-ledger.ts';
import { sumOf } from '../../model/collections.ts';
import type { Digest } from './decoder-thread.ts';
import type { FetchedPart, LogReader } from './log-reader.ts';

/** A smaller backlog is read before a thread has started. */
const BACKLOG_FOR_A_THREAD = 200_000;
const LEAST_BYTES_TO_HAND_OVER = 2 ** 18;
/** One being read and one waiting, so that the thread is not idle while the main one reads a reply itself. */
const REPLIES_HANDED_OVER = 2;

/** Reads Fetch replies into the ledger. While there is a backlog, a second thread takes a share of them. */
export class ReplyDecoder {
  private readonly reader: LogReader;
  private state: 'alone' | 'starting' | 'sharing' | 'alone for good' | 'stopped' = 'alone';
  private thread: Worker | undefined;
  private readonly waiting: ((digest: Digest | undefined) => void)[] = [];

  constructor(reader: LogReader) {
    this.reader = reader;
  }

  /**
   * Calls `advance` with each part's next offset in the same turn in which the ledger changes, so that the two are
   * never saved apart. If it is not called, nothing was read, and the parts have to be fetched again.
   */
  async decode(parts: FetchedPart[], advance: (positions: number[]) => void): Promise<void> {
    if (this.state === 'alone' && isBacklog(parts)) await this.startThread();
    if (this.state === 'stopped') return;
    const isLarge = sumOf(parts, ({ batches }) => batches.length) >= LEAST_BYTES_TO_HAND_OVER;
    if (this.state !== 'sharing' || !isLarge || this.waiting.length >= REPLIES_HANDED_OVER) {
      return advance(parts.map((part) => this.reader.readFetched(part)));
    }
    const digest = await this.handOver(parts);
    if (!digest || this.state !== 'sharing') return this.endThread('alone for good');
    continueLedger(this.reader.ledger, digest.ledger);
    for (const sentence of digest.damage) this.reader.noteDamage(sentence);
    advance(digest.positions);
  }

  stop(): void {
    this.endThread('stopped');
  }

  private async startThread(): Promise<void> {
    this.state = 'starting';
    const { startDecoderThread } = await import('./decoder-thread.ts');
    if (this.state !== 'starting') return;
    this.thread = startDecoderThread()
      .on('error', () => this.endThread('alone for good'))
      .on('message', (message: Digest | undefined | 'ready') => {
        if (message !== 'ready') this.waiting.shift()?.(message);
        else if (this.state === 'starting') this.state = 'sharing';
      });
  }

  private handOver(parts: FetchedPart[]): Promise<Digest | undefined> {
    this.thread?.postMessage(parts);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private endThread(state: 'alone for good' | 'stopped'): void {
    if (this.state !== 'stopped') this.state = state;
    this.thread?.terminate();
    this.thread = undefined;
    for (const resolve of this.waiting.splice(0)) resolve(undefined);
  }
}

function isBacklog(parts: FetchedPart[]): boolean {
  const behind = sumOf(parts, ({ highWatermark, position }) => highWatermark - position);
  return behind >= BACKLOG_FOR_A_THREAD && availableParallelism() > 1;
}
