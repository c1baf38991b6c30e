import { addTo } from '../../model/collections.ts';
import type { Topic } from '../../model/inventory.ts';
import { type SchemaVersion, topicOfSubject } from '../../model/schema.ts';
import { endsOf } from '../../model/topic-index.ts';
import { bareGuid, type RecordIds } from './record-ids.ts';

/** Records keep their ids wherever they are copied to. These rules say where that is likeliest. */

const TAKES_FAILURES = /dlq|dlt|dead|retr(y|ies)|error|fail|poison|parking|quarantine/i;
const SEPARATOR = /[._-]/g;

/** By topic, the versions of the subjects that are named after it. */
export function versionsByTopic(versions: SchemaVersion[]): Map<string, SchemaVersion[]> {
  const byTopic = new Map<string, SchemaVersion[]>();
  for (const version of versions) {
    const named = topicOfSubject(version.subject);
    if (named) addTo(byTopic, named.topic, version);
  }
  return byTopic;
}

/** It can hold the records of any other topic. */
export function takesFailures(topic: string): boolean {
  return TAKES_FAILURES.test(topic);
}

/** The topics that one with no subject of its own is named after, as `east.orders.copy` is after `orders`. */
export function namesakesOf(topic: string, withSubject: { has(topic: string): boolean }): string[] {
  if (withSubject.has(topic)) return [];
  return endsOf(topic, SEPARATOR)
    .flatMap((end) => [end, ...Array.from(end.matchAll(SEPARATOR), ({ index }) => end.slice(0, index))])
    .filter((part) => withSubject.has(part));
}

/** The id, and the guid where there is one. */
export function namesOf({ id, guid }: SchemaVersion): (number | string)[] {
  return guid === undefined ? [id] : [id, bareGuid(guid)];
}

/** What a topic's records name that none of its own live versions explains. One schema under two subjects has one id. */
export function straysIn({ ids, guids }: RecordIds, own: SchemaVersion[] = []): (number | string)[] {
  const explained = new Set(own.filter(({ softDeleted }) => !softDeleted).flatMap(namesOf));
  return [...ids, ...guids].filter((name) => !explained.has(name));
}

export interface ReadingOrder {
  /** The topics of the versions in doubt, then those named after them or meant for failures. */
  likely: string[];
  /** Those with no subject come first. */
  others: string[];
  /** Whether a topic's records name a schema that is not its own, so that it is likely too. */
  holdsStrays(topic: string, read: RecordIds): boolean;
}

export function readingOrder(
  listed: Topic[],
  inDoubt: ReadonlySet<string>,
  byTopic: Map<string, SchemaVersion[]>,
): ReadingOrder {
  const [own, related, bare, rest]: [string[], string[], string[], string[]] = [[], [], [], []];
  for (const { name, internal } of listed) {
    if (internal) continue;
    if (inDoubt.has(name)) own.push(name);
    else if (takesFailures(name) || namesakesOf(name, byTopic).some((one) => inDoubt.has(one))) related.push(name);
    else (byTopic.has(name) ? rest : bare).push(name);
  }
  return {
    likely: [...own, ...related],
    others: [...bare, ...rest],
    holdsStrays: (topic, read) => straysIn(read, byTopic.get(topic)).length > 0,
  };
}
