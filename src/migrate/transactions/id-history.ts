import type { SightingSource } from '../../model/transaction-watch.ts';

export const OFFSETS_TOPIC = '__consumer_offsets';

/** Stays below 2^30, within which V8 keeps an integer unboxed. */
const COUNTERS_PER_WORD = 30;

/** Which ids of a family were seen, at a bit each. */
export class FamilyMembers {
  size = 0;
  readonly wordsBySubtask = new Map<number, Map<number, number>>();

  add(subtask: number, counter: number): void {
    let words = this.wordsBySubtask.get(subtask);
    if (!words) {
      words = new Map();
      this.wordsBySubtask.set(subtask, words);
    }
    const index = Math.floor(counter / COUNTERS_PER_WORD);
    const bit = 1 << (counter % COUNTERS_PER_WORD);
    const word = words.get(index) ?? 0;
    if (word & bit) return;
    words.set(index, word | bit);
    this.size++;
  }
}

/** All that is known of one transactional id, or of a family of them. */
export class IdHistory {
  /** For a family, its prefix. */
  readonly id: string;
  members: FamilyMembers | undefined = undefined;
  /** The family that took this id over. */
  foldedInto: IdHistory | undefined = undefined;
  readonly producerIds = new Set<number>();
  latestProducerId = -1;
  /** From the log, internal topics included. */
  readonly topics = new Set<string>();
  /** From outside the log. Most ids have none, and are spared the map. */
  sightings: Map<SightingSource, Set<string>> | undefined = undefined;
  records = 0;
  /** Records that listed a topic. */
  footprints = 0;
  prepares = 0;
  completions = 0;
  /** The first that was seen of it shows that it had lived before. */
  hasEarlierLife = false;
  lastActiveAt = -1;

  constructor(id: string) {
    this.id = id;
  }

  /** As a result names it. */
  get label(): string {
    return this.members ? `${this.id}-*-*` : this.id;
  }

  get idCount(): number {
    return this.members?.size ?? 1;
  }

  get commitsOffsets(): boolean {
    return this.topics.has(OFFSETS_TOPIC) || this.sightings?.get('describe-producers')?.has(OFFSETS_TOPIC) === true;
  }

  /** Compaction keeps an id's last record, and the record that ends a transaction lists no topics. */
  get hasLostHistory(): boolean {
    return this.hasEarlierLife || this.completions > this.prepares;
  }

  /** Flink uses an id for one transaction, and once more if it recovers from that checkpoint. */
  get isReused(): boolean {
    return this.completions > 2;
  }

  sight(source: SightingSource, topics: Iterable<string>): void {
    this.sightings ??= new Map();
    const known = this.sightings.get(source) ?? new Set();
    for (const topic of topics) known.add(topic);
    this.sightings.set(source, known);
  }

  /** Adds what is known of a member of this family. */
  absorb(member: IdHistory): void {
    this.hasEarlierLife ||= member.hasEarlierLife;
    for (const producerId of member.producerIds) this.producerIds.add(producerId);
    for (const topic of member.topics) this.topics.add(topic);
    for (const [source, topics] of member.sightings ?? []) this.sight(source, topics);
    if (member.latestProducerId >= 0) this.latestProducerId = member.latestProducerId;
    this.records += member.records;
    this.footprints += member.footprints;
    this.prepares += member.prepares;
    this.completions += member.completions;
    this.lastActiveAt = Math.max(this.lastActiveAt, member.lastActiveAt);
  }
}
