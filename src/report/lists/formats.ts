import { STATEMENT_CLASSES } from '../../model/statement.ts';
import { parseBoolean } from '../../settings/types.ts';

/** How one audit's CSV names its items and marks the chosen ones. */
export interface ListFormat {
  noun: string;
  /** The command that writes such a file. */
  writtenBy: string;
  /** Joined with a colon, these cells give the item's name. */
  nameColumns: string[];
  choiceColumn: string;
  /** What that column may hold, in words. */
  choices: string;
  /** Undefined for a cell that cannot be read. */
  isChosen(cell: string): boolean | undefined;
  /** Whether the row says that the item must stay, as opposed to naming a class that was not asked for. */
  saysNo(cell: string, row: ReadonlyMap<string, string>): boolean;
  /** Finds the cluster or environment in the file names of the original scripts, which had no column for it. */
  placeInFileName?: RegExp;
}

/** A spreadsheet saves TRUE and FALSE in its own language. */
const SPREADSHEET_TRUE = 'wahr vrai verdadero vero verdadeiro waar sant sand sann tosi prawda pravda igaz doğru истина';
const SPREADSHEET_FALSE = 'falsch faux falso onwaar falskt falsk usann epätosi fałsz nepravda hamis yanliş yanlış ложь';

export function isTrue(cell: string): boolean | undefined {
  const isAmong = (words: string): boolean => words.split(' ').includes(cell.toLowerCase());
  return parseBoolean(cell) ?? (isAmong(SPREADSHEET_TRUE) || (isAmong(SPREADSHEET_FALSE) ? false : undefined));
}

const candidates = { choices: 'True or False', isChosen: isTrue, saysNo: (cell: string) => !isTrue(cell) };
const placeInFileName = /lkc-[a-z0-9]+/;

export const TOPIC_LIST: ListFormat = {
  ...candidates,
  noun: 'topic',
  writtenBy: 'topics orphaned',
  nameColumns: ['topic_name'],
  choiceColumn: 'orphan_candidate',
  placeInFileName,
};

export const GROUP_LIST: ListFormat = {
  ...candidates,
  noun: 'group',
  writtenBy: 'groups health',
  nameColumns: ['group_id'],
  choiceColumn: 'delete_candidate',
  placeInFileName,
};

export const SCHEMA_LIST: ListFormat = {
  ...candidates,
  noun: 'schema version',
  writtenBy: 'schemas unused',
  nameColumns: ['subject', 'version'],
  choiceColumn: 'delete_candidate',
};

export const CONNECTOR_LIST: ListFormat = {
  ...candidates,
  noun: 'connector',
  writtenBy: 'connectors idle',
  nameColumns: ['connector_name'],
  choiceColumn: 'idle_candidate',
};

export const ADVICE_LIST: ListFormat = {
  ...candidates,
  noun: 'piece of advice',
  writtenBy: 'advise',
  nameColumns: ['kind', 'name'],
  choiceColumn: 'apply_candidate',
};

/** `wanted` may hold `ALL`. */
export function statementList(wanted: readonly string[]): ListFormat {
  return {
    noun: 'statement',
    writtenBy: 'flink idle',
    nameColumns: ['statement_name'],
    choiceColumn: 'classification',
    choices: `one of ${STATEMENT_CLASSES.join(', ')}`,
    isChosen(cell) {
      const name = cell.toUpperCase();
      return STATEMENT_CLASSES.some((known) => known === name)
        ? wanted.includes(name) || wanted.includes('ALL')
        : undefined;
    },
    saysNo(cell, row) {
      const name = cell.toUpperCase();
      if (name === 'ACTIVE') return !wanted.includes('ALL') && !wanted.includes(name);
      // The audit sets idle_candidate beside these verdicts, for all but a stopped statement.
      const wasCandidate = name !== 'STOPPED' && ['unused', 'quiet'].includes(row.get('verdict') ?? '');
      return wasCandidate && isTrue(row.get('idle_candidate') ?? '') === false;
    },
    placeInFileName: /env-[a-z0-9]+/,
  };
}
