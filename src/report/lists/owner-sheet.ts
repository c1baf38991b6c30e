import { basename } from 'node:path';
import { UsageError } from '../../model/errors.ts';
import { globProblem, splitGlobs, topicGlobProblem } from '../../model/glob.ts';
import type { OwnerRow, SourceTerms } from '../../model/owner-sources.ts';
import { parseShare, UNOWNED } from '../../model/ownership.ts';
import { type Day, isDay } from '../../model/time.ts';
import { readUserText } from '../../settings/user-file.ts';
import { cellValue } from '../csv.ts';
import { findHeader, linesOf, tableRows } from './table-text.ts';

const MAX_BYTES = 32 * 2 ** 20;

/** Each column with the headings that it goes by. Where a sheet has several of them, the first here is read. */
const COLUMNS = {
  topic: ['topic', 'topic_name', 'topics'],
  team: ['team', 'team_name', 'owning_team', 'owner'],
  cluster: ['cluster', 'cluster_id', 'cluster_name'],
  environment: ['environment', 'environment_id', 'environment_name', 'env'],
  share: ['share', 'share_(%)', 'share_%', 'percent', 'percentage', '%'],
  from: ['from', 'valid_from'],
  to: ['to', 'valid_to'],
};

type Column = keyof typeof COLUMNS;

/** One command asks for the sheet several times, and a server at every request. */
let lastRead: { text: string; rows: OwnerRow[] } | undefined;

export function readOwnerSheet(path: string): NonNullable<SourceTerms['spreadsheet']> {
  const text = readUserText(path, 'the spreadsheet of owners', MAX_BYTES);
  if (lastRead?.text !== text) lastRead = { text, rows: parseOwnerSheet(text, path) };
  return { name: basename(path), rows: lastRead.rows };
}

/** A row whose team is still blank says nothing. `path` is for messages. */
export function parseOwnerSheet(text: string, path: string): OwnerRow[] {
  const lines = linesOf(text);
  const header = findHeader(lines, Object.values(COLUMNS).flat());
  if (!header) throw lacking(path, 'no topic');
  return tableRows(lines, header, path, (headings) => {
    const positions = positionsOf(headings, path);
    return (record, line) => {
      const problem = (what: string, nextStep = 'Correct that line.'): UsageError =>
        new UsageError(`Line ${line} of ${path} ${what}.`, nextStep);
      if (record.slice(headings.length).some(Boolean)) throw problem('has more cells than the header');
      const cellOf = (column: Column): string =>
        cellValue((record[positions.get(column) ?? -1] ?? '').replace(/\s+/g, ' ').trim()).normalize('NFC');
      return rowOf(cellOf, line, problem);
    };
  }).flat();
}

function lacking(path: string, which: string): UsageError {
  return new UsageError(
    `${path} has ${which} column.`,
    'Give it a header row that names each column once, as in topic,team.',
  );
}

function positionsOf(headings: string[], path: string): Map<string, number> {
  const positions = new Map<string, number>();
  for (const [column, names] of Object.entries(COLUMNS)) {
    const heading = names.find((name) => headings.includes(name));
    if (heading === undefined) {
      if (column === 'topic' || column === 'team') throw lacking(path, `no ${column}`);
    } else if (headings.indexOf(heading) !== headings.lastIndexOf(heading))
      throw lacking(path, `more than one ${heading}`);
    else positions.set(column, headings.indexOf(heading));
  }
  return positions;
}

function rowOf(
  cellOf: (column: Column) => string,
  line: number,
  problem: (what: string, nextStep?: string) => UsageError,
): OwnerRow[] {
  const [topic, team] = [cellOf('topic'), cellOf('team')];
  if (team === '' || team === UNOWNED) return [];
  const read = <T>(column: Column, parse: (cell: string) => T | undefined, expected: string): T | undefined => {
    const cell = cellOf(column);
    const value = cell === '' ? undefined : parse(cell);
    if (cell === '' || value !== undefined) return value;
    throw problem(`has "${cell.slice(0, 60)}" as its ${column}`, `Write ${expected}.`);
  };
  if (topic === '') throw problem('names a team, but its topic is blank');
  // A formula that found nothing would otherwise become a team.
  read(
    'team',
    (cell) => (/^#(N\/A|NV|[A-Z/0]+[!?])$/.test(cell) ? undefined : cell),
    "a team's name, or leave it blank",
  );
  read('topic', (cell) => (topicGlobProblem(cell) ? undefined : cell), 'one topic name or glob in each row');
  const day = 'the date as 2027-01-31, which can be read in only one way';
  const row: OwnerRow = {
    line,
    topic,
    team,
    share: read('share', parseShare, 'a percentage above 0 and up to 100, with at most two decimals'),
    clusters: read('cluster', parseGlobs, 'ids, names or globs'),
    environments: read('environment', parseGlobs, 'ids, names or globs'),
    from: read('from', parseDay, day),
    to: read('to', parseDay, day),
  };
  if (row.from && row.to && row.from > row.to) throw problem('has a from that is after its to');
  return [row];
}

function parseGlobs(cell: string): string[] | undefined {
  const globs = splitGlobs(cell);
  return globs.length === 0 || globs.some(globProblem) ? undefined : globs;
}

/** With the year first, however a spreadsheet has padded it or added midnight. */
function parseDay(cell: string): Day | undefined {
  const [, ...parts] = /^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:[T ]00?:00(?::00(?:\.0+)?)?Z?)?$/.exec(cell) ?? [];
  const day = parts.map((part) => part.padStart(2, '0')).join('-');
  return isDay(day) ? day : undefined;
}
