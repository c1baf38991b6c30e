import type { Registry, SchemaVersion } from '../state/registry.ts';
import { type Estate, type Planted, plant } from './estate.ts';

function plantAll(
  estate: Estate,
  registry: Registry,
  versions: SchemaVersion[],
  verdict: Planted['verdict'],
  why: string,
): void {
  for (const { subject, version } of versions)
    plant(estate, 'schema', registry, `${subject}:${version}`, [verdict, why]);
}

/** They stay quiet, since the simulation has no Kafka port on which to look for their ids in other topics. */
function addUnusedSchemas(estate: Estate): void {
  const { registry, stagingRegistry } = estate;
  const gone = 'Its topic is on no cluster of the environment.';
  for (const topic of ['checkout.layaway.opened', 'wms-pallet-moves']) {
    plantAll(estate, registry, registry.addSubject(`${topic}-value`, [520, 410]), 'quiet', gone);
  }
  const heatmap = registry.addSubject('growth.heatmap.raw-value', [520, 410]);
  plantAll(estate, registry, heatmap.slice(0, 1), 'quiet', gone);
  plantAll(estate, registry, heatmap.slice(1), 'held', 'Its topic was written with it until 26 days ago.');
  for (let preview = 0; preview < 30; preview++) {
    for (const topic of ['checkout.order.placed', 'payments.capture.settled', 'identity.account.updated']) {
      const versions = stagingRegistry.addSubject(`pr-${2140 + preview * 7}.${topic}-value`, [200 - preview * 5]);
      plantAll(estate, stagingRegistry, versions, 'quiet', gone);
    }
  }
  const superseded = registry.addSubject('partner-feed-raw-value', [640, 480, 300, 150]).slice(0, -1);
  plantAll(estate, registry, superseded, 'quiet', 'Every record that was written with it has expired.');
}

function addNeededSchemas(estate: Estate): void {
  const { registry } = estate;
  const customers = registry.addSubject('customers-value', [400, 320, 200, 90]).slice(0, -1);
  plantAll(estate, registry, customers, 'held', 'Its topic is compacted, so old records never expire.');

  const address = registry.addSubject('address-value', [450]);
  plantAll(estate, registry, address, 'held', 'It has no topic, but orders-value references it.');
  const first = registry.addSubject('orders-value', [300]);
  registry.addSchema('orders-value', {
    ageDays: 1,
    references: [{ name: 'Address', subject: 'address-value', version: 1 }],
  });
  plantAll(estate, registry, first, 'held', 'Its successor was registered only yesterday.');

  const payments = registry.addSubject('payments-value', [380]);
  plantAll(estate, registry, payments, 'in_use', "Its topic is on the environment's second cluster.");

  // Both get id 100001, with different text, which is normal across contexts.
  for (const context of ['.dev', '.prod']) registry.addSubject(`:${context}:orders-value`, [60]);
}

export function addSchemas(estate: Estate): void {
  addUnusedSchemas(estate);
  addNeededSchemas(estate);
}
