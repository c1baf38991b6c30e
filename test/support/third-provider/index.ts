import type { BillLine, LineType } from '../../../src/model/bill.ts';
import { moneyFromDollars } from '../../../src/model/money.ts';
import type { Provider } from '../../../src/providers/provider.ts';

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

/** All that a new provider has to write. It runs the clusters named `acme`, and bills what the test lists. */
export function acme(invoices: Invoice[]): Provider {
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
    runs: ({ name }) => name === 'acme',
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
