import { sumOf } from '../../model/collections.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import type { Log } from '../../text/log.ts';
import { FetchLanes } from './fetch-lanes.ts';
import { type FollowedLog, isAtTarget } from './followed-log.ts';
import type { LogReader } from './log-reader.ts';

/** How often a wait looks at the clock and, while something is wrong, at the cluster's metadata. */
const CHECK_EVERY_MS = 1000;

/** Reads logs from their saved positions and stays at their ends, through leader changes and broker deaths. */
export class LogFollower {
  readonly logs: FollowedLog[];
  private readonly kafka: KafkaConnection;
  private readonly log: Log;
  private readonly lanes: FetchLanes;
  /** When the first fetches were sent. Asking for the end of a partition with no leader takes seconds before that. */
  private startedAt = Number.POSITIVE_INFINITY;
  private checkedAt = 0;
  private crash: { error: unknown } | undefined;
  private wake: (() => void) | undefined;

  constructor(kafka: KafkaConnection, reader: LogReader, logs: FollowedLog[], log: Log) {
    this.kafka = kafka;
    this.logs = logs;
    this.log = log;
    this.lanes = new FetchLanes(kafka, reader, {
      fetched: () => this.wake?.(),
      failed: (error) => {
        this.crash ??= { error };
        this.wake?.();
      },
    });
  }

  get isCaughtUp(): boolean {
    return this.logs.every(({ isCaughtUp }) => isCaughtUp);
  }

  /** Whatever is still behind has not moved for as long as a request may take, however busy the rest is. */
  get isStalled(): boolean {
    const since = Date.now() - this.kafka.timeoutMs;
    if (this.isCaughtUp || this.startedAt > since) return false;
    return this.logs.every(({ partitions }) => partitions.every((one) => isAtTarget(one) || one.advancedAt < since));
  }

  /** Makes the logs' present ends the target, and starts reading if it has not yet. */
  async markEnds(): Promise<void> {
    await Promise.all(this.logs.map((log) => log.markEnds(this.kafka)));
    await this.deal();
  }

  /** Lets the reading go on until `isDone`, the time or the signal says otherwise. */
  async readUntil(isDone: () => boolean, deadline: number, signal?: AbortSignal): Promise<void> {
    for (;;) {
      if (this.crash) throw this.crash.error;
      this.showProgress();
      if (isDone() || signal?.aborted || Date.now() >= deadline) return;
      await this.nextEvent(Math.min(CHECK_EVERY_MS, deadline - Date.now()), signal);
      if (Date.now() - this.checkedAt < CHECK_EVERY_MS || signal?.aborted) continue;
      const lacksEnds = this.logs.some(
        ({ failure, partitions }) => failure ?? partitions.some((one) => one.endFailure),
      );
      await (lacksEnds ? this.markEnds() : this.deal());
    }
  }

  stop(): void {
    this.lanes.stop();
  }

  private async deal(): Promise<void> {
    await this.lanes.deal(this.logs.flatMap(({ partitions }) => partitions));
    this.checkedAt = Date.now();
    this.startedAt = Math.min(this.startedAt, this.checkedAt);
  }

  private showProgress(): void {
    const backlog = sumOf(this.logs, ({ maxLag }) => maxLag);
    this.log.progress('Reading the logs', backlog - sumOf(this.logs, ({ lag }) => lag), backlog);
  }

  private nextEvent(waitMs: number, signal: AbortSignal | undefined): Promise<void> {
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener('abort', wake);
        resolve();
      };
      const timer = setTimeout(wake, waitMs);
      signal?.addEventListener('abort', wake);
      this.wake = wake;
    });
  }
}
