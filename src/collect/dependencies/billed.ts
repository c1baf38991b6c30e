import { type BilledHolder, showsAbsent } from '../../audit/dependencies/billed.ts';
import type { BillLine } from '../../model/bill.ts';
import { daysOf } from '../../model/blocks.ts';
import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { addDays, dayOf } from '../../model/time.ts';
import { connection, type Run } from '../../run/run.ts';
import { readBill } from '../../sources/confluent/billing.ts';
import { cloudApi } from '../cloud.ts';
import type { Cluster } from '../cluster.ts';
import type { Ties } from './ties.ts';

/** A day's lines can come 72 hours late. */
const BILL_DAYS = 5;

/** Empty where the bill cannot be read, which then shows nothing. */
const recentBill = connection(async (run): Promise<BillLine[]> => {
  const today = dayOf(run.now());
  const days = daysOf({ from: addDays(today, -BILL_DAYS), to: today });
  return valueIfMeasured(await attempt(() => readBill(demand(cloudApi(run, 'The Billing API')), days))) ?? [];
});

/** A kind of holder that nobody pays for does not exist, and needs no key. A failure stays a failure. */
export async function unlessUnbilled(run: Run, { id }: Cluster, holder: BilledHolder, ties: Ties): Promise<Ties> {
  const required = ties.gaps.filter((gap) => gap.required);
  if (required.length === ties.gaps.length || ties.edges.length > 0) return ties;
  return showsAbsent(await recentBill(run), holder, id) ? { ...ties, gaps: required } : ties;
}
