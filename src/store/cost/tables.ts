import { closeSync, openSync, readSync, statSync } from 'node:fs';
import { blockOf, monthOf } from '../../model/blocks.ts';
import type { SplitView } from '../../model/cost.ts';
import type { Day } from '../../model/time.ts';
import type { StoredFile, Workspace } from '../workspace.ts';

export const LABELS_FILE = 'cost/labels';
export const SPLIT_REMEDY = 'A scan or any `topicwise cost` command splits the stored bill again.';
const SPLIT_PREFIX = 'cost/split/';

/**
 * `rows` has every row of the split. The others have the same columns and the same totals, added up:
 * `blocks` and `months` over days, and `days` over receivers.
 */
export type Grain = 'rows' | 'blocks' | 'months' | 'days';

/** `cluster`, `line_type`, `team` and `name` are labels. `line` is the row of that day's block in the table of lines. */
export const ROW_COLUMNS = [
  'day',
  'line',
  'cluster',
  'line_type',
  'team',
  'shared',
  'kind',
  'name',
  'method',
  'reason',
  'activity',
  'usage',
  'amount',
];

export const LINE_COLUMNS = {
  day: 'date',
  line: 'integer',
  cluster: 'integer',
  line_type: 'integer',
  provider: 'text',
  account: 'text',
  environment_id: 'text',
  resource_id: 'text',
  resource_name: 'text',
  product: 'text',
  unit: 'text',
  quantity: 'double',
  list_amount: 'bigint',
  amount: 'bigint',
  total_usage: 'double',
  coverage: 'double',
  byte_hours: 'double',
} as const;

/** The name in the manifest of the file that holds this day. */
export function rowsName(view: SplitView, grain: Grain, day: Day): string {
  return `${SPLIT_PREFIX}${view}-${grain}/${grain === 'months' ? monthOf(day) : blockOf(day).from}`;
}

export function linesName(day: Day): string {
  return `${SPLIT_PREFIX}lines/${blockOf(day).from}`;
}

/** Every file of the block that holds this day, and the totals of its month. */
export function namesOfBlock(day: Day): string[] {
  const grains: Grain[] = ['rows', 'blocks', 'months', 'days'];
  return [
    linesName(day),
    ...grains.flatMap((grain) => [rowsName('topic', grain, day), rowsName('principal', grain, day)]),
  ];
}

/** A Parquet file ends in its magic word unless it was cut short. One that does not is set aside. */
export function isIntact(workspace: Workspace, file: StoredFile | undefined): file is StoredFile {
  if (!file) return false;
  const end = Buffer.alloc(4);
  const size = statSync(file.path, { throwIfNoEntry: false })?.size ?? 0;
  if (size > end.length) {
    const handle = openSync(file.path, 'r');
    readSync(handle, end, 0, end.length, size - end.length);
    closeSync(handle);
  }
  if (end.toString() === 'PAR1') return true;
  workspace.setAside(file, SPLIT_REMEDY);
  return false;
}
