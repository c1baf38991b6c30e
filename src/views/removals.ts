import type { ConnectorFinding } from '../model/connector.ts';
import type { Finding, FindingKind } from '../model/finding.ts';
import { shellWord } from '../model/format.ts';
import type { SchemaFinding } from '../model/schema.ts';
import type { StatementFinding } from '../model/statement.ts';
import type { GroupFinding, TopicFinding } from '../model/topic-finding.ts';
import { GROUP_FILES, groupFiles } from '../report/groups-csv.ts';
import { unusedSchemasCsv } from '../report/schemas-csv.ts';
import { topicsCsv } from '../report/topics-csv.ts';
import { connectorsCsv, statementsCsv } from '../report/workloads-csv.ts';
import type { FindingRow, RemovalFile } from './shapes.ts';

/** The column that this decides is one that no removal reads. */
const OLD_MESSAGE_DAYS = 30;

interface Remover {
  /** A selection is written as its audit's own CSV, so the recheck before a change has all of its evidence. */
  csvOf(findings: Finding[]): string;
  command: string;
  /** The command acts on one cluster. For the others, each row says which registry or environment it is in. */
  namesCluster: boolean;
}

const REMOVERS: Record<FindingKind, Remover> = {
  topic: {
    csvOf: (topics: TopicFinding[]) =>
      topicsCsv(topics, { includeCost: false, lastMessageThresholdDays: OLD_MESSAGE_DAYS }),
    command: 'topics delete',
    namesCluster: true,
  },
  group: {
    csvOf: (groups: GroupFinding[]) =>
      String(groupFiles(groups).find(({ name }) => name === GROUP_FILES.health)?.content),
    command: 'groups delete',
    namesCluster: true,
  },
  schema: { csvOf: (rows: SchemaFinding[]) => unusedSchemasCsv(rows), command: 'schemas delete', namesCluster: false },
  connector: {
    csvOf: (rows: ConnectorFinding[]) => connectorsCsv(rows),
    command: 'connectors pause',
    namesCluster: true,
  },
  statement: { csvOf: (rows: StatementFinding[]) => statementsCsv(rows), command: 'flink delete', namesCluster: false },
};

function fileOf(kind: FindingKind): RemovalFile {
  return { name: `selected_${kind}s.csv`, header: REMOVERS[kind].csvOf([]) };
}

export const REMOVAL_FILES: Record<FindingKind, RemovalFile> = {
  topic: fileOf('topic'),
  group: fileOf('group'),
  schema: fileOf('schema'),
  connector: fileOf('connector'),
  statement: fileOf('statement'),
};

export function removalOf(finding: Finding): FindingRow['removal'] {
  const { csvOf, command, namesCluster } = REMOVERS[finding.kind];
  const { name, header } = REMOVAL_FILES[finding.kind];
  const cluster = namesCluster ? ` --cluster ${shellWord(finding.clusterId)}` : '';
  return {
    line: csvOf([finding]).slice(header.length),
    command: `topicwise ${command}${cluster} --input-file ${name} --dry-run`,
  };
}
