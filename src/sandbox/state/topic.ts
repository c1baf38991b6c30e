import { type Clock, DAY, MINUTE } from './clock.ts';
import { amountIn, amountSince, burst, combined, type Flow, KiB, type Level, meanIn } from './traffic.ts';
import type { Age, World } from './world.ts';

export interface TopicSpec extends Age {
  partitions?: number;
  /** The settings that differ from the cluster's defaults. */
  configs?: Record<string, string>;
  bytesIn?: Flow;
  bytesOut?: Flow;
  retainedBytes?: Level;
  recordBytes?: number;
  /** Each partition's end offset when the clock started. It moves with `bytesIn`. */
  endOffset?: number;
  internal?: boolean;
  /** The service accounts whose request and response bytes this topic's traffic counts towards. */
  producer?: string;
  consumers?: string[];
  deletedAt?: number;
}

/** Long enough ago for the Metrics API to show it. */
const SETTLED = 10 * MINUTE;

export class Topic {
  partitions: number;
  configs: Map<string, string>;
  bytesIn: Flow;
  bytesOut: Flow;
  retainedBytes: Level;
  recordBytes: number;
  internal: boolean;
  producer: string | undefined;
  consumers: string[];
  createdAt: number;
  deletedAt: number | undefined;
  /** Set on a mirror topic, whose `bytesIn` arrive over this link and so are not `received_bytes`. */
  mirroredBy: string | undefined;
  #firstEndOffset: number;
  readonly #clock: Clock;

  constructor(
    world: World,
    readonly name: string,
    spec: TopicSpec,
  ) {
    this.#clock = world.clock;
    this.partitions = spec.partitions ?? 6;
    this.configs = new Map(Object.entries(spec.configs ?? {}));
    this.bytesIn = spec.bytesIn ?? 0;
    this.bytesOut = spec.bytesOut ?? 0;
    this.retainedBytes = spec.retainedBytes ?? 0;
    this.recordBytes = spec.recordBytes ?? KiB;
    this.internal = spec.internal ?? false;
    this.producer = spec.producer;
    this.consumers = spec.consumers ?? [];
    this.createdAt = world.birthOf(spec);
    this.deletedAt = spec.deletedAt;
    this.#firstEndOffset = spec.endOffset ?? this.#plausibleEndOffset();
  }

  endOffsetAt(time: number): number {
    return Math.max(0, this.#firstEndOffset + this.#offsetsFor(amountSince(this.bytesIn, this.#clock.startedAt, time)));
  }

  /** A producer writes once, by default just long enough ago to show in the metrics. */
  write(bytes: number, at: number = this.#clock.now() - SETTLED): void {
    this.bytesIn = combined(this.bytesIn, burst(bytes, at));
    if (at < this.#clock.startedAt) this.#firstEndOffset += this.#offsetsFor(bytes);
  }

  read(bytes: number, at: number = this.#clock.now() - SETTLED): void {
    this.bytesOut = combined(this.bytesOut, burst(bytes, at));
  }

  #offsetsFor(bytes: number): number {
    return Math.ceil(bytes / this.recordBytes / this.partitions);
  }

  #plausibleEndOffset(): number {
    const { startedAt } = this.#clock;
    const yearsWrites = 365 * amountIn(this.bytesIn, startedAt - DAY, startedAt);
    return 1_000_000 + this.#offsetsFor(yearsWrites + meanIn(this.retainedBytes, startedAt - MINUTE, startedAt));
  }
}
