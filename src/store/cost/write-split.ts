import { type CostView, METHODS, RECEIVER_KINDS } from '../../model/cost.ts';
import type { BillSplit } from '../../model/split.ts';
import type { Day } from '../../model/time.ts';
import { type Parameters, parquet, type Session, withSession } from '../database.ts';
import { type Batch, stageRows, writeParquet } from '../parquet.ts';
import type { Workspace } from '../workspace.ts';
import type { Labels } from './labels.ts';
import { LINE_COLUMNS, linesName, REASON_CODES, ROW_COLUMNS, rowsName } from './tables.ts';

export interface StagedFile {
  name: string;
  path: string;
}

/** Rows are in order of cluster, so with small groups one topic's history reads little of each file. */
const PARQUET_OPTIONS = 'FORMAT parquet, COMPRESSION zstd, COMPRESSION_LEVEL 1, ROW_GROUP_SIZE 40960';

/** A total over days stands on the first of them. */
const OVER_DAYS = { day: 'min(day)', name: 'name' };
const OVER_RECEIVERS = { day: 'day', name: 'NULL::INTEGER' };

function totals({ day, name }: typeof OVER_DAYS): string {
  return `SELECT ${day} AS day, NULL::INTEGER AS line, cluster, line_type, team, shared, kind, ${name} AS name, method, reason,
      max(activity) AS activity, NULL::DOUBLE AS usage, sum(amount)::BIGINT AS amount
    FROM ${parquet('source')} GROUP BY ALL`;
}

/** Writes the files of the block that holds `day`, for a commit of the caller's own. */
export async function stageBlock(
  workspace: Workspace,
  day: Day,
  split: BillSplit,
  labels: Labels,
): Promise<StagedFile[]> {
  const lines = { name: linesName(day), path: await workspace.newFilePath(linesName(day), 'parquet') };
  await writeParquet(workspace, lines.path, LINE_COLUMNS, lineBatches(split, labels));
  const stageView = (view: CostView): Promise<StagedFile[]> =>
    withSession(workspace, async (session) => {
      const { select, parameters } = await stageRows(session, 'split', ROW_COLUMNS, rowBatches(split, view, labels));
      const rows = await copy(workspace, session, rowsName(view, 'rows', day), select, parameters);
      const source = { source: rows.path };
      return [
        rows,
        await copy(workspace, session, rowsName(view, 'blocks', day), totals(OVER_DAYS), source),
        await copy(workspace, session, rowsName(view, 'days', day), totals(OVER_RECEIVERS), source),
      ];
    });
  return [lines, ...(await Promise.all([stageView('topic'), stageView('principal')])).flat()];
}

/** Adds up the totals of a month's blocks. */
export function stageMonth(workspace: Workspace, view: CostView, day: Day, blockPaths: string[]): Promise<StagedFile> {
  return withSession(workspace, (session) =>
    copy(workspace, session, rowsName(view, 'months', day), totals(OVER_DAYS), { source: blockPaths }),
  );
}

async function copy(
  workspace: Workspace,
  session: Session,
  name: string,
  select: string,
  parameters: Parameters,
): Promise<StagedFile> {
  const path = await workspace.newFilePath(name, 'parquet');
  await session.run(`COPY (${select}) TO $path (${PARQUET_OPTIONS})`, { ...parameters, path });
  return { name, path };
}

function* lineBatches({ lines, measures, topic }: BillSplit, labels: Labels): Iterable<Batch<typeof LINE_COLUMNS>> {
  const totalUsage = new Float64Array(lines.length);
  for (const { line, usage } of topic) {
    let total = totalUsage[line] ?? 0;
    for (const part of usage) total += part;
    totalUsage[line] = total;
  }
  for (const [at, line] of lines.entries()) {
    yield {
      rows: 1,
      values: {
        day: line.day,
        line: at,
        cluster: labels.add(line.clusterId),
        line_type: labels.add(line.lineType),
        environment_id: line.environmentId,
        resource_id: line.resourceId,
        resource_name: line.resourceName,
        product: line.product,
        unit: line.unit,
        quantity: line.quantity,
        list_amount: line.listAmount,
        amount: line.amount,
        total_usage: totalUsage[at],
        coverage: measures[at]?.coverage,
        byte_hours: measures[at]?.byteHours,
      },
    };
  }
}

function* rowBatches(split: BillSplit, view: CostView, labels: Labels): Iterable<Batch<typeof ROW_COLUMNS>> {
  const known = new Map<readonly string[], Float64Array>();
  const idsOf = (texts: readonly string[]): Float64Array => {
    const ids = known.get(texts) ?? new Float64Array(texts.map((text) => labels.add(text)));
    known.set(texts, ids);
    return ids;
  };
  for (const rows of split[view]) {
    const { day, clusterId = '', lineType = '' } = split.lines[rows.line] ?? {};
    yield {
      rows: rows.names.length,
      values: {
        day,
        line: rows.line,
        cluster: labels.add(clusterId),
        line_type: labels.add(lineType),
        team: idsOf(rows.teams),
        shared: Number(rows.shared),
        kind: RECEIVER_KINDS.indexOf(rows.kind),
        name: idsOf(rows.names),
        method: METHODS.indexOf(rows.method),
        reason: REASON_CODES.indexOf(rows.reason),
        activity: rows.activity ?? 0,
        usage: rows.usage,
        amount: rows.amounts,
      },
    };
  }
}
