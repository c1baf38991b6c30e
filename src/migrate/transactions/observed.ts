import { OFFSETS_TOPIC } from './id-history.ts';
import { Ledger } from './ledger.ts';

/** A transactional producer, described directly and not through the bytes of a log. */
export interface ObservedProducer {
  transactionalId: string;
  /** The topics that it wrote. Empty for an id whose history was compacted away. */
  topics: string[];
  /** It commits offsets in its transactions. With no topics here, its inputs were not captured. */
  consumed?: { group: string; topics: string[] };
}

/** The ledger that reading both logs would have left. */
export function ledgerOf(producers: readonly ObservedProducer[], at: number): Ledger {
  const ledger = new Ledger();
  for (const [producerId, { transactionalId, topics, consumed }] of producers.entries()) {
    ledger.addListedId(transactionalId, producerId, topics.length === 0);
    const history = ledger.ids.historyOf(transactionalId);
    history.lastActiveAt = at;
    for (const topic of topics) history.topics.add(topic);
    if (consumed && topics.length > 0) history.topics.add(OFFSETS_TOPIC);
    for (const topic of consumed?.topics ?? []) {
      const commits = ledger.commitsOf(consumed?.group ?? '');
      commits.topics.add(topic);
      commits.producerIds.add(producerId);
    }
  }
  return ledger;
}
