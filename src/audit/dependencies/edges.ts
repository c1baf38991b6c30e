import { addTo } from '../../model/collections.ts';
import type { Dependant } from '../../model/graph.ts';

export type Edge = [topic: string, dependant: Dependant];

export function byTopic(edges: Iterable<Edge>): Map<string, Dependant[]> {
  const dependants = new Map<string, Dependant[]>();
  for (const [topic, dependant] of edges) addTo(dependants, topic, dependant);
  return dependants;
}

export function holder(kind: Dependant['kind'], name: string, detail: string): Dependant {
  return { kind, name, role: 'holder', detail };
}

/** A holder that does nothing itself is one thing to retire with its topic. */
export function possiblyIdle(dependant: Dependant, isIdle: boolean): Dependant {
  if (!isIdle) return dependant;
  const detail = `${dependant.detail} It is idle too: retire the two together, the ${dependant.kind} first.`;
  return { ...dependant, detail, idle: true };
}
