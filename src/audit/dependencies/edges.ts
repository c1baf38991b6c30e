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

export function possiblyIdle(dependant: Dependant, isIdle: boolean): Dependant {
  return isIdle
    ? { ...dependant, detail: `${dependant.detail} The ${dependant.kind} is idle.`, idle: true }
    : dependant;
}
