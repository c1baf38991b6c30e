import type { Gap } from './evidence.ts';

/** Something that depends on a topic. */
export interface Dependant {
  kind: string;
  name: string;
  /** A holder is alive and keeps the topic. A companion is listed with the topic and retires with it. */
  role: 'holder' | 'companion';
  /** A sentence that names the dependant and says how it is tied to the topic. */
  detail: string;
}

/** What depends on the topics of one cluster. */
export interface DependencyGraph {
  byTopic: Map<string, Dependant[]>;
  /** The optional sources that could not be read. Their subjects go into each finding's `unchecked`. */
  gaps: Gap[];
}
