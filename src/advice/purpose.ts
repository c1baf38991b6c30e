import type { DependantKind, DependencyGraph } from '../model/graph.ts';
import { isCompacted, isInternalTopic } from '../model/inventory.ts';
import type { TopicFinding } from '../model/topic-finding.ts';

const STATE_NAME = /[-._](changelog|repartition)$/i;
const RECORD_NAME =
  /(^|[-._])(audit(s|ing|log|trail)?|compliance|legal|archives?|backups?|event[-._]?store)($|[-._\d])/i;

/** Each of these may go back to the first record, or has chosen the retention itself. */
const NEEDS_HISTORY: ReadonlySet<DependantKind> = new Set([
  'keep',
  'statement',
  'mirror',
  'tableflow',
  'streams',
  'ksqldb',
  'connect',
  'registry',
  'parent',
]);

/** Gives, for a topic, why its records are meant to stay whether or not anything reads them today. */
export function reasonsToKeep({ parents, doubts = [] }: DependencyGraph): (topic: TopicFinding) => string[] {
  const deadLetters = new Set(doubts.flatMap(({ subject, topics }) => (subject === 'dead letters' ? topics : [])));
  return ({ name, policy, dependants }) => {
    const words = name.replace(/(?<=[a-z\d])(?=[A-Z])/g, '-');
    const isDeadLetter =
      deadLetters.has(name) ||
      parents?.has(name) ||
      dependants.some(({ kind, detail }) => kind === 'connector' && /deadletter|error\.topic|its id/.test(detail));
    return [
      isInternalTopic(name) && 'It is an internal topic.',
      policy && isCompacted(policy) && 'It is compacted, so an old record may be the only value of its key.',
      STATE_NAME.test(name) && "By its name it is a stream processor's state.",
      RECORD_NAME.test(words) && 'By its name it is kept as a record, and not to be read.',
      isDeadLetter && 'It takes failed records, which wait for a person.',
      ...dependants.map(({ kind, role, detail }) => role === 'holder' && NEEDS_HISTORY.has(kind) && detail),
    ].filter((reason) => typeof reason === 'string');
  };
}
