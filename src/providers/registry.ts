import type { LineType } from '../model/bill.ts';
import { confluent } from './confluent/index.ts';
import type { ProvidedCluster, Provider, RateCards } from './provider.ts';
import { selfManaged } from './self-managed/index.ts';

/** A cluster belongs to the first that runs it. */
export const PROVIDERS: Provider[] = [
  confluent,
  // It takes any cluster, so it comes last.
  selfManaged,
];

export function providerOf(cluster: ProvidedCluster): Provider {
  return PROVIDERS.find((provider) => provider.runs(cluster)) ?? selfManaged;
}

/** Days that a card has priced stay priced, even where the cluster's provider takes no cards or is a later release's. */
export function rateCardsOfProvider(id: string | undefined): RateCards {
  return PROVIDERS.find((provider) => provider.id === id)?.rateCards ?? selfManaged.rateCards;
}

export function declaredLineTypes(): [code: string, type: LineType][] {
  return PROVIDERS.flatMap(({ lineTypes }) => Object.entries(lineTypes));
}
