import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { CONFLUENT, LINE_TYPES } from '../../sources/confluent/line-types.ts';
import { listServiceAccounts } from '../../sources/confluent/owners.ts';
import type { Provider } from '../provider.ts';
import { billing } from './billing.ts';
import { unitLimits, units } from './capacity.ts';
import { cloudApi } from './cloud.ts';
import { discovery } from './discovery.ts';
import { size } from './size.ts';
import { partitionTotal, usage } from './usage.ts';

export const confluent = {
  id: CONFLUENT,
  focus: { providerName: 'Confluent', serviceName: 'Confluent Cloud' },
  lineTypes: LINE_TYPES,
  discovery,
  usage,
  partitionTotal,
  units,
  unitLimits,
  size,
  billing,
  principalNames: (run) => attempt(() => listServiceAccounts(demand(cloudApi(run)))).then(valueIfMeasured),
} satisfies Provider;
