import { randomUUID } from 'node:crypto';
import type { Reply } from '../../http/reply.ts';
import { type Call, requiredQuery, type Service } from '../../http/service.ts';
import type { BillLine } from '../../state/bill.ts';
import { DAY, dateOf, floorTo, HOUR, type Span } from '../../state/clock.ts';
import type { Organisation } from '../../state/organisation.ts';
import { digest } from '../../state/random.ts';
import { cloudError, forbidden, page } from '../cloud-api.ts';
import { chargesOn, toFourPlaces } from './charges.ts';

const PRODUCTS: [RegExp, string][] = [
  [/^KAFKA_/, 'KAFKA'],
  [/^CONNECT_/, 'CONNECT'],
  [/^CUSTOM_CONNECT_/, 'CUSTOM_CONNECT'],
  [/^KSQL_/, 'KSQL'],
  [/^FLINK_/, 'FLINK'],
  [/^TABLEFLOW_/, 'TABLEFLOW'],
  [/^CLUSTER_LINKING_/, 'CLUSTER_LINK'],
  [/^AUDIT_LOG_/, 'AUDIT_LOG'],
  [/^(GOVERNANCE_BASE|SCHEMA_REGISTRY|NUM_RULES)$/, 'STREAM_GOVERNANCE'],
  [/^USM_/, 'USM'],
  [/^SUPPORT$/, 'SUPPORT_CLOUD_BUSINESS'],
];

function queryDate(call: Call, name: string): number {
  const text = requiredQuery(call, name);
  const time = Date.parse(`${text}T00:00:00Z`);
  if (Number.isNaN(time) || dateOf(time) !== text) throw call.refuse(400, `${name} must be a date, YYYY-MM-DD`);
  return time;
}

function addMonths(time: number, months: number): number {
  const date = new Date(time);
  return date.setUTCMonth(date.getUTCMonth() + months);
}

function requestedRange(call: Call): Span {
  const from = queryDate(call, 'start_date');
  const until = queryDate(call, 'end_date');
  if (until <= from) throw call.refuse(400, 'end date must be after start date');
  if (until > addMonths(from, 1)) throw call.refuse(400, 'end date and start date are too far apart');
  if (from < addMonths(floorTo(call.now, DAY), -12)) throw call.refuse(400, 'start date is too far in the past');
  return { from, until };
}

function derivedLines({ org, quirks, now }: Call, range: Span): BillLine[] {
  const { lateHours, creditPerDay } = org.bill;
  const days: BillLine[][] = [];
  for (let day = range.from; day < range.until && day + DAY <= now; day += DAY) {
    if (day + DAY + lateHours * HOUR <= now) days.push(chargesOn(org, day, quirks));
    if (creditPerDay === 0) continue;
    days.push([
      { day: dateOf(day), lineType: 'PROMO_CREDIT', amount: -creditPerDay, description: 'Promotional credit' },
    ]);
  }
  return days.flat();
}

function linesIn(call: Call, range: Span): BillLine[] {
  const { lines, extraLines } = call.org.bill;
  const [first, end] = [dateOf(range.from), dateOf(range.until)];
  const given = [...lines, ...extraLines].filter(({ day }) => first <= day && day < end);
  return lines.length > 0 ? given : [...derivedLines(call, range), ...given];
}

function totalled(lines: BillLine[]): BillLine[] {
  const totals = new Map<string, BillLine>();
  for (const line of lines) {
    const key = JSON.stringify([line.resourceId, line.lineType, line.tier]);
    const before = totals.get(key);
    const sum = (field: 'amount' | 'discount' | 'quantity'): number =>
      toFourPlaces((before?.[field] ?? 0) + (line[field] ?? 0));
    totals.set(key, { ...line, amount: sum('amount'), discount: sum('discount'), quantity: sum('quantity') });
  }
  return [...totals.values()];
}

type Directory = Map<string, { name: string; environmentId: string }>;

function directoryOf(org: Organisation): Directory {
  const directory: Directory = new Map();
  for (const { id: environmentId, clusters, pools, registry } of org.environments) {
    const connectors = clusters.flatMap((cluster) => [...cluster.connectors.values(), ...cluster.deletedConnectors]);
    for (const { id, name } of [...clusters, ...pools, ...connectors]) directory.set(id, { name, environmentId });
    if (registry) directory.set(registry.id, { name: 'Stream Governance Package', environmentId });
  }
  return directory;
}

function resourceFields(call: Call, line: BillLine, directory: Directory): object {
  if (!line.resourceId) return {};
  const known = directory.get(line.resourceId);
  const id = line.environmentId ?? known?.environmentId;
  const resourceIn = (environment: unknown): object => ({
    id: line.resourceId,
    display_name: known?.name,
    environment,
  });
  if (call.quirks.billShape === 'legacy') return { resource: resourceIn(id), environment: id && { id } };
  return { resource: resourceIn(id ? { id } : null) };
}

function renderCharge(line: BillLine): object {
  const { lineType, amount, discount = 0 } = line;
  const original = toFourPlaces(amount + discount);
  const amounts = { line_type: lineType, original_amount: original, discount_amount: discount, amount };
  if (lineType === 'PROMO_CREDIT') return { ...amounts, description: line.description };
  // Not a spread: V8 is many times as slow to add fields after one.
  return Object.assign(amounts, {
    product: line.product ?? PRODUCTS.find(([pattern]) => pattern.test(lineType))?.[1],
    network_access_type: lineType.startsWith('KAFKA_') ? 'INTERNET' : undefined,
    price: line.price ?? original / (line.quantity || 1),
    quantity: line.quantity ?? 1,
    unit: line.unit ?? 'Unit',
    tier_dimensions: line.tier,
    description: line.description,
  });
}

function listCosts(call: Call): Reply {
  if (!call.caller.has(['OrganizationAdmin', 'BillingAdmin'], call.org.crn)) throw forbidden(call);
  const range = requestedRange(call);
  const daily = call.quirks.billRows === 'daily';
  const lines = linesIn(call, range);
  const directory = directoryOf(call.org);
  return page(call, {
    apiVersion: 'billing/v1',
    kind: 'Cost',
    items: daily ? lines : totalled(lines),
    pageSizes: { usual: 5000, largest: 10_000 },
    render: (line) => ({
      id: call.quirks.stableBillIds ? digest(JSON.stringify(line)).slice(0, 20) : randomUUID(),
      start_date: daily ? line.day : dateOf(range.from),
      end_date: dateOf(daily ? Date.parse(line.day) + DAY : range.until),
      granularity: 'DAILY',
      ...renderCharge(line),
      ...resourceFields(call, line, directory),
    }),
  });
}

export const billing: Service = {
  name: 'billing',
  host: 'cloud',
  error: cloudError,
  routes: { 'GET /billing/v1/costs': listCosts },
};
