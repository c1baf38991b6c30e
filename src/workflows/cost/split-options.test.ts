import { describe, expect, it } from 'vitest';
import { costSandbox, dollarsBy, dollarsOf } from '../../../test/support/cost.ts';
import { addDays, DAY_MS, HOUR_MS, startOfDay } from '../../model/time.ts';
import { GiB, Organisation } from '../../sandbox/index.ts';
import { explainCost } from './index.ts';

const DAY = '2026-12-20';
const NOW = startOfDay(DAY) + 6 * HOUR_MS;
const ON_DAY = { from: DAY, to: DAY };
/** A day of one MB a second. */
const MBPS = 86_400 * 2 ** 20;

/** One sync on the day itself, and one when its bill has come. */
async function syncedTwice(org: Organisation, settings: object, between = () => {}) {
  const workspace = await costSandbox(org, { clusterKey: true });
  workspace.configure(settings);
  await workspace.sync();
  workspace.sandbox.clock.advance(4 * DAY_MS);
  between();
  return { ...workspace, result: await workspace.sync() };
}

describe('reads charged to the readers', () => {
  const teams = [
    { team: 'shop', topics: ['orders'] },
    { team: 'finance', groups: ['billing', 'tax'] },
    { team: 'science', groups: ['models'] },
  ];
  const readers = { teams, cost: { read_cost: 'readers' } };
  const NEXT = { from: addDays(DAY, 1), to: addDays(DAY, 1) };

  /** Three groups and one client with no group each read all that is written. */
  function estate() {
    const org = new Organisation({ now: NOW });
    const cluster = org.addCluster({ kind: 'Dedicated' });
    cluster.addTopic('orders', { bytesIn: 6 * GiB, bytesOut: 24 * GiB, retainedBytes: 42 * GiB, endOffset: 1e8 });
    for (const id of ['billing', 'tax', 'stray']) cluster.addGroup(id, { members: 1, reads: ['orders'] });
    for (const day of [addDays(DAY, -1), DAY, NEXT.from]) {
      for (const lineType of ['KAFKA_NETWORK_READ', 'KAFKA_NUM_CKUS'])
        org.bill.lines.push({ day, lineType, amount: 100, resourceId: cluster.id });
    }
    return { org, cluster };
  }

  it('gives each team its groups, and the owner the rest and the time before the first scan', async () => {
    const { rows, run } = await syncedTwice(estate().org, readers);
    const reads = await rows({ lineTypes: ['KAFKA_NETWORK_READ'], to: NEXT.to });
    expect(dollarsBy(reads, 'date', 'team', 'attribution_method', 'reason')).toEqual({
      '2026-12-19 shop bytes_ratio reads_not_sampled': 100,
      '2026-12-20 shop bytes_ratio reads_not_sampled': 25,
      '2026-12-20 finance reader_ratio read_by_group': 37.5,
      '2026-12-20 shop bytes_ratio group_unowned': 18.75,
      '2026-12-20 shop bytes_ratio no_group': 18.75,
      '2026-12-21 finance reader_ratio read_by_group': 50,
      '2026-12-21 shop bytes_ratio group_unowned': 25,
      '2026-12-21 shop bytes_ratio no_group': 25,
    });
    expect(dollarsBy(await rows({ ...NEXT, lineTypes: ['KAFKA_NUM_CKUS'] }), 'team')).toEqual({
      finance: 40,
      shop: 60,
    });
    const [{ lines }] = await run((one) => explainCost(one, 'orders', { ...NEXT, lineTypes: ['KAFKA_NETWORK_READ'] }));
    expect(lines[0]).toMatchObject({ reader: 'finance', usage: 12 * GiB, totalUsage: 24 * GiB, unit: 'bytes' });
  });

  it('charges nothing for a reset to the end, of which the topic sent no byte', async () => {
    const { org, cluster } = estate();
    cluster.topic('orders').bytesOut = 18 * GiB;
    const models = cluster.addGroup('models', { reads: { orders: { offset: 0 } } });
    const { rows } = await syncedTwice(org, readers, () => models.positions.set('orders', {}));
    expect(dollarsBy(await rows({ ...NEXT, lineTypes: ['KAFKA_NETWORK_READ'] }), 'team')).toEqual({
      finance: 66.6667,
      shop: 33.3333,
    });
  });

  it('divides the reads of a group that two teams share', async () => {
    const shared = [teams[0], { shares: { finance: 75, audit: 25 }, groups: ['billing'] }, teams[1]];
    const { rows } = await syncedTwice(estate().org, { ...readers, teams: shared });
    expect(dollarsBy(await rows({ ...NEXT, lineTypes: ['KAFKA_NETWORK_READ'] }), 'team')).toEqual({
      finance: 43.75,
      audit: 6.25,
      shop: 50,
    });
  });

  it('splits a stored day again when its sample comes late, and when the option is turned off', async () => {
    const { sandbox, sync, rows, configure } = await costSandbox(estate().org, { clusterKey: true });
    const byTeam = async () => dollarsBy(await rows({ ...NEXT, lineTypes: ['KAFKA_NETWORK_READ'] }), 'team');
    configure(readers);
    await sync();
    sandbox.clock.advance(4 * DAY_MS);
    sandbox.faults.add({ path: /consumer-groups$/, fault: 'forbidden', times: 1 });
    expect((await sync()).gaps).toContainEqual(expect.objectContaining({ subject: 'readers', required: false }));
    expect(await byTeam()).toEqual({ shop: 100 });
    await sync();
    expect(await byTeam()).toEqual({ finance: 50, shop: 50 });
    configure({ teams });
    expect(dollarsBy(await rows(NEXT), 'team', 'reason')).toEqual({ 'shop measured': 200 });
  });

  it('says when reads stay with the owners for want of an earlier sample', async () => {
    const { sandbox, sync, configure } = await costSandbox(estate().org, { clusterKey: true });
    configure(readers);
    const said = async (days: number) => {
      sandbox.clock.advance(days * DAY_MS);
      return (await sync()).gaps.flatMap(({ subject, detail }) => (subject === 'readers' ? detail : [])).join();
    };
    expect(await said(0)).toContain('first sample');
    expect(await said(1)).toBe('');
    expect(await said(9)).toContain('last sampled on 2026-12-21');
  });

  it('asks for no group, table or link by default', async () => {
    const { sandbox } = await syncedTwice(estate().org, { teams });
    expect(sandbox.requests.filter(({ path }) => /groups|tableflow|links/.test(path))).toEqual([]);
  });
});

describe('capacity by the limit that binds', () => {
  const byLimit = { cost: { capacity_cost: 'binding_limit' } };

  /** One Standard unit carries 25 MB a second in, 75 out and 250 partitions, and costs $18 a day. */
  function estate(units: number, topics: Record<string, [partitions: number, mbpsIn: number, mbpsOut: number]>) {
    const org = new Organisation({ now: NOW });
    const cluster = org.addCluster({ kind: 'Standard' });
    for (const [name, [partitions, mbpsIn, mbpsOut]] of Object.entries(topics))
      cluster.addTopic(name, { partitions, bytesIn: mbpsIn * MBPS, bytesOut: mbpsOut * MBPS, retainedBytes: 1 });
    const line = { lineType: 'KAFKA_NUM_CKUS', amount: units * 18, quantity: units * 24, resourceId: cluster.id };
    org.bill.lines.push({ ...line, day: DAY }, { ...line, day: addDays(DAY, 1) });
    return org;
  }

  it.each<[string, number, Parameters<typeof estate>[1], Record<string, number>]>([
    [
      '2,000 idle partitions pay for their eight units',
      9,
      { idle: [2000, 0, 0], busy: [250, 10, 10] },
      { 'idle partition_limit': 144, 'busy partition_limit': 18 },
    ],
    [
      'the writer pays where ingress binds',
      4,
      { writer: [5, 75, 0], fanned: [200, 25, 225] },
      { 'writer ingress_limit': 54, 'fanned ingress_limit': 18 },
    ],
    [
      'units that no limit needs go by bytes',
      5,
      { fanned: [5, 0, 150], writer: [5, 10, 0] },
      {
        'fanned egress_limit': 36,
        'writer egress_limit': 0,
        'fanned spare_capacity': 50.625,
        'writer spare_capacity': 3.375,
      },
    ],
    [
      'partitions pay for the part of the only unit that they fill',
      1,
      { idle: [100, 0, 0], busy: [25, 1, 1] },
      { 'idle partition_limit': 7.2, 'busy partition_limit': 1.8, 'idle spare_capacity': 0, 'busy spare_capacity': 9 },
    ],
  ])('%s', async (_, units, topics, expected) => {
    const { rows } = await syncedTwice(estate(units, topics), byLimit);
    const split = await rows(ON_DAY);
    expect(dollarsBy(split, 'topic_name', 'attribution_method')).toEqual(expected);
    for (const { share, amount } of split) expect(Number(share) * units * 18).toBeCloseTo(Number(amount), 3);
  });

  it('goes by bytes on a day when no scan counted the partitions, and under an override', async () => {
    const { rows, configure } = await syncedTwice(estate(9, { idle: [2000, 0, 0], busy: [250, 10, 10] }), byLimit);
    expect(dollarsBy(await rows({ from: addDays(DAY, 1), names: ['busy'] }), 'attribution_method', 'reason')).toEqual({
      'bytes_ratio partitions_unknown': 162,
    });
    configure({ cost: { ...byLimit.cost, cost_mapping_overrides: { KAFKA_NUM_CKU: 'bytes_ratio' } } });
    expect(dollarsBy(await rows(ON_DAY), 'topic_name', 'reason')).toEqual({ 'busy measured': 162, 'idle measured': 0 });
  });
});

describe('Tableflow and mirror charges', () => {
  const toTopics = { cost: { add_on_cost: 'topics' } };

  function estate() {
    const org = new Organisation({ now: NOW });
    const [main, other] = [org.addCluster({ name: 'main' }), org.addCluster({ name: 'other' })];
    main.addTopic('orders', { bytesIn: 3 * GiB, retainedBytes: GiB });
    main.addTopic('clicks', { bytesIn: GiB, retainedBytes: 4 * GiB });
    main.addTopic('plain', { bytesIn: 50 * GiB, retainedBytes: GiB });
    main.addTableflow('orders');
    main.addTableflow('clicks');
    for (const [name, gib, link] of [
      ['a', 1, 'east'],
      ['b', 3, 'east'],
      ['c', 0, 'west'],
    ] as const) {
      other.addTopic(name, { bytesIn: gib * GiB, retainedBytes: GiB });
      main.addMirror(other, name, { link });
    }
    other.addTopic('unmirrored', { bytesIn: 9 * GiB });
    const bill = (lineType: string, resourceId = main.id, day = DAY) =>
      org.bill.lines.push({ day, lineType, amount: 100, resourceId });
    for (const type of ['NUM_TOPICS', 'DATA_PROCESSED', 'STORAGE']) bill(`TABLEFLOW_${type}`);
    for (const type of ['PER_LINK', 'WRITE']) bill(`CLUSTER_LINKING_${type}`);
    bill('CLUSTER_LINKING_READ', other.id);
    bill('TABLEFLOW_NUM_TOPICS', main.id, addDays(DAY, 1));
    return { org, main, other };
  }

  it('go to the topics that cause them, on the days that a scan listed those', async () => {
    const { org, main, other } = estate();
    const { sandbox, sync, rows, configure } = await costSandbox(org);
    const clusters = [main, other].map(({ id }) => {
      const { key, secret } = sandbox.credentials(id);
      return { id, rest_endpoint: sandbox.env(id).CONFLUENT_REST_ENDPOINT, api_key: key, api_secret: secret };
    });
    const { key, secret } = sandbox.credentials('tableflow');
    const connection = { clusters, tableflow: { api_key: key, api_secret: secret } };
    configure({ ...connection, ...toTopics });
    await sync();
    sandbox.clock.advance(4 * DAY_MS);
    await sync();
    expect(dollarsBy(await rows(ON_DAY), 'line_type', 'topic_name', 'reason')).toEqual({
      'TABLEFLOW_NUM_TOPICS orders tableflow_topic': 50,
      'TABLEFLOW_NUM_TOPICS clicks tableflow_topic': 50,
      'TABLEFLOW_DATA_PROCESSED orders tableflow_topic': 75,
      'TABLEFLOW_DATA_PROCESSED clicks tableflow_topic': 25,
      'TABLEFLOW_STORAGE orders tableflow_topic': 20,
      'TABLEFLOW_STORAGE clicks tableflow_topic': 80,
      'CLUSTER_LINKING_PER_LINK a mirror_topic': 25,
      'CLUSTER_LINKING_PER_LINK b mirror_topic': 25,
      'CLUSTER_LINKING_PER_LINK c mirror_topic': 50,
      'CLUSTER_LINKING_WRITE a mirror_topic': 25,
      'CLUSTER_LINKING_WRITE b mirror_topic': 75,
      'CLUSTER_LINKING_READ a mirror_source': 25,
      'CLUSTER_LINKING_READ b mirror_source': 75,
    });
    expect(dollarsBy(await rows({ from: addDays(DAY, 1) }), 'team', 'reason')).toEqual({
      'shared topics_unknown': 100,
    });
    expect(dollarsOf(await rows({ view: 'principal' }))).toBe(700);
    configure(connection);
    expect(dollarsBy(await rows(), 'team', 'reason')).toEqual({ 'shared no_driver': 700 });
  });
});
