import { addTo } from '../../model/collections.ts';
import { isFinished, type Statement } from '../../model/statement.ts';
import { type TableName, tablesOf, viewDefinedBy } from '../flink/sql.ts';
import { type Edge, holder, possiblyIdle } from './edges.ts';

/** Flink calls an environment a catalog and a cluster a database, each by id or by name. */
export interface Place {
  ownNames: ReadonlySet<string>;
  /** Of the other environments, or of the environment's other clusters. */
  otherNames: ReadonlySet<string>;
}

export interface StatementTies {
  statements: Statement[];
  isIdle(statement: Statement): boolean;
  catalog: Place;
  database: Place;
}

export function statementEdges(ties: StatementTies): Edge[] {
  const views = viewsOf(ties.statements);
  return ties.statements
    .filter(({ phase }) => !isFinished(phase))
    .flatMap((statement) => {
      const tables = throughViews(placedTables(statement), views).filter(
        ({ catalog, database }) =>
          mayBeHere(catalog, ties.catalog, 'env-') && mayBeHere(database, ties.database, 'lkc-'),
      );
      const detail = `Flink statement ${statement.name} uses it as a table.`;
      const dependant = possiblyIdle(holder('statement', statement.name, detail), ties.isIdle(statement));
      return [...new Set(tables.map(({ table }) => table))].map((topic): Edge => [topic, dependant]);
    });
}

/** A name that we do not know may be an earlier name of this place, so only another place's name rules it out. */
function mayBeHere(name: string | undefined, { ownNames, otherNames }: Place, idPrefix: string): boolean {
  if (name === undefined || ownNames.size === 0 || ownNames.has(name)) return true;
  return !otherNames.has(name) && !new RegExp(`^${idPrefix}[a-z\\d]+$`).test(name);
}

function placedTables({ sql, offsetTopics, properties, environmentId }: Statement): TableName[] {
  const inText = tablesOf(sql);
  const named = new Set(inText.map(({ table }) => table));
  const reported = offsetTopics.filter((table) => !named.has(table));
  return [
    ...inText.map(({ catalog, database, table }) => ({
      catalog: catalog ?? properties.get('sql.current-catalog') ?? environmentId,
      database: database ?? properties.get('sql.current-database'),
      table,
    })),
    ...reported.map((table) => ({ catalog: undefined, database: undefined, table })),
  ];
}

/** The tables behind each view whose definition is still listed. */
function viewsOf(statements: Statement[]): Map<string, TableName[][]> {
  const views = new Map<string, TableName[][]>();
  for (const statement of statements) {
    const view = viewDefinedBy(statement.sql);
    if (view !== undefined) addTo(views, view, placedTables(statement));
  }
  return views;
}

function throughViews(tables: TableName[], views: Map<string, TableName[][]>): TableName[] {
  const reached = new Set(tables);
  for (const { table } of reached) for (const behind of views.get(table)?.flat() ?? []) reached.add(behind);
  return [...reached];
}
