import { groupBy } from '../../model/collections.ts';
import type { Connector } from '../../model/connector.ts';
import { connectorTopics } from '../../model/connector-topics.ts';
import type { Dependant } from '../../model/graph.ts';
import { redactText } from '../../model/redaction.ts';
import type { TopicIndex } from '../../model/topic-index.ts';
import { type Edge, holder, possiblyIdle } from './edges.ts';

export interface ConnectorTies {
  connector: Connector;
  idle: boolean;
  /** What its worker has seen it use. */
  usedTopics: string[];
}

/** A paused or failed connector holds its topics too, since one call sets it going again. */
export function connectorEdges({ connector, idle, usedTopics }: ConnectorTies, topics: TopicIndex): Edge[] {
  if (connector.state === 'DELETED') return [];
  const state = connector.state === 'RUNNING' ? '' : ` (${connector.state.toLowerCase()})`;
  const dependant = (tie: string): Dependant =>
    possiblyIdle(holder('connector', connector.name, `Connector ${connector.name}${state} ${tie}.`), idle);
  const named = connectorTopics(connector, topics);
  const ofConfig = [...groupBy(named, ([, key]) => key)].flatMap(([key, pairs]) => {
    const shared = dependant(`names it in ${redactText(key)}`);
    return pairs.map(([topic]): Edge => [topic, shared]);
  });
  return ofConfig.concat(
    usedTopics.filter((topic) => !named.has(topic)).map((topic) => [topic, dependant('has used it')]),
  );
}
