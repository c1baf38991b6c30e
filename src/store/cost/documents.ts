import type { BillLine, DayInventory } from '../../model/bill.ts';
import { blockOf, contains, daysOf } from '../../model/blocks.ts';
import { unique } from '../../model/collections.ts';
import type { Period } from '../../model/cost.ts';
import { EMPTY_LEDGER, type Ledger, type SplitIndex } from '../../model/ledger.ts';
import { MINUTE_MS } from '../../model/time.ts';
import { Documents } from '../documents.ts';
import type { Workspace, WorkspaceView } from '../workspace.ts';

const LEASE_WAIT_MS = 10 * MINUTE_MS;

export const BILL_KIND = 'cost/bill';
export const INVENTORY_KIND = 'cost/inventory';

/** By the first day of the block. */
export const storedBills = new Documents<BillLine[]>(BILL_KIND);
/** By day. */
export const storedInventories = new Documents<DayInventory[]>(INVENTORY_KIND);
/** Both under the key `current`. */
export const storedLedger = new Documents<Ledger>('cost/ledger');
export const storedSplitIndex = new Documents<SplitIndex>('cost/index');

export async function readLedger(workspace: Workspace, view?: WorkspaceView): Promise<Ledger> {
  return (await storedLedger.read(workspace, 'current', view)) ?? EMPTY_LEDGER;
}

export async function readSplitIndex(workspace: Workspace, view: WorkspaceView): Promise<SplitIndex> {
  return (await storedSplitIndex.read(workspace, 'current', view)) ?? { blocks: [], sharedCost: 'separate' };
}

/** The stored lines of the Billing API. */
export async function readBillLines(workspace: Workspace, view: WorkspaceView, period: Period): Promise<BillLine[]> {
  const keys = unique(daysOf(period).map((day) => blockOf(day).from));
  const blocks = await Promise.all(keys.map((key) => storedBills.read(workspace, key, view)));
  return blocks.flatMap((lines = []) => lines.filter(({ day }) => contains(period, day)));
}

/** One process at a time writes cost. Readers do not wait for it. */
export function withCostLease<T>(workspace: Workspace, work: () => Promise<T>): Promise<T> {
  return workspace.withLease('cost', 'the cost of this workspace', LEASE_WAIT_MS, work);
}
