import { billingApi } from '../../collect/cost/bill.ts';
import { attempt, demand, measured } from '../../model/evidence.ts';
import { plural } from '../../model/format.ts';
import { addDays, dayOf } from '../../model/time.ts';
import { readBill } from '../../sources/confluent/billing.ts';
import { readLedger } from '../../store/cost/documents.ts';
import type { Probe } from '../doctor/probe.ts';
import { rateCardsOf } from './policies.ts';
import { noPrices } from './sync-gaps.ts';

/** Old enough for its charges to have arrived. */
const PROBED_DAYS_AGO = 4;

export const costProbes: Probe[] = [
  {
    subject: 'billing',
    required: false,
    scope: 'organisation',
    try: (run) =>
      attempt(async () => {
        const day = addDays(dayOf(run.startedAt), -PROBED_DAYS_AGO);
        return `${plural((await readBill(demand(billingApi(run)), [day])).length, 'line')} on ${day}`;
      }),
  },
  {
    subject: 'prices',
    required: false,
    scope: 'cluster',
    async try(run, cluster) {
      if (cluster.platform !== 'kafka') return undefined;
      const known = (await readLedger(run.workspace)).clusters.find(({ id }) => id === cluster.id);
      const cards = rateCardsOf(cluster.settings, known);
      return cards.length > 0 ? measured(plural(cards.length, 'rate card')) : noPrices(cluster.name);
    },
  },
];
