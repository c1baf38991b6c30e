import { addTo } from '../../model/collections.ts';
import type { TopicTie, TransactionalApplication, TransactionGroups } from '../../model/transactions.ts';
import { applicationsOf } from './grouping.ts';

/** One application, and the two topics that it joins on the way. */
export interface ChainLink {
  application: string;
  from: TopicTie;
  to: TopicTie;
}

/** A shortest chain of applications between two topics, or undefined where none was seen. */
export function chainBetween(result: TransactionGroups, first: string, last: string): ChainLink[] | undefined {
  const tiesByTopic = new Map<string, { application: TransactionalApplication; tie: TopicTie }[]>();
  for (const application of applicationsOf(result)) {
    for (const tie of application.ties) addTo(tiesByTopic, tie.topic, { application, tie });
  }
  const reachedBy = new Map<string, ChainLink | undefined>([[first, undefined]]);
  const visited = new Set<TransactionalApplication>();
  // A map's iterator also visits what is added on the way, which makes this a breadth-first search.
  for (const topic of reachedBy.keys()) {
    for (const { application, tie: from } of tiesByTopic.get(topic) ?? []) {
      if (visited.has(application)) continue;
      visited.add(application);
      for (const to of application.ties) {
        if (!reachedBy.has(to.topic)) reachedBy.set(to.topic, { application: application.name, from, to });
      }
    }
  }
  if (!reachedBy.has(last)) return undefined;
  const chain: ChainLink[] = [];
  for (let link = reachedBy.get(last); link; link = reachedBy.get(link.from.topic)) chain.push(link);
  return chain.reverse();
}
