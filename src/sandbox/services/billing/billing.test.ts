import { expect, test } from 'vitest';
import { bareClients, sandboxFor } from '../../../../test/support/sandbox-client.ts';
import { GiB, Organisation } from '../../index.ts';

async function setUp(bill = {}, quirks = {}) {
  const org = new Organisation({ now: Date.parse('2026-06-10T12:00:00Z'), bill });
  org.addCluster({ units: 1 }).addTopic('orders', { bytesIn: 100 * GiB, retainedBytes: 1000 * GiB });
  const sandbox = await sandboxFor(org, { quirks });
  return (start, end, roles = undefined) =>
    bareClients(sandbox, roles).cloud(`/billing/v1/costs?start_date=${start}&end_date=${end}`);
}

test('the bill follows from the same usage as the metrics', async () => {
  const { body } = await (await setUp({ discount: 0.5 }))('2026-06-01', '2026-06-02');
  expect(body.data).toMatchObject([
    { line_type: 'KAFKA_NUM_CKUS', quantity: 24, original_amount: 69.6, amount: 34.8 },
    { line_type: 'KAFKA_NETWORK_WRITE', quantity: 100, resource: { id: 'lkc-1', environment: { id: 'env-1' } } },
    { line_type: 'KAFKA_STORAGE', quantity: 1000 * 24 * 3 },
  ]);
});

test('a recent day has only its credit', async () => {
  const { body } = await (await setUp({ creditPerDay: 5 }))('2026-06-09', '2026-06-11');
  expect(body.data).toMatchObject([{ start_date: '2026-06-09', line_type: 'PROMO_CREDIT', amount: -5 }]);
});

test('given lines replace the derived ones, in the older shape too', async () => {
  const lines = [{ day: '2026-06-01', lineType: 'KAFKA_BASE', amount: 7, resourceId: 'lkc-1' }];
  const { body } = await (await setUp({ lines }, { billShape: 'legacy' }))('2026-06-01', '2026-07-01');
  expect(body.data).toMatchObject([{ amount: 7, resource: { environment: 'env-1' }, environment: { id: 'env-1' } }]);
});

test('it refuses more than a month, more than a year back, and a key without the role', async () => {
  const costs = await setUp();
  expect((await costs('2026-02-01', '2026-03-02')).text).toContain('too far apart');
  expect((await costs('2025-06-01', '2025-06-30')).text).toContain('too far in the past');
  expect((await costs('2026-06-01', '2026-06-02', 'minimum')).status).toBe(403);
});
