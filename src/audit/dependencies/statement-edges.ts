import { addTo, groupBy, unique } from '../../model/collections.ts';
import { isFinished, type Statement } from '../../model/statement.ts';
import { endsOf } from '../../model/topic-index.ts';
import { type TableName, tablesOf, viewDefinedBy } from '../flink/sql.ts';
import { type Edge, holder, possiblyIdle } from './edges.ts';

/** Flink calls an environment a catalog and a cluster a database, each by id or by name. */
export interface FlinkNames {
  ownNames: ReadonlySet<string>;
  /** Of the other environments, or of the environment's other clusters. */
  otherNames: ReadonlySet<string>;
}

type StatementRef = Pick<Statement, 'poolId' | 'name'>;

export interface StatementTies {
  statements: Statement[];
  /** The tables that metrics show: of statements that we have no key to list, and behind views that are no longer listed. */
  metered: (StatementRef & { label: string })[];
  idle: StatementRef[];
  catalog: FlinkNames;
  database: FlinkNames;
}

function keyOf({ poolId, name }: StatementRef): string {
  return `${poolId}/${name}`;
}

export function statementEdges({ statements, metered, idle, catalog, database }: StatementTies): Edge[] {
  const [views, idleKeys, meteredOf] = [viewsOf(statements), new Set(idle.map(keyOf)), groupBy(metered, keyOf)];
  const edgesOf = (statement: StatementRef, inText: TableName[], reported: string[]): Edge[] => {
    // The text says which cluster a table is on, and the list of offsets does not.
    const named = new Set(inText.map(({ table }) => table));
    const here = inText.filter(
      (one) => mayBeHere(one.catalog, catalog, 'env-') && mayBeHere(one.database, database, 'lkc-'),
    );
    const topics = unique([...here.map(({ table }) => table), ...reported.filter((table) => !named.has(table))]);
    const detail = `Flink statement ${statement.name} uses it as a table.`;
    const dependant = possiblyIdle(holder('statement', statement.name, detail), idleKeys.has(keyOf(statement)));
    return topics.map((topic) => [topic, dependant]);
  };
  const tablesInMetrics = (statement: StatementRef): string[] =>
    meteredOf.get(keyOf(statement))?.flatMap(({ label }) => topicsLabelled(label, catalog, database)) ?? [];
  const listed = new Set(statements.map(keyOf));
  const unlisted = [...meteredOf].filter(([key]) => !listed.has(key)).flatMap(([, rows]) => rows.slice(0, 1));
  return [
    ...statements
      .filter(({ phase }) => !isFinished(phase))
      .flatMap((one) =>
        edgesOf(one, throughViews(placedTables(one), views), [...one.offsetTopics, ...tablesInMetrics(one)]),
      ),
    ...unlisted.flatMap((one) => edgesOf(one, [], tablesInMetrics(one))),
  ];
}

/** Names may hold dots, so where the label starts with no place that we know, any end of it could be the topic. */
function topicsLabelled(label: string, catalog: FlinkNames, database: FlinkNames): string[] {
  const after = (names: ReadonlySet<string>, texts: string[]): string[] =>
    texts.flatMap((text) =>
      [...names].filter((name) => text.startsWith(`${name}.`)).map((name) => text.slice(name.length + 1)),
    );
  const inCatalog = after(catalog.ownNames, [label]);
  const here = after(database.ownNames, inCatalog);
  const elsewhere = [...after(catalog.otherNames, [label]), ...after(database.otherNames, inCatalog)];
  return here.length + elsewhere.length > 0 ? here : endsOf(label);
}

/** A name that we do not know may be an earlier name of this place, so only another place's name rules it out. */
function mayBeHere(name: string | undefined, { ownNames, otherNames }: FlinkNames, idPrefix: string): boolean {
  if (name === undefined || ownNames.size === 0 || ownNames.has(name)) return true;
  return !otherNames.has(name) && !new RegExp(`^${idPrefix}[a-z\\d]+$`).test(name);
}

function placedTables({ sql, properties, environmentId }: Statement): TableName[] {
  return tablesOf(sql).map(({ catalog, database, table }) => ({
    catalog: catalog ?? properties.get('sql.current-catalog') ?? environmentId,
    database: database ?? properties.get('sql.current-database'),
    table,
  }));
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
