import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { daysOf, monthOf, monthPeriod } from '../../src/model/blocks.ts';
import { dayOf } from '../../src/model/time.ts';
import type { TestAcl } from '../rig/clients.ts';
import { startKafka } from '../rig/kafka.ts';
import { readCsv, scratchFolder, topicwise } from '../support/cli.ts';

const SETTINGS = `
owners: { order: [rules, writers] }
teams:
  - { team: Shop, principals: shop }
  - { team: Data, principals: "User:etl" }
`;

it("takes owners from a broker's ACLs, and shows them once the broker is gone", async () => {
  const kafka = await startKafka({ authorizer: true });
  onTestFinished(() => kafka.stop());
  const writes = (user: string, resourceName: string, patternType = 'LITERAL'): TestAcl => ({
    resourceType: 'TOPIC',
    resourceName,
    patternType,
    principal: `User:${user}`,
    operation: 'WRITE',
  });
  await kafka.clients.createTopics(['shop.orders', 'shop.carts', 'clicks', 'stray']);
  const acls = [writes('shop', 'shop.', 'PREFIXED'), writes('etl', 'clicks'), writes('etl', 'shop.carts')];
  await kafka.clients.createAcls(acls);
  await expect.poll(() => kafka.clients.listAcls()).toHaveLength(acls.length);

  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'topicwise.yaml'), SETTINGS);
  const total = String(100 * daysOf(monthPeriod(monthOf(dayOf(Date.now())))).length);
  const sync = await topicwise(
    ['cost', 'sync', '--brokers', kafka.bootstrap, '--tls=false', '--monthly-total', total],
    { cwd },
  );
  expect(sync).toMatchObject({ code: 0, stderr: expect.stringContaining('written by etl (Data), shop (Shop)') });

  await kafka.stop();
  await topicwise(['cost', 'export', '--out', 'cost.csv'], { cwd });
  expect(Object.fromEntries(readCsv(cwd, 'cost.csv').map((row) => [row.topic_name, row.team]))).toMatchObject({
    'shop.orders': 'Shop',
    'shop.carts': 'unowned',
    clicks: 'Data',
    stray: 'unowned',
  });
});
