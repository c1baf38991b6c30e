import { addTo, sumOf } from '../../model/collections.ts';
import { valueIfMeasured } from '../../model/evidence.ts';
import type { Topic, TopicPolicy } from '../../model/inventory.ts';
import { endsOf } from '../../model/topic-index.ts';
import type { ClusterFacts } from './snapshot.ts';

/** What became of a subject's topic on one cluster. */
export type TopicFate =
  | { state: 'present'; policy: TopicPolicy | undefined }
  | { state: 'absent' }
  /** It is not in the cluster's list, but our key may just not see it. */
  | { state: 'unlisted' }
  /** The cluster gave no list. */
  | { state: 'unseen' };

export interface ClusterView extends ClusterFacts {
  fateOf(topic: string): TopicFate;
  /** By topic, the topics here that may be its mirrors, whose records carry the same ids. */
  copies: ReadonlyMap<string, string[]>;
}

/** `withSubject` holds the topics that some subject is named after. */
export function viewOf(cluster: ClusterFacts, withSubject: ReadonlySet<string>): ClusterView {
  const listing = valueIfMeasured(cluster.listing);
  if (!listing) return { ...cluster, fateOf: () => ({ state: 'unseen' }), copies: new Map() };
  const listed = new Set(listing.topics.map(({ name }) => name));
  const hidesNone = listsEveryPartition(listing.topics, listing.partitionTotal);
  const fateOf = (topic: string): TopicFate => {
    if (listed.has(topic)) return { state: 'present', policy: valueIfMeasured(listing.policies)?.get(topic) };
    return { state: (listing.exists.get(topic) ?? !hidesNone) ? 'unlisted' : 'absent' };
  };
  return { ...cluster, fateOf, copies: possibleCopies(listed, withSubject) };
}

/** Whether the count includes the broker's own topics is not documented. */
export function listsEveryPartition(listed: Topic[], total: number | undefined): boolean {
  return [listed, listed.filter(({ internal }) => !internal)].some(
    (topics) => sumOf(topics, ({ partitionCount }) => partitionCount) === total,
  );
}

/** Links and MirrorMaker put a prefix before a mirror's name, and give it no subject of its own: `east.orders`. */
function possibleCopies(listed: Set<string>, withSubject: ReadonlySet<string>): Map<string, string[]> {
  const copies = new Map<string, string[]>();
  for (const name of listed) {
    if (withSubject.has(name)) continue;
    for (const original of endsOf(name, /[._-]/g)) if (withSubject.has(original)) addTo(copies, original, name);
  }
  return copies;
}
