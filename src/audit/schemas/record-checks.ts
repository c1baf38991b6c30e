import { addTo, unique } from '../../model/collections.ts';
import { type Evidence, valueIfMeasured } from '../../model/evidence.ts';
import type { Check } from '../../model/finding.ts';
import type { SchemaVersion } from '../../model/schema.ts';
import { plural, someOf } from '../../text/format.ts';
import { outcomeOfGap } from '../cycle/gaps.ts';
import { namesakesOf, namesOf, straysIn, takesFailures } from './carriers.ts';
import type { ClusterView } from './cluster-view.ts';
import { bareGuid, type RecordIds } from './record-ids.ts';
import type { ClusterUses, CodedCheck, VersionFacts } from './snapshot.ts';

/** The name of the check on the topics where a version's id is likely to be. A permanent delete needs it settled. */
export const LIKELY_RECORDS = 'records';
const OTHER_RECORDS = 'records of other topics';

/** What the records of one cluster say about each version. */
export class ClusterRecords {
  readonly #cluster: ClusterView;
  readonly #records: ClusterUses['records'];
  readonly #inFull: boolean;
  readonly #mayMissTopics: boolean;
  /** By id or guid, the topics whose records name it although their own subjects do not have it. */
  readonly #strays = new Map<number | string, string[]>();
  /** The topics that were not read to their end: all, those that can hold any topic's records, and those named after one. */
  readonly #open = new Set<string>();
  readonly #openToAny: string[] = [];
  readonly #openNamesakes = new Map<string, string[]>();
  readonly #namingGuids: string[] = [];

  constructor(
    cluster: ClusterView,
    { records, seesAllTopics }: ClusterUses,
    byTopic: Map<string, SchemaVersion[]>,
    inFull: boolean,
  ) {
    this.#cluster = cluster;
    this.#records = records;
    this.#inFull = inFull;
    this.#mayMissTopics = records.measured && !seesAllTopics;
    for (const { name, internal } of valueIfMeasured(cluster.listing)?.topics ?? []) {
      if (!internal) this.#index(name, byTopic);
    }
  }

  #index(topic: string, byTopic: Map<string, SchemaVersion[]>): void {
    const read = valueIfMeasured(this.#scanOf(topic));
    const strays = read ? straysIn(read, byTopic.get(topic)) : [];
    for (const name of strays) addTo(this.#strays, name, topic);
    if (read?.guids.size) this.#namingGuids.push(topic);
    if (read?.reachedEnd) return;
    this.#open.add(topic);
    if (strays.length > 0 || takesFailures(topic)) this.#openToAny.push(topic);
    else for (const namesake of namesakesOf(topic, byTopic)) addTo(this.#openNamesakes, namesake, topic);
  }

  #scanOf(topic: string): Evidence<RecordIds> | undefined {
    return this.#records.measured ? this.#records.value.get(topic) : undefined;
  }

  #inOwnTopic({ topic, version }: VersionFacts): boolean {
    const read = valueIfMeasured(this.#scanOf(topic));
    return read !== undefined && (read.ids.has(version.id) || read.guids.has(bareGuid(version.guid ?? '')));
  }

  /** Its own topic was read to its end, and no record there can be one of this version's. */
  rulesOut(facts: VersionFacts): boolean {
    const read = valueIfMeasured(this.#scanOf(facts.topic));
    if (!read?.reachedEnd || this.#inOwnTopic(facts)) return false;
    return facts.version.guid !== undefined || read.guids.size === 0;
  }

  checksOf(facts: VersionFacts): CodedCheck[] {
    const { topic, version } = facts;
    const { id, deletedTopics } = this.#cluster;
    const isInOwn = this.#inOwnTopic(facts);
    // The records of a topic that is confirmed for deletion go with it, and a soft delete leaves them readable.
    const goesWithTopic = isInOwn && deletedTopics.has(topic) && !this.#inFull;
    const strays = namesOf(version).flatMap((name) => this.#strays.get(name) ?? []);
    const carrying = unique([...(isInOwn ? [topic] : []), ...strays]).filter((one) => one !== topic || !goesWithTopic);
    if (carrying.length > 0) {
      return [
        {
          name: LIKELY_RECORDS,
          outcome: 'use',
          code: 'found_in_records',
          detail: `Records of ${someOf(carrying)} on ${id} carry its id.`,
        },
      ];
    }
    const checks = [
      ...(goesWithTopic
        ? [likelyCheck('unproven', `Records of ${topic} on ${id} carry its id until that topic is deleted.`)]
        : []),
      ...this.#shortfalls(facts),
    ];
    const settled = likelyCheck('clear', `No record on ${id} carries its id.`);
    return (checks.length > 0 ? checks : [settled]).map((check) => ({
      ...check,
      code: check.outcome === 'missing' ? 'source_failed' : 'not_in_records',
    }));
  }

  #shortfalls({ topic, version }: VersionFacts): Check[] {
    const { id, listing } = this.#cluster;
    if (!listing.measured) return [likelyCheck('unchecked', `The records on ${id} were not read.`)];
    const ofItsOwn = [...(this.#open.has(topic) ? [topic] : []), ...(this.#openNamesakes.get(topic) ?? [])];
    const likely =
      ofItsOwn.length === 0 ? this.#openToAny : [...ofItsOwn, ...this.#openToAny.filter((one) => one !== topic)];
    const otherCount = this.#open.size - likely.length;
    const blind = version.guid === undefined ? this.#namingGuids : [];
    const checks = [
      likely.length > 0 &&
        likelyCheck(this.#outcomeFor(likely), `Its id may be in ${someOf(likely)} on ${id}, ${this.#whyOpen()}`),
      blind.length > 0 &&
        likelyCheck(
          'unproven',
          `Records of ${someOf(blind)} on ${id} name schemas by guid, and the registry gives none for it.`,
        ),
      otherCount > 0 && {
        name: OTHER_RECORDS,
        outcome: 'unchecked' as const,
        detail: `Copies of its records could be in ${plural(otherCount, likely.length > 0 ? 'other topic' : 'topic')} on ${id}, ${this.#whyOpen()}`,
      },
      this.#mayMissTopics && {
        name: OTHER_RECORDS,
        outcome: 'unchecked' as const,
        detail: `The key may not see every topic on ${id}, and a hidden one could hold copies of its records.`,
      },
    ];
    return checks.filter((check) => check !== false);
  }

  #outcomeFor(topics: string[]): Check['outcome'] {
    const hasFailed = (scan: Evidence<unknown> | undefined): boolean =>
      scan?.measured === false && outcomeOfGap(scan) === 'missing';
    return this.#records.measured && topics.some((topic) => hasFailed(this.#scanOf(topic))) ? 'missing' : 'unchecked';
  }

  #whyOpen(): string {
    if (!this.#records.measured) return 'whose records cannot be read without the Kafka protocol.';
    return this.#inFull
      ? 'which could not be read in full. That takes Read on the topics, and a high enough --verify-max-bytes.'
      : 'which only --verify-records reads in full.';
  }
}

function likelyCheck(outcome: Check['outcome'], detail: string): Check {
  return { name: LIKELY_RECORDS, outcome, detail };
}
