import { attempt, measured } from '../../model/evidence.ts';
import { PROVIDERS } from '../../providers/registry.ts';
import { readLedger } from '../../store/cost/documents.ts';
import { plural } from '../../text/format.ts';
import type { Probe } from '../doctor/probe.ts';
import { rateCardsOf } from './policies.ts';

export const costProbes: Probe[] = [
  ...PROVIDERS.flatMap(({ billing }) => billing ?? []).map(
    (billing): Probe => ({
      subject: 'billing',
      required: false,
      scope: 'organisation',
      try: (run) => attempt(() => billing.probe(run)),
    }),
  ),
  {
    subject: 'prices',
    required: false,
    scope: 'cluster',
    async try(run, cluster) {
      const { rateCards } = cluster.provider;
      if (!rateCards) return undefined;
      const known = (await readLedger(run.workspace)).clusters.find(({ id }) => id === cluster.id);
      const cards = rateCardsOf(cluster.settings, known);
      return cards.length > 0 ? measured(plural(cards.length, 'rate card')) : rateCards.missing(cluster.name);
    },
  },
];
