import type { Provider } from '../provider.ts';
import { LINE_TYPES, rateCards, SELF_MANAGED } from './rate-card.ts';

export const selfManaged = {
  id: SELF_MANAGED,
  focus: { providerName: 'Self-managed', serviceName: 'Apache Kafka' },
  lineTypes: LINE_TYPES,
  runs: () => true,
  rateCards,
} satisfies Provider;
