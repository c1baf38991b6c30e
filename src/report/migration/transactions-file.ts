import { z } from 'zod';
import { connectOffsetsNote, type Transactions, unresolvedApplication } from '../../migrate/waves/input.ts';
import { isTopicName } from '../../model/access.ts';
import { UsageError } from '../../model/errors.ts';
import { readLargeUserYaml } from './large-yaml.ts';

const MAX_FILE_BYTES = 64 * 2 ** 20;
const NEXT_STEP = 'Correct the file, or write it again with `topicwise migrate transactions`.';

/** Go writes an empty list as `null` or `[]`, and a person leaves it blank. */
const NO_LIST: unknown[] = [undefined, null, '', '~', 'null'];

function listOf<T>(item: z.ZodType<T>, expected: string): z.ZodType<T[]> {
  return z.preprocess(
    (value) => (NO_LIST.includes(value) ? [] : value),
    z.array(item, `expected a list of ${expected}`),
  );
}

const text = z.string('expected text');
const texts = listOf(text, 'text');
const topicName = text.refine(isTopicName, 'expected a topic name of letters, digits, dots, hyphens and underscores');
const topics = listOf(topicName, 'topic names');

const group = z.object(
  {
    name: text.optional(),
    warning: text.optional(),
    topics: topics.refine((names) => names.length > 0, 'expected at least one topic'),
    transactional_ids: texts,
    deleted_topics: topics,
    evidence: listOf(z.object({ application: text }), 'applications'),
  },
  'expected a group with a name and topics',
);

/** txn-discovery's keys and ours. Other keys are ignored, since either tool may add some. */
const migrationFile = z.object(
  {
    groups: listOf(group, 'groups'),
    individual_topics: topics,
    cluster_id: text.optional(),
    generated_at: text.default('').catch(''),
    complete: z.stringbool('expected true or false').default(true),
    incomplete: texts,
    unconfirmed_topics: topics,
    deleted_topics: topics,
    unresolved: listOf(z.object({ application: text, reason: text.default('') }), 'applications'),
    connect_offsets_topics: listOf(z.object({ topic: text, connectors: texts }), 'topics'),
  },
  'expected the keys of a migration.yaml',
);

export interface TransactionsFile {
  clusterId: string | undefined;
  transactions: Transactions;
}

export function readTransactionsFile(path: string): TransactionsFile {
  const { content, locate } = readLargeUserYaml(path, 'the transaction groups', MAX_FILE_BYTES);
  const { data: file, error } = migrationFile.safeParse(content);
  if (!file) {
    const { path: keys = [], message } = error.issues[0] ?? {};
    const key = keys.findLast((one) => typeof one === 'string');
    throw new UsageError(`${locate(keys)}: ${key === undefined ? '' : `in ${key}, `}${message}.`, NEXT_STEP);
  }
  // A misspelt key must not read as "no groups", which would let a wave split one.
  if (!Object.hasOwn(Object(content), 'groups')) {
    throw new UsageError(`${locate([])}: there is no key named groups.`, NEXT_STEP);
  }

  const transactions: Transactions = {
    groups: file.groups.map((entry, index) => ({
      name: entry.name || `group-${index + 1}`,
      topics: entry.topics,
      applications:
        entry.evidence.length > 0 ? entry.evidence.map(({ application }) => application) : entry.transactional_ids,
      warnings: entry.warning ? [entry.warning] : [],
    })),
    applications: [],
    individualTopics: file.individual_topics,
    unconfirmedTopics: file.unconfirmed_topics,
    deletedTopics: file.deleted_topics.concat(file.groups.flatMap((entry) => entry.deleted_topics)),
    foundAt: Date.parse(file.generated_at) || undefined,
    complete: file.complete && file.incomplete.length === 0,
    unresolved: [
      ...file.incomplete,
      ...file.unresolved.map(({ application, reason }) => unresolvedApplication(application, reason)),
      ...file.connect_offsets_topics.map(({ topic, connectors }) => connectOffsetsNote(topic, connectors)),
    ],
  };
  return { clusterId: file.cluster_id || undefined, transactions };
}
