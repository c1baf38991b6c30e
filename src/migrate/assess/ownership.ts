import { addTo } from '../../model/collections.ts';
import { type Connector, principalOf } from '../../model/connector.ts';
import { connectorTopics } from '../../model/connector-topics.ts';
import { TopicIndex } from '../../model/topic-index.ts';
import { addTopics, findWriters, type Writers } from '../../model/writers.ts';
import type { AssessmentSnapshot } from './snapshot.ts';

/** A principal owns what it may write, and what its connectors name. */
export interface Ownership extends Writers {
  /** By principal: its connectors that name no existing topic. */
  idleConnectorsOf: Map<string, string[]>;
  /** Connectors that sign in with an API key, whose config does not say whose it is. */
  anonymousConnectors: string[];
}

export function findOwnership(
  topicNames: string[],
  { acls, bindings, connectors }: Pick<AssessmentSnapshot, 'acls' | 'bindings' | 'connectors'>,
): Ownership {
  const index = new TopicIndex(topicNames);
  const writers = findWriters(index, acls, bindings);
  return { ...writers, ...connectorOwnership(connectors, index, writers.topicsOf) };
}

function connectorOwnership(
  connectors: Connector[],
  index: TopicIndex,
  topicsOf: Writers['topicsOf'],
): Pick<Ownership, 'idleConnectorsOf' | 'anonymousConnectors'> {
  const idleConnectorsOf = new Map<string, string[]>();
  const anonymousConnectors: string[] = [];
  for (const connector of connectors) {
    const principal = principalOf(connector);
    if (principal === undefined) {
      anonymousConnectors.push(connector.name);
      continue;
    }
    const topics = connectorTopics(connector, index);
    if (topics.size === 0) addTo(idleConnectorsOf, principal, connector.name);
    addTopics(topicsOf, principal, topics.keys());
  }
  return { idleConnectorsOf, anonymousConnectors };
}
