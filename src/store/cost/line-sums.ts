import { monthOf } from '../../model/blocks.ts';
import { METHODS, REASONS, RECEIVER_KINDS } from '../../model/cost.ts';
import type { LineSum, Selection } from '../../model/split.ts';
import { parquet, query } from '../database.ts';
import type { SplitReader } from './read-split.ts';

type Coded = 'lineType' | 'team' | 'shared' | 'kind' | 'method' | 'reason';
type Row = Omit<LineSum, Coded | 'month'> & Record<Coded, number>;

/**
 * The rows of a selection, added up by what only their lines of the bill know: the environment, and with `resource`,
 * an id or a name, that resource alone.
 */
export async function lineSums(reader: SplitReader, selection: Selection, resource?: string): Promise<LineSum[]> {
  const { workspace, labels } = reader;
  const resourceColumn = (name: string): string => (resource === undefined ? "''" : `coalesce(${name}, '')`);
  const sql = `
    SELECT coalesce(environment_id, '') AS environmentId, ${resourceColumn('resource_id')} AS resourceId,
      line_type AS lineType, team, shared, kind, method, reason, sum(amount)::BIGINT AS amount
    FROM ${parquet('rows')} JOIN (SELECT line, environment_id, resource_id, resource_name FROM ${parquet('lines')}) USING (line)
    WHERE ${reader.conditionOf(selection)} ${resource === undefined ? '' : 'AND $resource IN (resource_id, resource_name)'}
    GROUP BY ALL`;
  const blocks = reader.blockFiles(selection.view, selection.period, selection.names ? 'rows' : 'days');
  const sums = blocks.map(async ({ block, rows, lines }) =>
    (await query<Row>(workspace, sql, { rows, lines, resource: resource ?? null })).map(
      (row): LineSum => ({
        ...row,
        month: monthOf(block.span.from),
        lineType: labels.textOf(row.lineType),
        team: labels.textOf(row.team),
        shared: row.shared === 1,
        kind: RECEIVER_KINDS[row.kind] ?? 'unattributed',
        method: METHODS[row.method] ?? 'unattributed',
        reason: REASONS[row.reason] ?? 'no_driver',
      }),
    ),
  );
  return (await Promise.all(sums)).flat();
}
