import { expect, test } from 'vitest';
import { bareClients, sandboxFor } from '../../../../test/support/sandbox-client.ts';
import { Organisation } from '../../index.ts';

async function setUp() {
  const org = new Organisation();
  const state = org.addRegistry();
  const { registry } = bareClients(await sandboxFor(org, { quirks: { schemaTimestamps: 'everywhere' } }));
  const outcome = async (request, body = undefined) => {
    const reply = await registry(request, body);
    return reply.body.error_code ?? reply.status;
  };
  return { state, registry, outcome };
}

test('the bulk call stops at 1,000 rows, keeps to the default context, and gives times only when asked', async () => {
  const { state, registry } = await setUp();
  for (let index = 0; index < 1001; index++) state.addSchema(`s${index}`);
  state.addSchema(':.dev:s0');
  expect((await registry('/schemas?limit=5000')).body).toHaveLength(1000);
  expect((await registry('/schemas?offset=1000')).body).toEqual([
    expect.not.objectContaining({ ts: expect.anything() }),
  ]);
  const { body } = await registry('/schemas?subjectPrefix=:*:&offset=1000', undefined, {
    'confluent-accept-unknown-properties': 'true',
  });
  expect(body).toMatchObject([{ ts: expect.any(Number) }, { deleted: false }]);
});

test('deleting takes two steps, referrers first', async () => {
  const { state, outcome } = await setUp();
  state.addSchema('address');
  state.addSchema('orders', { references: [{ name: 'Address', subject: 'address', version: 1 }] });
  const steps = [
    ['address/versions/1', 42206],
    ['orders/versions/1?permanent=true', 40407],
    ['orders/versions/1', 200],
    ['orders/versions/1', 40406],
    ['address/versions/1', 200],
    ['address/versions/1?permanent=true', 42206],
    ['orders/versions/1?permanent=true', 200],
    ['address/versions/1?permanent=true', 200],
  ];
  for (const [path, expected] of steps)
    expect([path, await outcome(`DELETE /subjects/${path}`)]).toEqual([path, expected]);
  expect(state.versions()).toEqual([]);
});

test('an id can be chosen only in import mode, which needs force on a subject in use', async () => {
  const { state, outcome } = await setUp();
  state.addSchema('orders', { version: 2 });
  const first = { schema: '"string"', id: 20, version: 1 };
  expect(await outcome('POST /subjects/orders/versions', first)).toBe(42205);
  expect(await outcome('PUT /mode/orders', { mode: 'IMPORT' })).toBe(42205);
  expect(await outcome('PUT /mode/orders?force=true', { mode: 'IMPORT' })).toBe(200);
  expect(await outcome('POST /subjects/orders/versions', first)).toBe(200);
  expect(state.versions()).toMatchObject([{ id: 20, version: 1 }, { version: 2 }]);
});
