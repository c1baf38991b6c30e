import { shellWord } from '../text/format.ts';
import type { ConnectorFinding } from './connector.ts';
import type { CandidateVerdict, FindingKind } from './finding.ts';
import type { SchemaFinding } from './schema.ts';
import type { StatementFinding } from './statement.ts';
import type { GroupFinding, TopicFinding } from './topic-finding.ts';

export interface FindingOf {
  topic: TopicFinding;
  group: GroupFinding;
  schema: SchemaFinding;
  connector: ConnectorFinding;
  statement: StatementFinding;
}

export type AnyFinding = FindingOf[FindingKind];

export interface Removal {
  verb: string;
  /** It takes the audit's list as its `--input-file`. */
  command: string;
}

interface Kind {
  noun: string;
  /** Over a list of them. */
  title: string;
  auditCommand: string;
  /** A quiet thing gets a step that can be taken back, where there is one. */
  removal: Record<CandidateVerdict, Removal>;
  /** What to do in place of deleting a quiet one. The sentence goes on with "until a scan calls it unused". */
  gentlerWay: string;
  /** Its commands act on one cluster. For the other kinds, each row says which registry or environment it is in. */
  livesOnCluster: boolean;
}

/** What the terminal, the views and the dashboard say about each kind of resource. */
export const KINDS: Record<FindingKind, Kind> = {
  topic: {
    noun: 'topic',
    title: 'Topics',
    auditCommand: 'topics orphaned',
    removal: {
      unused: { verb: 'Delete', command: 'topics delete' },
      quiet: { verb: 'Retire', command: 'retire start' },
    },
    gentlerWay: 'Run `topicwise retire start` to give notice and lock it first, wait',
    livesOnCluster: true,
  },
  group: {
    noun: 'consumer group',
    title: 'Consumer groups',
    auditCommand: 'groups health',
    removal: {
      unused: { verb: 'Delete', command: 'groups delete' },
      quiet: { verb: 'Ask about', command: 'groups delete --include-quiet' },
    },
    gentlerWay: 'Wait',
    livesOnCluster: true,
  },
  schema: {
    noun: 'schema version',
    title: 'Schema versions',
    auditCommand: 'schemas unused',
    removal: {
      unused: { verb: 'Delete', command: 'schemas delete' },
      quiet: { verb: 'Soft-delete', command: 'schemas delete' },
    },
    gentlerWay: 'Soft delete it without --permanent, wait',
    livesOnCluster: false,
  },
  connector: {
    noun: 'connector',
    title: 'Connectors',
    auditCommand: 'connectors idle',
    removal: {
      unused: { verb: 'Delete', command: 'connectors delete' },
      quiet: { verb: 'Pause', command: 'connectors pause' },
    },
    gentlerWay: 'Pause it, wait',
    livesOnCluster: true,
  },
  statement: {
    noun: 'Flink statement',
    title: 'Flink statements',
    auditCommand: 'flink idle',
    removal: {
      unused: { verb: 'Stop', command: 'flink delete --stop-only' },
      quiet: { verb: 'Stop', command: 'flink delete --stop-only' },
    },
    gentlerWay: 'Stop it with --stop-only, wait',
    livesOnCluster: false,
  },
};

export const FINDING_KINDS = Object.keys(KINDS) as FindingKind[];

/** A function for each kind. A new kind does not compile until every such table has its line. */
export type PerKind<T> = { [Kind in FindingKind]: (finding: FindingOf[Kind]) => T };

export function forKind<T, Kind extends FindingKind>(table: PerKind<T>, finding: FindingOf[Kind] & { kind: Kind }): T {
  return table[finding.kind](finding);
}

export function ofKind<Kind extends FindingKind>(findings: readonly AnyFinding[], kind: Kind): FindingOf[Kind][] {
  return findings.filter((finding): finding is FindingOf[Kind] => finding.kind === kind);
}

/** The command that previews a candidate's removal, given a list that names it. */
export function dryRunOf(
  { kind, clusterId, verdict }: { kind: FindingKind; clusterId: string; verdict: CandidateVerdict },
  listFile: string,
): string {
  const { removal, livesOnCluster } = KINDS[kind];
  const cluster = livesOnCluster ? ` --cluster ${shellWord(clusterId)}` : '';
  return `topicwise ${removal[verdict].command}${cluster} --input-file ${shellWord(listFile)} --dry-run`;
}
