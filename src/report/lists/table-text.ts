// The one reader of users' tables, as any spreadsheet saves them.

import { CsvError, parse } from 'csv-parse/sync';
import { UsageError } from '../../model/errors.ts';

const DELIMITERS = [',', ';', '\t'];
/** Titles and notes above the header are skipped, up to this many lines. */
const MAX_LINES_ABOVE_HEADER = 100;

interface Header {
  lineIndex: number;
  delimiter: string;
  columns: string[];
}

export function linesOf(text: string): string[] {
  return text.split(/\r\n|\r|\n/);
}

function columnName(cell: string): string {
  return cell
    .replaceAll('"', '')
    .trim()
    .toLowerCase()
    .replace(/[\s-]+/g, '_');
}

/** The line that names the most of these columns, since a title can name one of them too. */
export function findHeader(lines: string[], needed: string[]): Header | undefined {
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

/** A list that is pasted from a chat or a ticket brings its Markdown fence along. */
export function isComment(text: string): boolean {
  return text.startsWith('#') || text.startsWith('```');
}

/** `readerOf` is given the names of the columns, and returns what reads each row. `path` is for messages. */
export function tableRows<Row>(
  lines: string[],
  header: Header,
  path: string,
  readerOf: (columns: string[]) => (record: string[], line: number) => Row,
): Row[] {
  const rows: Row[] = [];
  let columns: string[] = [];
  let read: ReturnType<typeof readerOf> | undefined;
  try {
    parse(lines.slice(header.lineIndex).join('\n'), {
      delimiter: header.delimiter,
      relax_column_count: true,
      trim: true,
      on_record(record: string[], { lines: linesRead }) {
        if (!read) {
          columns = record.map(columnName);
          read = readerOf(columns);
        } else if (!isFiller(record, columns)) rows.push(read(record, header.lineIndex + linesRead));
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

/** A blank row, a comment, or the header again, as in files that were joined with cat. */
function isFiller(record: string[], columns: string[]): boolean {
  return (
    record.every((cell) => cell === '') ||
    isComment(record[0] ?? '') ||
    record.every((cell, index) => columnName(cell) === columns[index])
  );
}
