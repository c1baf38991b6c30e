import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { costSandbox, dollarsBy } from '../../../test/support/cost.ts';
import { inRun } from '../../../test/support/run.ts';
import { oneCluster } from '../../collect/clusters.ts';
import { DAY_MS, HOUR_MS, startOfDay } from '../../model/time.ts';
import { GiB, Organisation } from '../../sandbox/index.ts';
import { silentLog } from '../../text/log.ts';
import { readView } from '../../views/index.ts';
import { closeMonth } from '../cost/close.ts';
import { explainCost, showCost } from '../cost/index.ts';
import { topicsToMove } from '../migration/wave-topics.ts';
import { explainTopic } from '../topics/explain.ts';

const NOW = startOfDay('2026-12-20') + 10 * HOUR_MS;
const [DAY, LATER] = ['2026-12-17', '2026-12-23'];

/** Each day's $100 goes 50, 30 and 20 to three topics. */
async function estate() {
  const org = new Organisation({ now: NOW });
  const environment = org.addEnvironment({ name: 'production' });
  const [cluster, registry] = [environment.addCluster(), environment.addRegistry()];
  for (const [name, size] of Object.entries({ 'shop.orders': 5, 'shop.carts': 3, 'data.clicks': 2 })) {
    cluster.addTopic(name, { bytesIn: size * GiB });
  }
  const bill = (day) =>
    org.bill.lines.push({ day, lineType: 'KAFKA_NETWORK_WRITE', amount: 100, resourceId: cluster.id });
  bill(DAY);
  const cost = await costSandbox(org, { clusterKey: true, quirks: { catalogNeedsSchema: false } });
  const now = () => cost.sandbox.clock.now();
  return {
    ...cost,
    org,
    cluster,
    catalog: registry.catalog,
    entity: (topic) => `kafka_topic ${registry.id}:${cluster.id}:${topic}`,
    sheet: (text) => writeFileSync(join(cost.folder, 'owners.csv'), text),
    byTeam: async (day = DAY) => dollarsBy(await cost.rows({ from: day, to: day }), 'team'),
    /** Syncs on LATER, and again once that day is over and billed. */
    async syncLater() {
      cost.sandbox.clock.advance(3 * DAY_MS);
      await cost.sync();
      cost.sandbox.clock.advance(3 * DAY_MS);
      bill(LATER);
      return cost.sync();
    },
    /** With no key, as whoever only looks would run it. */
    async look(work, { withFile = true } = {}) {
      const warnings = [];
      const env = { TOPICWISE_HOME: cost.env.TOPICWISE_HOME, CONFIG_FILE: withFile ? cost.env.CONFIG_FILE : undefined };
      const result = await inRun({ env, now, log: { ...silentLog, warn: (text) => warnings.push(text) } }, work);
      return { result, warnings: warnings.join('\n') };
    },
  };
}

const teamTotals = async (run) =>
  Object.fromEntries((await showCost(run, 'team')).totals.map(({ key, amount }) => [key, amount / 10_000]));

it('gives cost, findings, waves and the page one owner, with shares and an environment', async () => {
  const { configure, sync, byTeam, run, cluster } = await estate();
  configure({
    teams: [
      { team: 'Elsewhere', environments: 'staging' },
      { shares: { Data: 33.33, Shop: '66.67%' }, topics: 'shop.orders', environments: 'production' },
    ],
  });
  const [finding] = (await run((one) => explainTopic(one, 'shop.orders'))).findings;
  expect(finding.owner).toBe('Shop');
  expect(finding.ownership).toMatchObject({
    owner: 'Shop 66.67%, Data 33.33%',
    basis: expect.stringMatching(/^Rule 2/),
  });
  await sync();
  expect(await byTeam()).toEqual({ Shop: 33.335, Data: 16.665, unowned: 50 });
  const { topics } = await run(async (one) => topicsToMove(one, await oneCluster(one)));
  expect(topics.filter(({ team }) => team).map(({ name, team }) => [name, team])).toEqual([['shop.orders', 'Shop']]);
  const page = await run((one) => readView(one, 'topic', { cluster: cluster.id, topic: 'shop.orders' }));
  expect(page.owners.map(({ owner }) => owner)).toEqual(['Shop 66.67%, Data 33.33%']);
});

it('follows a spreadsheet as it is edited, after the rules, and stops where it is gone', async () => {
  const { configure, sync, sheet, byTeam, look, folder } = await estate();
  configure({
    teams: [{ team: 'Ruled', topics: 'shop.carts' }],
    owners: { spreadsheet: 'owners.csv', topic_name: '<team>.*' },
  });
  sheet('topic,team\nshop.*,Shop\n');
  await sync();
  expect(await byTeam()).toEqual({ Shop: 50, Ruled: 30, data: 20 });
  expect((await sync()).splitDays).toBe(0);

  sheet('topic,team\nshop.orders,Data\nshop.typo,Data\n');
  const respelt = await look(teamTotals);
  expect(respelt.result).toEqual({ Data: 50, Ruled: 30, data: 20 });
  expect(respelt.warnings).toMatch(/"Data" \/ "data"[\s\S]*"shop.typo" \(line 3\)/);

  sheet('topic,team\nshop.orders,A\nshop.orders,B\n');
  const doubtful = await look(teamTotals);
  expect(doubtful.result).toEqual({ unowned: 50, Ruled: 30, data: 20 });
  expect(doubtful.warnings).toContain('Lines 2, 3 of owners.csv: it is given to A, B.');

  rmSync(join(folder, 'owners.csv'));
  await expect(look(teamTotals)).rejects.toThrow('Cannot read the spreadsheet of owners');
  expect((await look(teamTotals, { withFile: false })).result).toEqual({ Shop: 50, Ruled: 30, data: 20 });
});

describe('the Stream Catalog', () => {
  async function catalogued() {
    const made = await estate();
    made.catalog.owners.set(made.entity('shop.orders'), 'Shop');
    made.catalog.tags.set(made.entity('shop.carts'), new Set(['PII', 'team_Carts']));
    made.configure({
      owners: { order: 'catalog_tags, catalog_owner, topic_name', catalog_tags: 'team_<team>', topic_name: '*.<team>' },
    });
    return made;
  }

  it('is not asked unless the settings name it', async () => {
    const { configure, sync, byTeam, sandbox } = await catalogued();
    configure({});
    await sync();
    expect(await byTeam()).toEqual({ unowned: 100 });
    expect(sandbox.requests.filter(({ path }) => /catalog|acls|role-bindings/.test(path))).toEqual([]);
  });

  it('leaves the past to the owner of the time, on any page of its search', async () => {
    const { sync, syncLater, byTeam, catalog, entity, look, cluster } = await catalogued();
    const real = [...cluster.topics];
    cluster.topics.clear();
    for (let at = 0; at < 500; at++) cluster.addTopic(`idle-${at}`);
    for (const [name, topic] of real) cluster.topics.set(name, topic);
    await sync();
    catalog.owners.set(entity('shop.orders'), 'Payments');
    await syncLater();
    expect(await byTeam()).toMatchObject({ Shop: 50, Carts: 30, clicks: 20 });
    expect(await byTeam(LATER)).toMatchObject({ Payments: 50, Carts: 30, clicks: 20 });
    const [{ owners }] = (await look((run) => explainCost(run, 'shop.orders', { from: DAY, to: LATER }))).result;
    expect(owners.map(({ from, basis }) => `${from} ${basis}`)).toEqual([
      `${DAY} Its owner in the Stream Catalog is "Shop".`,
      `${LATER} Its owner in the Stream Catalog is "Payments".`,
    ]);
  });

  it('moves no money while it fails, and says so', async () => {
    const { sync, syncLater, byTeam, sandbox, look } = await catalogued();
    await sync();
    const lift = sandbox.faults.add({ path: '/catalog', fault: 'forbidden' });
    const { gaps } = await syncLater();
    expect(gaps.filter(({ required }) => required).map(({ subject }) => subject)).toEqual([
      'owners (catalog_tags)',
      'owners (catalog_owner)',
    ]);
    expect(await byTeam(LATER)).toEqual({ Shop: 50, Carts: 30, clicks: 20 });
    expect((await look(teamTotals)).warnings).toContain('its owners are those of 2026-12-20');
    sandbox.clock.advance(10 * DAY_MS);
    await expect(look((run) => closeMonth(run, '2026-12'))).rejects.toThrow(/not closed.*could not read catalog_tags/);
    sandbox.clock.advance(-10 * DAY_MS);
    lift();
    await sync();
    expect((await look(teamTotals)).warnings).toBe('');
  });
});

it('takes owners from who may write, and keeps them when one of its two lists is lost', async () => {
  const { org, cluster, configure, sync, syncLater, byTeam, sandbox, look } = await estate();
  const [shop, data] = ['shop-app', 'data-app'].map((name) => `User:${org.addServiceAccount(name).id}`);
  cluster.acls.add({ principal: shop, resourceName: 'shop.', patternType: 'PREFIXED', operation: 'WRITE' });
  for (const topic of ['shop.carts', 'data.*']) {
    org.roleBindings.add({ principal: data, role: 'DeveloperWrite', crn: cluster.crnOf('topic', topic) });
  }
  configure({
    teams: [
      { team: 'Shop', principals: 'shop-*' },
      { team: 'Data', principals: 'data-*' },
    ],
    owners: { order: ['rules', 'writers'] },
  });
  await sync();
  expect(await byTeam()).toEqual({ Shop: 50, unowned: 30, Data: 20 });
  expect((await look(teamTotals)).warnings).toMatch(/shop\.carts .* shop-app \(Shop\), data-app \(Data\)/);

  sandbox.faults.add({ path: '/role-bindings', fault: 'forbidden' });
  expect((await syncLater()).gaps).toContainEqual(
    expect.objectContaining({ subject: 'owners (writers)', required: true }),
  );
  expect(await byTeam(LATER)).toEqual({ Shop: 50, unowned: 30, Data: 20 });
});

it('proposes rules that claim what is unowned when pasted, and nothing of a later source', async () => {
  const { env, sync, sheet, show, byTeam } = await estate();
  const settings = 'owners: { spreadsheet: owners.csv }\nteams:\n  - { team: Other, groups: other }\n';
  writeFileSync(env.CONFIG_FILE, settings);
  sheet('topic,team\nshop.carts,Carts\n');
  await sync();
  const { proposal } = await show('topic', { teams: ['unowned'] });
  expect(proposal.amount).toBe(70 * 10_000);
  writeFileSync(env.CONFIG_FILE, settings + proposal.yaml);
  expect(await byTeam()).toEqual({ shop: 50, Carts: 30, data: 20 });
});

it.each([
  [{ teams: [{ shares: { A: 60, B: 30 }, topics: 'a' }] }, 'expected 100% in all, not 90%'],
  [{ teams: [{ shares: { A: 'half', B: 50 }, topics: 'a' }] }, 'expected a percentage'],
  [{ teams: [{ team: 'A', shares: { B: 100 }, topics: 'a' }] }, 'either team or shares'],
  [{ owners: { topic_name: '{team}.*' } }, 'a pattern with <team> in it once'],
  [{ owners: { order: ['spreadsheet'] } }, 'owners.spreadsheet is not set'],
  [{ teams: [{ team: 'A', topics: 'a' }], owners: { order: ['writers'] } }, 'leaves out rules'],
  [{ owners: { aliases: { A: 'x', B: 'x' } } }, '"x" stands for two teams'],
])('refuses %j', async (settings, message) => {
  const { configure, sync } = await estate();
  configure(settings);
  await expect(sync()).rejects.toThrow(message);
});
