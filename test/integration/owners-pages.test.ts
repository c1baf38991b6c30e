import { expect, it, onTestFinished } from 'vitest';
import { addDays, dayOf } from '../../src/model/time.ts';
import { GiB, Organisation } from '../../src/sandbox/index.ts';
import { startBrowser } from '../rig/browser.ts';
import { openPage, rowsOf } from '../support/browser-page.ts';
import { costSandbox } from '../support/cost.ts';
import { startServer } from '../support/server.ts';

it("says where a topic's owner came from, and proposes rules for what has none", async () => {
  const org = new Organisation();
  const cluster = org.addCluster();
  for (const name of ['shop.orders', 'data.clicks']) cluster.addTopic(name, { bytesIn: GiB });
  const day = addDays(dayOf(Date.now()), -3);
  org.bill.lines.push({ day, lineType: 'KAFKA_NETWORK_WRITE', amount: 100, resourceId: cluster.id });
  const { configure, sync, env } = await costSandbox(org);
  configure({ teams: [{ shares: { Shop: 60, Data: 40 }, topics: 'shop.*' }] });
  await sync();
  const [browser, server] = await Promise.all([startBrowser(), startServer(['--home', String(env.TOPICWISE_HOME)])]);
  onTestFinished(async () => void (await Promise.all([browser.close(), server.stop()])));

  const page = await openPage(browser, server.url);
  await page.goto(`${server.url}#/topic?cluster=${cluster.id}&topic=shop.orders`);
  expect(await rowsOf(page, 'Why this team')).toEqual([
    ['Shop 60%, Data 40%', expect.any(String), 'Rule 1 of teams (topics shop.*).'],
  ]);
  await page.goto(`${server.url}#/team?team=unowned`);
  expect(await page.locator('pre').innerText()).toBe('  - team: "Data" # $50.00, 1 topic\n    topics: ["data.*"]');
});
