import type { BillLine } from '../model/bill.ts';
import { sumOf } from '../model/collections.ts';
import { UNITS_PER_DOLLAR } from '../model/money.ts';

const EGRESS_LINE_TYPES = ['KAFKA_NETWORK_READ', 'SELF_KAFKA_NETWORK_EGRESS'];

/** What one cluster's bill charges for reading a GB. Lines that were rounded to nothing tell no rate. */
export function egressDollarsPerGb(lines: BillLine[]): number | undefined {
  const egress = lines.filter(
    ({ lineType, quantity, amount }) => EGRESS_LINE_TYPES.includes(lineType) && quantity && amount > 0,
  );
  if (egress.length === 0) return undefined;
  return sumOf(egress, ({ amount }) => amount) / UNITS_PER_DOLLAR / sumOf(egress, ({ quantity }) => quantity ?? 0);
}
