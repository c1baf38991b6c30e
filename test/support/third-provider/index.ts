import type { BillLine, LineType } from '../../../src/model/bill.ts';
import { measured, notMeasured } from '../../../src/model/evidence.ts';
import { moneyFromDollars } from '../../../src/model/money.ts';
import { addDays, DAY_MS, type Day, dayOf, startOfDay } from '../../../src/model/time.ts';
import { type Amounts, activityOf, type UsageDay, usageDayOf } from '../../../src/model/usage.ts';
import type { Provider } from '../../../src/providers/provider.ts';
import { clusterSettings } from '../../../src/settings/confluent.ts';

const lineTypes = {
  ACME_DISK: { service: 'kafka', charge: 'storage', label: 'Acme disks' },
  ACME_IN: { service: 'kafka', charge: 'ingress' },
  ACME_REFUND: { service: 'other', charge: 'credit' },
} satisfies Record<string, LineType>;

export type Invoice = [
  account: string,
  day: string,
  lineType: keyof typeof lineTypes,
  dollars: number,
  cluster: string,
];

/** What each topic does on every day. */
export type Traffic = Record<string, { bytesIn?: number; bytesOut?: number; retainedBytes: number }>;

export const ACME_CLUSTER = 'acme-1';
const KEPT_DAYS = 60;

/** All that a new provider has to write. It runs one cluster, and measures and bills what the test lists. */
export function acme(traffic: Traffic, invoices: Invoice[]): Provider {
  const amountsOf = (measure: keyof Traffic[string]): Amounts =>
    new Map(Object.entries(traffic).map(([topic, bytes]) => [topic, bytes[measure] ?? 0]));
  const amounts = { produced: amountsOf('bytesIn'), sent: amountsOf('bytesOut'), retained: amountsOf('retainedBytes') };
  const lineOf = ([account, day, lineType, dollars, clusterId]: Invoice): BillLine => {
    const [{ service, charge }, amount] = [lineTypes[lineType], moneyFromDollars(dollars)];
    const blank = { resourceName: '', environmentId: '', product: '', unit: '', quantity: undefined };
    return {
      ...blank,
      provider: 'acme',
      account,
      day,
      lineType,
      service,
      charge,
      clusterId,
      resourceId: clusterId,
      amount,
      listAmount: amount,
    };
  };
  return {
    id: 'acme',
    focus: { providerName: 'Acme', serviceName: 'Acme Streams' },
    lineTypes,
    discovery: {
      list: async () => [{ id: ACME_CLUSTER }],
      async describe(_run, { settings, listed }) {
        const id = listed?.id ?? settings.read(clusterSettings).id;
        return id === ACME_CLUSTER
          ? { id, name: 'acme', environmentId: undefined, can: { builtInMetrics: true } }
          : undefined;
      },
    },
    usage(run, { id: clusterId }) {
      const [source, today] = ['metrics_api' as const, dayOf(run.now())];
      const firstKeptDay = addDays(today, -KEPT_DAYS);
      const usageOn = (day: Day): UsageDay => {
        const coverage = Math.min(1, (run.now() - startOfDay(day)) / DAY_MS);
        const complete = day < today;
        return usageDayOf(
          { clusterId, day, source, complete, part: complete ? undefined : 'start', coverage },
          amounts,
        );
      };
      return measured({
        source,
        firstKeptDay,
        whyUncovered: async () => notMeasured('failed', 'Acme has no metrics.', 'Wait.'),
        days: async (wanted) => wanted.filter((day) => day >= firstKeptDay && day <= today).map(usageOn),
        since: async () => ({ coverage: 1, topics: activityOf(amounts.sent, undefined) }),
      });
    },
    billing: {
      historyDays: 400,
      probe: async () => `${invoices.length} lines`,
      read: async (_run, { daysOf }) =>
        [...new Set(invoices.map(([account]) => account))].map((account) => {
          const days = daysOf(account);
          const lines = invoices.filter(([whose, day]) => whose === account && days.includes(day)).map(lineOf);
          return { provider: 'acme', account, days, lines };
        }),
    },
  };
}
