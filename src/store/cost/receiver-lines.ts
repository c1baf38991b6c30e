import { daysOf } from '../../model/blocks.ts';
import { type Period, RECEIVER_KINDS } from '../../model/cost.ts';
import type { Money } from '../../model/money.ts';
import type { ReceiverLine } from '../../model/outlook.ts';
import type { Selection } from '../../model/split.ts';
import type { Day } from '../../model/time.ts';
import { parquet, query, queryColumns } from '../database.ts';
import type { SplitReader } from './read-split.ts';

const KINDS = ['topic', 'resource'] as const;

type Row = [cluster: number, kind: number, name: number, type: number, days: [at: number, Money, usage: number][]];

/**
 * Each day of `history`, for the topics and resources that cost more than `least` on some day of `period`.
 * Those are few however many topics there are, so the rest never leave DuckDB.
 */
export async function dearReceiverLines(
  reader: SplitReader,
  { period, history, lineTypes, least }: { period: Period; history: Period; lineTypes: string[]; least: Money },
): Promise<ReceiverLine[]> {
  const filesOf = (days: Period): string[] => reader.blockFiles('topic', days).map(({ rows }) => rows);
  const [recent, files] = [filesOf(period), filesOf(history)];
  if (recent.length === 0) return [];
  const kinds = `kind IN (${KINDS.map((kind) => RECEIVER_KINDS.indexOf(kind)).join(', ')})`;
  const during = (days: Period): string =>
    `${reader.conditionOf({ view: 'topic', period: days, lineTypes })} AND ${kinds}`;
  const { rows } = await queryColumns<{ rows: string | null }>(
    reader.workspace,
    `WITH dear AS (
       SELECT DISTINCT cluster, name FROM ${parquet('recent')} WHERE ${during(period)}
       GROUP BY cluster, name, day HAVING sum(amount) > $least),
     days AS (
       SELECT cluster, kind, name, line_type, day - $first::DATE AS place, sum(amount)::BIGINT AS amount,
         coalesce(sum(usage), 0) AS usage
       FROM ${parquet('files')} SEMI JOIN dear USING (cluster, name) WHERE ${during(history)} GROUP BY ALL)
     SELECT '[' || string_agg(cells, ',') || ']' AS rows FROM (
       SELECT concat('[', concat_ws(',', cluster, kind, name, line_type), ',[',
         string_agg(concat('[', place, ',', amount, ',', usage, ']'), ','), ']]') AS cells
       FROM days GROUP BY cluster, kind, name, line_type)`,
    { recent, files, least, first: history.from },
  );
  const { length } = daysOf(history);
  const parsed: Row[] = JSON.parse(rows[0] ?? 'null') ?? [];
  return parsed.map(([cluster, kind, name, type, days]) => {
    const [amounts, usage]: [Money[], number[]] = [Array(length).fill(0), Array(length).fill(0)];
    for (const [at, amount, used] of days) {
      amounts[at] = amount;
      usage[at] = used;
    }
    return {
      kind: RECEIVER_KINDS[kind] === 'topic' ? 'topic' : 'resource',
      clusterId: reader.labels.textOf(cluster),
      name: reader.labels.textOf(name),
      lineType: reader.labels.textOf(type),
      amounts,
      usage,
    };
  });
}

/** The cluster-days that were split from metrics which cover less than this share of the day. */
export async function holedDays(
  reader: SplitReader,
  selection: Selection,
  coverage: number,
): Promise<{ clusterId: string; day: Day }[]> {
  const files = reader.blockFiles(selection.view, selection.period).map(({ lines }) => lines);
  if (files.length === 0) return [];
  const rows = await query<{ cluster: number; day: Day }>(
    reader.workspace,
    `SELECT DISTINCT cluster, day FROM ${parquet('files')} WHERE ${reader.conditionOf(selection)} AND coverage < $coverage`,
    { files, coverage },
  );
  return rows.map(({ cluster, day }) => ({ clusterId: reader.labels.textOf(cluster), day }));
}
