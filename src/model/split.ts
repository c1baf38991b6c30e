import type { BillLine, LineMeaning } from './bill.ts';
import type { Method, Period, Reason, ReceiverKind, SplitView } from './cost.ts';
import type { Money } from './money.ts';
import type { Day } from './time.ts';

/** Whether a topic moved bytes. Higher wins when days are put together. */
export const ACTIVITY = { unknown: 0, silent: 1, active: 2 } as const;

/** Those rows of one billing line that have a method and a reason in common. The arrays run parallel to `names`. */
export interface Shares {
  kind: ReceiverKind;
  method: Method;
  reason: Reason;
  names: readonly string[];
  amounts: Float64Array;
  /** The weights that the line was split by. Those of all its rows add up to the total usage. */
  usage: Float64Array;
  activity?: Float64Array;
  /** Where the rows are for reads: the group whose team pays, in place of the topic's owner. */
  groups?: readonly string[];
  /** Whose resource it is. */
  principal?: string;
}

export interface Allocation extends Shares {
  /** The billing line's position in its block. */
  line: number;
  teams: readonly string[];
  /** True for shared cost, whether it is spread to teams or not. */
  shared: boolean;
}

/** What was measured on a billing line's cluster that day. */
export interface LineMeasures {
  coverage: number | undefined;
  /** Before replication. */
  byteHours: number | undefined;
}

/** Some days of the bill, and their rows in each view. `measures` runs parallel to `lines`. */
export interface BillSplit extends Record<SplitView, Allocation[]> {
  lines: BillLine[];
  measures: LineMeasures[];
}

/** Some rows of the stored split. Each list holds exact texts, and one that is undefined takes all. */
export interface Selection {
  view: SplitView;
  period: Period;
  clusters?: string[];
  lineTypes?: string[];
  teams?: string[];
  names?: string[];
}

interface Dimensions {
  day: Day;
  line: number;
  clusterId: string;
  lineType: string;
  team: string;
  shared: boolean;
  kind: ReceiverKind;
  name: string;
  method: Method;
  reason: Reason;
}

export type Dimension = keyof Dimensions;

/** The rows that have these dimensions in common, added up. */
export type Sum<D extends Dimension> = Pick<Dimensions, D> & {
  amount: Money;
  storageAmount: Money;
  methods: Method[];
  activity: number;
  /** Zero unless the rows are of one line, since lines differ in their units. */
  usage: number;
};

/** A billing line as the split stores it. */
export interface LineRow extends LineMeaning, Pick<Dimensions, 'day' | 'line' | 'clusterId' | 'lineType'> {
  product: string;
  quantity: number | null;
  amount: Money;
  /** Zero where the line was not split to topics. */
  totalUsage: number;
  coverage: number | null;
  byteHours: number | null;
}

/** Rows of one month, added up together with what their lines of the bill say. */
export interface LineSum extends Pick<Dimensions, 'lineType' | 'team' | 'shared' | 'kind' | 'method' | 'reason'> {
  month: string;
  environmentId: string;
  /** Empty unless a resource was asked for. */
  resourceId: string;
  amount: Money;
}
