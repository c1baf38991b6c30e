import { addTo, unique } from '../../model/collections.ts';
import type { Connector } from '../../model/connector.ts';
import { connectorUse, mentionedTopics } from '../../model/connector-topics.ts';
import type { Doubt } from '../../model/graph.ts';
import { redactConfig, redactText } from '../../model/redaction.ts';
import type { TopicIndex } from '../../model/topic-index.ts';
import { someOf } from '../../text/format.ts';
import { type Edge, holder, possiblyIdle } from './edges.ts';

export interface ConnectorTies {
  connector: Connector;
  idle: boolean;
  /** What its worker has seen it use. */
  usedTopics: string[];
}

/** A thousand connectors that each match every topic would make ten million edges, and tell no more than ten. */
const WIDE_MATCH = 100;
const MOST_HOLDERS_OF_WIDE_MATCH = 10;

/** A paused or failed connector holds its topics too, since one call sets it going again. */
export function connectorHolds(all: ConnectorTies[], index: TopicIndex): { edges: Edge[]; doubts: Doubt[] } {
  const timesListed = new Map<string[], number>();
  const isListed = (topics: string[]): boolean => {
    if (topics.length < WIDE_MATCH) return true;
    timesListed.set(topics, (timesListed.get(topics) ?? 0) + 1);
    return (timesListed.get(topics) ?? 0) <= MOST_HOLDERS_OF_WIDE_MATCH;
  };
  const unsure = new Map<string[], string[]>();
  const edges: Edge[] = [];
  // The busy ones come first, so that a shortened list never shows idle holders alone.
  for (const { connector, idle, usedTopics } of all.toSorted((a, b) => Number(a.idle) - Number(b.idle))) {
    if (connector.state === 'DELETED') continue;
    const { sure, possible } = connectorUse(connector, index);
    const ties = new Map<string[], string>();
    for (const { key, topics } of [...sure, ...mentionedTopics(connector, index)]) {
      if (!ties.has(topics)) ties.set(topics, tieThrough(key, connector));
    }
    const state = connector.state === 'RUNNING' ? '' : ` (${connector.state.toLowerCase()})`;
    const held = new Set<string>();
    for (const [topics, tie] of ties.set(usedTopics, 'has used it')) {
      if (!isListed(topics)) continue;
      const detail = `Connector ${connector.name}${state} ${tie}.`;
      const dependant = possiblyIdle(holder('connector', connector.name, detail), idle);
      for (const topic of topics) if (held.size < held.add(topic).size) edges.push([topic, dependant]);
    }
    for (const topics of unique(possible.map((one) => one.topics))) addTo(unsure, topics, connector.name);
  }
  return { edges, doubts: [...unsure].map(([topics, names]) => doubtOf(names, topics)) };
}

/** To say that a password names the topic would give the password away. */
function tieThrough(key: string, { config }: Connector): string {
  const value = config.get(key);
  if (value === undefined) return key === 'its id' ? 'names it in its id' : `uses it, by ${redactText(key)}`;
  const hasSecret = redactConfig(new Map([[key, value]])).get(key) !== value;
  return `names it in ${hasSecret ? 'its config' : key}`;
}

function doubtOf(names: string[], topics: string[]): Doubt {
  const subject = `${names.length === 1 ? 'connector' : 'connectors'} ${someOf(names)}`;
  return { subject, topics, detail: `The topics of ${subject} cannot be worked out, and it may be one of them.` };
}
