/** Retry and dead-letter topics are silent while all is well, and only their names tell whose they are. */

import type { Doubt } from '../../model/graph.ts';
import { type Edge, holder } from './edges.ts';

const DEAD_LETTER = 'dl[tqx]|dead[._-]?(?:letters?|messages)(?:[._-]?(?:topic|queue))?|parking[._-]?lot|poison';
/** These are everyday words too, so they count only beside the name of a topic or a group. */
const FAILURE = 'retry|retries|errors?|failed|failures?|delay|skipped|invalid|rejected|quarantine';
const MARKER = new RegExp(`(?<=^|[._-])(?:(${DEAD_LETTER})|${FAILURE})(?:[._-]?\\d+(?:ms|[smhd])?)*(?=$|[._-])`, 'gi');
const CAMEL_CASE_MARKER = /(?<=[a-z\d])(?:(DL[TQ]|Dl[tq]|DeadLetter(?:Topic|Queue)?)|Retry|Errors?)\d*$/g;

/** Topics of a framework that are written only now and then, with the one that it writes all the time. */
const FAMILIES = new Map([
  ['karafka_errors', 'karafka_consumers_reports'],
  ['karafka_consumers_commands', 'karafka_consumers_reports'],
  ['kafka-flow.admin', 'kafka-flow.telemetry'],
]);

export interface DeadLetters {
  parents: Map<string, string[]>;
  edges: Edge[];
  doubts: Doubt[];
}

interface Names {
  topics: ReadonlySet<string>;
  groups: ReadonlySet<string>;
  liveGroups: ReadonlySet<string>;
}

export function deadLetters(names: Names): DeadLetters {
  const found: DeadLetters = { parents: new Map(), edges: [], doubts: [] };
  const ownerless: string[] = [];
  for (const topic of names.topics) {
    const markers = [...topic.matchAll(MARKER), ...topic.matchAll(CAMEL_CASE_MARKER)];
    const owners = new Set(
      [markers.flatMap((marker) => ownersAround(marker, names)), FAMILIES.get(topic) ?? []].flat(),
    );
    const parents = [...owners].filter((owner) => names.topics.has(owner));
    if (parents.length > 0) found.parents.set(topic, parents);
    for (const group of [...owners].filter((owner) => names.liveGroups.has(owner))) {
      const detail = `By its name it takes the failed records of group ${group}, which has members.`;
      found.edges.push([topic, holder('parent', group, detail)]);
    }
    // A scheduled job has no members between its runs.
    for (const group of [...owners].filter((owner) => names.groups.has(owner) && !names.liveGroups.has(owner))) {
      const detail = `By its name it takes the failed records of group ${group}, which may run again.`;
      if (parents.length === 0) found.doubts.push({ subject: 'dead letters', detail, topics: [topic] });
    }
    if (owners.size === 0 && markers.some(([, deadLetter]) => deadLetter)) ownerless.push(topic);
  }
  const detail = 'By its name it takes failed records, so silence is its normal state, and its owner was not found.';
  if (ownerless.length > 0) found.doubts.push({ subject: 'dead letters', detail, topics: ownerless });
  return found;
}

/** The topics and groups that stand beside a marker: `TOPIC.DLT`, `GROUP-TOPIC-retry-1`, `error.TOPIC.GROUP`. */
function ownersAround({ 0: marker, index, input }: RegExpExecArray, { topics, groups }: Names): string[] {
  const before = input.slice(0, index).replace(/[._-]+$/, '');
  const after = input.slice(index + marker.length).replace(/^[._-]+/, '');
  const exists = (name: string): boolean => topics.has(name) || groups.has(name);
  // A marker in the middle, as in `prod.dlq.orders`.
  const without = input.slice(0, index) + after;
  const whole = [before, after, before && after ? without : ''].filter(exists);
  if (whole.length > 0) return whole;
  const halves = [before, after].flatMap(halvesOf);
  const pairs = halves.filter(([a, b]) => (topics.has(a) && groups.has(b)) || (groups.has(a) && topics.has(b)));
  if (pairs.length > 0) return pairs.flat();
  // A group that is stopped for long is forgotten, and Spring can put an exception's name before its suffix.
  const starts = halves.map(([start]) => start).filter((start) => topics.has(start));
  return before === '' || /^dlt$/i.test(marker) ? starts.slice(-1) : [];
}

function halvesOf(name: string): [string, string][] {
  return Array.from(name.matchAll(/[._-]/g), ({ index }) => [name.slice(0, index), name.slice(index + 1)]);
}
