import { beforeAll, describe, expect, test } from 'vitest';
import { demoOrganisation } from '../../src/sandbox/demo/index.ts';
import { routesOf } from '../../src/sandbox/http/router.ts';
import { allServices } from '../../src/sandbox/services/index.ts';
import { bareClients, sandboxFor } from '../support/sandbox-client.ts';
import { unexplained } from './exceptions.ts';
import { departuresIn, specsFolder } from './specs.ts';
import { visitEveryRoute } from './tour.ts';

beforeAll(() => void specsFolder());

describe('the sandbox', () => {
  test('answers every route as the specs say', async () => {
    const sandbox = await sandboxFor(demoOrganisation().org, { logBodies: true });
    await visitEveryRoute(sandbox);

    const served = sandbox.requests
      .filter(({ status = 500 }) => status < 300)
      .map(({ method, route }) => `${method} ${route}`);
    const routes = routesOf(allServices(7)).map(({ method, template }) => `${method} ${template}`);
    expect.soft(routes.filter((route) => !served.includes(route))).toEqual([]);
    expect(unexplained(departuresIn(sandbox.requests))).toEqual([]);
  });

  test('would be caught by the check if it did not', async () => {
    const sandbox = await sandboxFor(demoOrganisation().org, { logBodies: true });
    await bareClients(sandbox).kafka('/topics/orders?colour=red');
    const [request] = sandbox.requests;
    const reply = JSON.stringify({ ...JSON.parse(request.reply), partitions_count: 'six' });

    expect(unexplained(departuresIn([{ ...request, reply }]))).toEqual([
      expect.stringContaining('query parameter colour is not in the spec'),
      expect.stringContaining('reply/partitions_count must be integer'),
    ]);
  });
});
