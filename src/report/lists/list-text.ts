import { UsageError } from '../../model/errors.ts';
import { cellValue } from '../csv.ts';
import type { ListFormat } from './formats.ts';
import { findHeader, isComment, linesOf, tableRows } from './table-text.ts';

/** Every other column is dropped as it is read, so that a wide file costs no memory. */
const EVIDENCE_COLUMNS = new Set([
  ...['cluster_id', 'scanned_at', 'owner', 'topic_id', 'end_offsets', 'received_bytes', 'committed_offsets'],
  ...['schema_id', 'topic_exists', 'topic_marked_deleted', 'connector_id', 'statement_uid'],
  ...['current', 'proposed', 'current_retention_ms', 'proposed_retention_ms'],
  'created_at',
  'runtime',
  'offsets_digest',
  'still_since',
  'idle_run_count',
  'idle_candidate',
  'candidate_reason',
  'verdict',
]);

export interface ListRow {
  name: string;
  line: number;
  chosen: boolean;
  /** Its cell is blank, or says that the item must stay. */
  saysNo: boolean;
  cells: Map<string, string>;
}

/** The rows of a CSV or the names of a plain list. `path` is for messages. */
export function parseList(text: string, path: string, format: ListFormat): ListRow[] {
  const lines = linesOf(text);
  const header = findHeader(lines, [...format.nameColumns, format.choiceColumn]);
  if (!header) return plainRows(lines, path, format);
  return tableRows(lines, header, path, (columns) => {
    checkColumns(columns, path, format);
    return (record, line) => rowOf(record, columns, line, path, format);
  });
}

function plainRows(lines: string[], path: string, format: ListFormat): ListRow[] {
  return lines.flatMap((text, index) => {
    // A spreadsheet quotes its cells, and pads a row with empty ones.
    const name = withoutPadding(text)
      .replace(/^(["'])(.*)\1$/, '$2')
      .trim();
    if (name === '' || isComment(name) || /^sep=$/i.test(name)) return [];
    if (/[,;\t|]/.test(name)) {
      throw new UsageError(
        `Line ${index + 1} of ${path} has several cells, but no header above it names ${neededColumns(format)}.`,
        `Use the CSV that \`topicwise ${format.writtenBy}\` writes, or a text file with one ${format.noun} a line.`,
      );
    }
    return [{ name, line: index + 1, chosen: true, saysNo: false, cells: new Map() }];
  });
}

function withoutPadding(line: string): string {
  const [text, padding] = [line.trim(), ',;\t '];
  let [start, end] = [0, text.length];
  while (end > start && padding.includes(text.charAt(end - 1))) end--;
  while (start < end && padding.includes(text.charAt(start))) start++;
  return text.slice(start, end);
}

function neededColumns({ nameColumns, choiceColumn }: ListFormat): string {
  return `${nameColumns.join(', ')} and ${choiceColumn}`;
}

function checkColumns(columns: string[], path: string, format: ListFormat): void {
  // With no column but its names, a table is a plain list, and all of it is chosen.
  const isNamesOnly = columns.every((column) => column === '' || format.nameColumns.includes(column));
  for (const needed of [...format.nameColumns, ...(isNamesOnly ? [] : [format.choiceColumn])]) {
    const count = columns.filter((column) => column === needed).length;
    if (count === 1) continue;
    throw new UsageError(
      `${path} has ${count === 0 ? 'no' : 'more than one'} ${needed} column, so it does not say which rows to take.`,
      `Use the CSV that \`topicwise ${format.writtenBy}\` writes, or a text file with one ${format.noun} a line.`,
    );
  }
}

function rowOf(record: string[], columns: string[], line: number, path: string, format: ListFormat): ListRow {
  const { nameColumns, choiceColumn } = format;
  const problem = (what: string): UsageError =>
    new UsageError(`Line ${line} of ${path} ${what}.`, 'Correct that line.');
  const hasChoices = columns.includes(choiceColumn);
  // Beside bare names, a note such as "keep" would otherwise go unread.
  const isStray = (cell: string, index: number): boolean =>
    cell !== '' && (hasChoices ? index >= columns.length : !columns[index]);
  if (record.some(isStray)) throw problem('has more cells than the header');

  const cells = new Map<string, string>();
  for (const [index, column] of columns.entries()) {
    const cell = cellValue(record[index]?.trim() ?? '');
    const isNeeded = column === choiceColumn || nameColumns.includes(column) || EVIDENCE_COLUMNS.has(column);
    if (cell !== '' && isNeeded) cells.set(column, cell);
  }
  const choice = cells.get(choiceColumn);
  const chosen = !hasChoices || (choice !== undefined && format.isChosen(choice));
  if (chosen === undefined)
    throw problem(`has "${choice?.slice(0, 40)}" as its ${choiceColumn}, not ${format.choices}`);
  const blank = nameColumns.find((column) => !cells.has(column));
  if (chosen && blank !== undefined) throw problem(`is chosen, but its ${blank} is blank`);
  return {
    name: nameColumns.map((column) => cells.get(column)).join(':'),
    line,
    chosen,
    saysNo: hasChoices && (choice === undefined || format.saysNo(choice, cells)),
    cells,
  };
}
