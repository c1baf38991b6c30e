import { stringify } from 'yaml';
import { doubtsAbout } from '../../migrate/transactions/grouping.ts';
import { compareText, groupBy } from '../../model/collections.ts';
import type { Gap } from '../../model/evidence.ts';
import { isoTime } from '../../model/time.ts';
import type { TransactionalApplication, TransactionGroup } from '../../model/transactions.ts';
import { type Discovery, goDuration, recoveredInputsOf } from './discovery.ts';

const HEADER = `# Topics that Kafka transactions tie together. Move each group in one cutover.
# Read every warning, then set each group's bootstrap_url.
`;

/** It quotes a topic called `no` or `010`, which readers of YAML 1.1 would take for something else. */
const STYLE = { compat: 'yaml-1.1', singleQuote: false, lineWidth: 0, aliasDuplicateObjects: false };

const CONNECT_WARNING =
  'Each of these connectors commits its position here in the same transaction as its data. Carry its offsets over when it moves.';

/** txn-discovery's keys, and ours after them. Empty ones of ours are left out. */
export function migrationYaml({ result, reading, gaps }: Discovery): string {
  const deleted = new Set(result.deletedTopics);
  const { unresolved, incomplete } = result;
  const warnings = [...doubtsAbout(result), ...gaps.filter(({ required }) => !required).map(warningOf)];
  const content = {
    generated_by: 'topicwise migrate transactions',
    generated_at: isoTime(result.generatedAt),
    observation_window: goDuration(reading.windowMs),
    groups: result.groups.map((group) => groupEntry(group, deleted)),
    individual_topic_count: result.individualTopics.length,
    individual_topics: result.individualTopics,
    cluster_id: result.clusterId || undefined,
    observed_since: isoTime(result.observedSince),
    complete: incomplete.length === 0,
    incomplete: ifAny(incomplete),
    warnings: ifAny(warnings),
    unconfirmed_topics: ifAny(result.unconfirmedTopics),
    unresolved: ifAny(
      unresolved.map(({ name, transactionalIds, reason, lastActiveAt }) => ({
        application: name,
        transactional_ids: transactionalIds,
        reason,
        last_active_at: lastActiveAt === undefined ? undefined : isoTime(lastActiveAt),
      })),
    ),
    connect_offsets_topics: ifAny(result.connectOffsetsTopics.map((entry) => ({ ...entry, warning: CONNECT_WARNING }))),
    deleted_topics: ifAny(result.deletedTopics),
  };
  const banner = incomplete.length > 0 ? '# INCOMPLETE: groups may lack topics. See `incomplete` below.\n' : '';
  return HEADER + banner + stringify(content, STYLE);
}

/** A failure tells only what went wrong, and the file's reader needs to know what it left open. */
function warningOf({ subject, cause, detail }: Gap): string {
  return cause === 'failed' ? `Could not check ${subject}: ${detail}` : detail;
}

function ifAny<T>(items: T[]): T[] | undefined {
  return items.length > 0 ? items : undefined;
}

function groupEntry(group: TransactionGroup, deleted: Set<string>): object {
  return {
    name: group.name,
    bootstrap_url: '',
    read_process_write: group.readProcessWrite,
    warning: [...group.warnings, ...recoveryNote(group)].join(' ') || undefined,
    topics: group.topics,
    transactional_ids: group.applications.flatMap(({ transactionalIds }) => transactionalIds).sort(compareText),
    deleted_topics: ifAny(group.topics.filter((topic) => deleted.has(topic))),
    evidence: group.applications.map(evidenceEntry),
  };
}

function recoveryNote({ applications }: TransactionGroup): string[] {
  const { exactly, byName } = recoveredInputsOf(applications);
  const ways = [
    exactly.length > 0 && 'exact producer-id correlation via __consumer_offsets',
    byName.length > 0 && 'the Kafka Streams transactional.id<->group.id naming convention',
  ].filter((way) => way !== false);
  if (ways.length === 0) return [];
  return [`read-process-write group: consumed input topic(s) recovered and included via ${ways.join(' and ')}.`];
}

function evidenceEntry({ name, kind, idCount, consumerGroups, ties }: TransactionalApplication): object {
  const byRole = [...groupBy(ties, ({ role }) => role)].map(([role, share]) => [
    role,
    new Map(share.map(({ topic, sources }) => [topic, sources.join(', ')])),
  ]);
  return {
    application: name,
    kind,
    id_count: idCount,
    consumer_groups: ifAny(consumerGroups),
    ...Object.fromEntries(byRole),
  };
}
