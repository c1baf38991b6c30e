import { sumOf } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { LogPosition } from '../../model/transaction-watch.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { at, LATEST, listOffsets } from '../../sources/kafka/offsets.ts';
import type { TopicPartition } from '../../sources/kafka/partitions.ts';
import { hasCode } from '../../sources/kafka/refusals.ts';
import { describeTopics, NO_TOPIC_ID } from '../../sources/kafka/topics.ts';
import { formatCount } from '../../text/format.ts';
import type { LogKind, LogPlace } from './log-reader.ts';

export const NOTHING_READ = -1;

export interface FollowedPartition extends TopicPartition, LogPlace {
  /** Its end when that was last asked for. Having read this far is what "caught up" means. */
  target: number;
  /** Why its end is not known. */
  endFailure: SourceError | undefined;
  /** Why its last fetch failed. */
  fetchFailure: SourceError | undefined;
  isFetching: boolean;
  /** When its position last moved, in epoch milliseconds. */
  advancedAt: number;
}

function lagOf({ target, position }: FollowedPartition): number {
  return Math.max(0, target - Math.max(0, position));
}

export function isAtTarget(partition: FollowedPartition): boolean {
  return !partition.endFailure && lagOf(partition) === 0;
}

/** The partitions of one log, with how far each was read and how far it goes. */
export class FollowedLog {
  readonly topic: string;
  readonly kind: LogKind;
  partitions: FollowedPartition[] = [];
  maxLag = 0;
  /** Why the topic could not be described. One that does not exist yet is no failure. */
  failure: SourceError | undefined;
  private topicId: string | undefined;
  private readonly noteDamage: (sentence: string) => void;

  constructor(topic: string, kind: LogKind, saved: LogPosition | undefined, noteDamage: FollowedLog['noteDamage']) {
    this.noteDamage = noteDamage;
    this.topic = topic;
    this.kind = kind;
    this.topicId = saved?.topicId;
    for (const offset of saved?.offsets ?? []) this.addPartition(offset);
  }

  get lag(): number {
    return sumOf(this.partitions, lagOf);
  }

  get offsetsPassed(): number {
    return sumOf(this.partitions, ({ position }) => Math.max(0, position));
  }

  get isCaughtUp(): boolean {
    return !this.failure && this.partitions.every(isAtTarget);
  }

  get position(): LogPosition {
    return { topic: this.topic, topicId: this.topicId, offsets: this.partitions.map(({ position }) => position) };
  }

  /** Learns of new partitions, and sets each one's target to its end. */
  async markEnds(kafka: KafkaConnection): Promise<void> {
    const metadata = (await describeTopics(kafka, [this.topic])).get(this.topic);
    if (metadata === undefined || metadata instanceof SourceError) {
      const isStillToCome = hasCode(metadata, 'UNKNOWN_TOPIC_OR_PARTITION') && this.partitions.length === 0;
      this.failure = isStillToCome ? undefined : metadata;
      return;
    }
    this.failure = undefined;
    // Brokers from before 2.8 tell no id, so one can come or go during an upgrade.
    const ids = [this.topicId, metadata.topicId].filter((id) => id !== undefined && id !== NO_TOPIC_ID);
    const hasNewId = ids[0] !== ids.at(-1);
    if (hasNewId || metadata.partitions.length < this.partitions.length) {
      this.noteDamage(`${this.topic} was deleted and created again, so its last records may not have been read.`);
      this.partitions = [];
    }
    this.topicId = ids.at(-1);
    while (this.partitions.length < metadata.partitions.length) this.addPartition(NOTHING_READ);
    const { partitions } = this;
    const positions = partitions.map(({ position }) => position);
    const ends = await listOffsets(kafka, at(partitions, LATEST));
    for (const [index, partition] of partitions.entries()) {
      const end = ends[index];
      partition.endFailure = end instanceof SourceError ? end : undefined;
      if (end === undefined || end instanceof SourceError) continue;
      partition.target = end.offset;
      // An unclean election cut the log back, and other records now have offsets that were read already.
      if ((positions[index] ?? 0) > end.offset) partition.position = NOTHING_READ;
      if (end.offset === 0) partition.position = Math.max(0, partition.position);
    }
    this.maxLag = Math.max(this.maxLag, this.lag);
  }

  /** What keeps it from being caught up, as sentences. */
  shortfalls(): string[] {
    if (this.failure) return [this.failure.message];
    const stalled = this.partitions.filter((one) => one.endFailure ?? (lagOf(one) > 0 && one.fetchFailure));
    const [first] = stalled;
    const others = stalled.length > 1 ? ` and ${formatCount(stalled.length - 1)} more are` : ' is';
    return [
      first && `Partition ${first.label}${others} stalled. ${(first.endFailure ?? first.fetchFailure)?.message}`,
      this.lag > 0 && `A backlog of ${formatCount(this.lag)} record(s) in ${this.topic} was not read.`,
    ].filter((sentence) => typeof sentence === 'string');
  }

  private addPartition(position: number): void {
    const { topic, kind } = this;
    const partition = this.partitions.length;
    this.partitions.push({
      topic,
      partition,
      kind,
      label: `${topic}-${partition}`,
      position,
      target: 0,
      endFailure: undefined,
      fetchFailure: undefined,
      isFetching: false,
      advancedAt: Date.now(),
    });
  }
}
