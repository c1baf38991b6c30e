/** One row of the Billing API. Amounts are in dollars. */
export interface BillLine {
  /** `YYYY-MM-DD`. */
  day: string;
  lineType: string;
  /** After the discount. */
  amount: number;
  discount?: number;
  /** By default the product that the line type belongs to. */
  product?: string;
  /** A cluster, connector, pool or registry; absent on organisation-wide lines. */
  resourceId?: string;
  /** Looked up from the resource, where it exists. */
  environmentId?: string;
  price?: number;
  quantity?: number;
  unit?: string;
  tier?: Record<string, string>;
  description?: string;
}

export interface Bill {
  /** Once this holds a line, nothing is derived from usage. These lines are never late. */
  lines: BillLine[];
  /** Shown beside the derived lines. */
  extraLines: BillLine[];
  /** How long after a day's end its charges appear. Its credits appear at once. */
  lateHours: number;
  /** The share taken off every derived line. */
  discount: number;
  supportPerMonth: number;
  creditPerDay: number;
  /** Reads past this many GB a day on one cluster are billed in a second, cheaper row. */
  readTierGb: number;
}

export function newBill(spec: Partial<Bill> = {}): Bill {
  return {
    lines: [],
    extraLines: [],
    lateHours: 24,
    discount: 0,
    supportPerMonth: 0,
    creditPerDay: 0,
    readTierGb: Infinity,
    ...spec,
  };
}
