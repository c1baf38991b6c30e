import { statSync } from 'node:fs';
import { basename } from 'node:path';
import type { Approval } from '../../model/approval.ts';
import { unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { readUserText } from '../../settings/user-file.ts';
import { plural, someOf } from '../../text/format.ts';
import type { ListFormat } from './formats.ts';
import { type ListRow, parseList } from './list-text.ts';

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** Beside these verdicts, a no is the audit's, and a later audit may change it. Any other may be a reviewer's, and stands. */
const AUDITS_OWN_NO = new Set(['in_use', 'held', 'unknown']);

export interface List {
  /** Each item once, in the order of its first mention. */
  chosen: Approval[];
  /** What was left out, as sentences. */
  notes: string[];
}

type Entry = Approval & { listedAt: number; chosen: boolean; vetoed: boolean };

/**
 * The one reader of the lists that users hand in: an audit's CSV as any spreadsheet saves it, or one name a line.
 * With `placeIds` (the names of one cluster, registry or environment), rows about other places are left out,
 * and a list that has only such rows is refused.
 */
export function readList(paths: readonly string[], format: ListFormat, placeIds?: readonly string[]): List {
  const entries = paths.flatMap((path) => readEntries(path, format));
  const isHere = ({ clusterId }: Entry): boolean =>
    !placeIds || clusterId === undefined || placeIds.includes(clusterId);
  const [here, elsewhere] = [entries.filter(isHere), entries.filter((entry) => !isHere(entry))];
  const otherPlaces = someOf(unique(elsewhere.flatMap(({ clusterId }) => clusterId ?? [])));
  if (here.length === 0 && elsewhere.length > 0) {
    throw new UsageError(
      `The list was made for ${otherPlaces}, and this command is set up for ${placeIds?.[0]}.`,
      `Choose that one with --cluster or its variables, or make a new list with \`topicwise ${format.writtenBy}\`.`,
    );
  }
  const keyOf = (entry: Entry): string => (placeIds ? entry.name : `${entry.clusterId}/${entry.name}`);
  const vetoes = new Set(here.filter(({ vetoed }) => vetoed).map(keyOf));
  const newest = newestOf(here, keyOf).filter(({ chosen }) => chosen);
  const overruled = newest.filter((entry) => vetoes.has(keyOf(entry))).map(({ name }) => name);
  return {
    chosen: newest.filter((entry) => !vetoes.has(keyOf(entry))).map(({ chosen, vetoed, ...approval }) => approval),
    notes: [
      ...(elsewhere.length > 0 ? [`Left out ${plural(elsewhere.length, 'row')} about ${otherPlaces}.`] : []),
      ...(overruled.length > 0 ? [`Left out ${someOf(overruled)}, to which a reviewer said no.`] : []),
    ],
  };
}

function readEntries(path: string, format: ListFormat): Entry[] {
  const rows = parseList(readUserText(path, 'the list'), path, format);
  const savedAt = statSync(path).mtimeMs;
  const namedPlace = format.placeInFileName?.exec(basename(path))?.[0];
  return rows.map((row) => ({
    name: row.name,
    clusterId: row.cells.get('cluster_id') ?? namedPlace,
    listedAt: scanTimeOf(row, path) ?? savedAt,
    cells: row.cells,
    chosen: row.chosen,
    vetoed: row.saysNo && !AUDITS_OWN_NO.has(row.cells.get('verdict')?.toLowerCase() ?? ''),
  }));
}

function scanTimeOf({ cells, line }: ListRow, path: string): number | undefined {
  const cell = cells.get('scanned_at');
  if (cell === undefined) return undefined;
  const match = ISO_TIME.exec(cell);
  const time = match ? Date.parse(`${cell.replace(' ', 'T')}${match[3] ? '' : 'Z'}`) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  throw new UsageError(
    `Line ${line} of ${path} has "${cell.slice(0, 40)}" as its scanned_at, which can be read in more than one way.`,
    'Write it as 2027-01-31T09:30:00Z, or import that column into the spreadsheet as text.',
  );
}

/** Between two rows of one age, such as a file and its reviewed copy, the one that says no wins. */
function newestOf(entries: Entry[], keyOf: (entry: Entry) => string): Entry[] {
  const newest = new Map<string, Entry>();
  for (const entry of entries) {
    const rival = newest.get(keyOf(entry));
    const wins = !rival || entry.listedAt > rival.listedAt || (entry.listedAt === rival.listedAt && !entry.chosen);
    if (wins) newest.set(keyOf(entry), entry);
  }
  return [...newest.values()];
}
