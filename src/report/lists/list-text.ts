import { CsvError, parse } from 'csv-parse/sync';
import { UsageError } from '../../model/errors.ts';
import { cellValue } from '../csv.ts';
import type { ListFormat } from './formats.ts';

const DELIMITERS = [',', ';', '\t'];
/** Titles and notes above the header are skipped, up to this many lines. */
const MAX_LINES_ABOVE_HEADER = 100;
/** Every other column is dropped as it is read, so that a wide file costs no memory. */
const EVIDENCE_COLUMNS = new Set([
  ...['cluster_id', 'scanned_at', 'owner', 'topic_id', 'end_offsets', 'received_bytes', 'committed_offsets'],
  ...['schema_id', 'topic_exists', 'topic_marked_deleted', 'connector_id', 'statement_uid'],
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

interface Header {
  lineIndex: number;
  delimiter: string;
  columns: string[];
}

/** The rows of a CSV or the names of a plain list. `path` is for messages. */
export function parseList(text: string, path: string, format: ListFormat): ListRow[] {
  const lines = text.split(/\r\n|\r|\n/);
  const header = findHeader(lines, format);
  return header ? tableRows(lines, header, path, format) : plainRows(lines, path, format);
}

function columnName(cell: string): string {
  return cell
    .replaceAll('"', '')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

/** The line that names the most of the format's columns, since a title can name one of them too. */
function findHeader(lines: string[], { nameColumns, choiceColumn }: ListFormat): Header | undefined {
  const needed = [...nameColumns, choiceColumn];
  let best: { header: Header; score: number } | undefined;
  for (const [lineIndex, line] of lines.slice(0, MAX_LINES_ABOVE_HEADER).entries()) {
    if (line.trimStart().startsWith('# ')) continue;
    for (const delimiter of DELIMITERS) {
      const columns = line.split(delimiter).map(columnName);
      const score = needed.filter((column) => columns.includes(column)).length;
      if (score > (best?.score ?? 0)) best = { header: { lineIndex, delimiter, columns }, score };
    }
  }
  return best?.header;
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

/** A list that is pasted from a chat or a ticket brings its Markdown fence along. */
function isComment(text: string): boolean {
  return text.startsWith('#') || text.startsWith('```');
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

function tableRows(lines: string[], header: Header, path: string, format: ListFormat): ListRow[] {
  const rows: ListRow[] = [];
  let columns: string[] | undefined;
  try {
    parse(lines.slice(header.lineIndex).join('\n'), {
      delimiter: header.delimiter,
      relax_column_count: true,
      trim: true,
      on_record(record: string[], { lines: linesRead }) {
        if (columns === undefined) columns = checkedColumns(record.map(columnName), path, format);
        else if (!isFiller(record, columns))
          rows.push(rowOf(record, columns, header.lineIndex + linesRead, path, format));
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new UsageError(
      `${path} is not a well-formed CSV: a quotation mark is out of place near line ${header.lineIndex + Number(error.lines)}.`,
      'Correct that line, or save the file again from the spreadsheet.',
    );
  }
  return rows;
}

function checkedColumns(columns: string[], path: string, format: ListFormat): string[] {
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
  return columns;
}

/** A blank row, a comment, or the header again, as in files that were joined with cat. */
function isFiller(record: string[], columns: string[]): boolean {
  return (
    record.every((cell) => cell === '') ||
    isComment(record[0] ?? '') ||
    record.every((cell, index) => columnName(cell) === columns[index])
  );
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
