import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Owners } from '../../cost/owners/owners.ts';
import { topicAcl } from '../../model/access.ts';
import type { Workload } from '../../model/assessment.ts';
import type { BillLine } from '../../model/bill.ts';
import { sumOf } from '../../model/collections.ts';
import type { Connector } from '../../model/connector.ts';
import type { Acl, Topic } from '../../model/inventory.ts';
import { type Load, LoadBuilder, type Rate } from '../../model/load.ts';
import { moneyFromDollars } from '../../model/money.ts';
import { DAY_MS, daysBetween, HOUR_MS, startOfDay } from '../../model/time.ts';
import { meaningOf } from '../../sources/confluent/line-types.ts';
import { GIB } from '../../text/format.ts';
import { assess } from './assess.ts';
import type { AssessmentPolicy, AssessmentSnapshot } from './snapshot.ts';

const MIB = 2 ** 20;
const START = startOfDay('2026-03-18');
const CRN = 'crn://c/cloud-cluster=lkc-1';
const PREFIX = `${CRN}/kafka=lkc-1/topic=`;

type Rates = Partial<Record<Rate, number | ((hourOfDay: number) => number)>>;

/** Two days. Ingress and egress are in MB a second. */
function loadOf(principals: Record<string, Rates>): Load {
  const hours = Array.from({ length: 48 }, (_, hour) => START + hour * HOUR_MS);
  const builder = new LoadBuilder(hours);
  for (const [id, rates] of Object.entries(principals)) {
    for (const [rate, level] of Object.entries(rates)) {
      for (const [index, hour] of hours.entries()) {
        const mean = typeof level === 'number' ? level : level(index % 24);
        builder.add(id, rate as Rate, hour, rate.endsWith('gress') ? mean * MIB : mean);
      }
    }
  }
  return builder.build({ source: 'metrics_api', peakMinutes: 1, unmeasured: [] }) as Load;
}

const topic = (name: string, partitionCount = 6): Topic => ({
  name,
  partitionCount,
  replicationFactor: 3,
  id: undefined,
  internal: false,
});
const writes = (principal: string, name: string, more: Partial<Acl> = {}): Acl => ({
  ...topicAcl(name, 'ALLOW', 'WRITE', `User:${principal}`),
  ...more,
});
const roles = (...grants: [string, string, string][]) => ({
  clusterCrn: CRN,
  topicCrnPrefix: PREFIX,
  bindings: grants.map(([principal, role, name]) => ({
    id: 'rb',
    principal: `User:${principal}`,
    role,
    crn: PREFIX + name,
  })),
});
const connector = (config: Record<string, string>): Connector => ({
  name: 'c',
  runtime: 'confluent',
  id: 'lcc-1',
  type: 'unknown',
  state: 'RUNNING',
  taskStates: [],
  config: new Map(Object.entries({ 'kafka.service.account.id': 'sa-1', ...config })),
});
const billed = (lineType: string, dollars: number, quantity: number, resourceId = 'lkc-1'): BillLine[] =>
  daysBetween('2026-03-10', '2026-03-19').map((day) => ({
    ...{
      day,
      resourceId,
      resourceName: '',
      environmentId: '',
      clusterId: resourceId,
      product: 'KAFKA',
      lineType,
      provider: 'confluent',
      account: '',
      ...meaningOf(lineType),
      quantity,
      unit: '',
    },
    amount: moneyFromDollars(dollars),
    listAmount: moneyFromDollars(dollars),
  }));

function assessed(snapshot: Partial<AssessmentSnapshot>, policy: Partial<AssessmentPolicy> = {}) {
  return assess(
    {
      takenAt: START + 2 * DAY_MS,
      cluster: { id: 'lkc-1', name: 'prod', kind: 'Dedicated', multiZone: true },
      ckus: 4,
      load: loadOf({ 'sa-1': { ingress: 1 } }),
      history: [],
      principalNames: new Map(),
      topics: [],
      policies: new Map(),
      retainedBytes: new Map(),
      unusedTopics: new Set(),
      acls: [],
      bindings: roles(),
      connectors: [],
      bill: [],
      enterpriseClusterIds: [],
      ...snapshot,
    },
    {
      ...{ excludeInternal: true, includeUsers: false, excludedPrincipals: [], ckuHourlyRate: 3, sla: '99.9' },
      ...{ facts: new Map(), figures: {}, teams: teamsBy([]) },
      ...policy,
    },
  ).assessment;
}

const column = <K extends keyof Workload>(workloads: Workload[], key: K) =>
  Object.fromEntries(workloads.map((workload) => [workload.name, workload[key]]));

const teamsBy = (rules) => new Owners({ rules }).on('lkc-1', '2027-01-01');

describe('ownership', () => {
  const topics = [topic('orders-a', 1), topic('orders-b', 10), topic('other', 100), topic('__internal', 1000)];

  it.each<[string, Partial<AssessmentSnapshot>, number]>([
    ['a literal ACL', { acls: [writes('sa-1', 'orders-a')] }, 1],
    ['a prefixed ACL', { acls: [writes('sa-1', 'orders-', { patternType: 'PREFIXED', operation: 'ALL' })] }, 11],
    ['an ACL on every topic', { acls: [writes('sa-1', '*')] }, 0],
    ['an ACL for everybody', { acls: [writes('*', 'other')] }, 0],
    ['an ACL to read', { acls: [writes('sa-1', 'other', { operation: 'READ' })] }, 0],
    ['an ACL on a group of that name', { acls: [writes('sa-1', 'other', { resourceType: 'GROUP' })] }, 0],
    [
      'a prefix less a denial',
      { acls: [writes('sa-1', 'o', { patternType: 'PREFIXED' }), writes('sa-1', 'other', { permission: 'DENY' })] },
      11,
    ],
    ['a role on a prefix', { bindings: roles(['sa-1', 'DeveloperWrite', 'orders*']) }, 11],
    [
      'a role on every topic, and one to read',
      { bindings: roles(['sa-1', 'ResourceOwner', '*'], ['sa-1', 'DeveloperRead', 'other']) },
      0,
    ],
    ["a connector's regex", { connectors: [connector({ 'topics.regex': 'orders-[b-z]' })] }, 10],
    ["a connector's prefix", { connectors: [connector({ 'topic.prefix': 'orders-' })] }, 11],
    [
      'three ways to one topic',
      {
        acls: [writes('sa-1', 'other')],
        bindings: roles(['sa-1', 'ResourceOwner', 'other']),
        connectors: [connector({ topics: 'other' })],
      },
      100,
    ],
  ])('follows %s', (_, access, partitions) => {
    expect(column(assessed({ topics, ...access }).workloads, 'partitions')).toEqual({
      'sa-1': partitions,
      '(unattributed)': 111 - partitions,
    });
  });

  it('notes a grant on every topic', () => {
    expect(assessed({ topics, acls: [writes('sa-1', '*')] }).workloads[0].notes).toContainEqual(
      expect.stringContaining('wildcard'),
    );
  });

  it('leaves out people and excluded accounts, and gives their topics to nobody', () => {
    const snapshot = {
      topics,
      load: loadOf({ 'sa-1': { ingress: 1 }, 'sa-2': { ingress: 2 }, 'u-1': { egress: 3 } }),
      acls: [writes('u-1', 'other')],
    };
    expect(column(assessed(snapshot, { excludedPrincipals: ['sa-2'] }).workloads, 'partitions')).toEqual({
      'sa-1': 0,
      '(unattributed)': 111,
    });
    expect(column(assessed(snapshot, { includeUsers: true }).workloads, 'id')).toMatchObject({
      'u-1': 'WLK-001',
      'sa-2': 'WLK-002',
    });
  });

  it('takes the team from a rule on the principal, else from its topics, else from a catch-all', () => {
    const load = loadOf({ 'sa-1': { ingress: 1 }, 'sa-2': { ingress: 1 }, 'sa-3': { ingress: 1 } });
    const teams = [{ team: 'orders', topics: ['orders-*'] }, { team: 'named', principals: ['sa-1'] }, { team: 'rest' }];
    const { workloads } = assessed(
      { topics, load, acls: [writes('sa-1', 'orders-a'), writes('sa-2', 'orders-b')] },
      { teams: teamsBy(teams) },
    );
    expect(column(workloads, 'team')).toMatchObject({ 'sa-1': 'named', 'sa-2': 'orders', 'sa-3': 'rest' });
  });

  it("shares topics so that partitions, storage and cost add up to the cluster's", () => {
    const anyTopics = fc.array(fc.tuple(fc.integer({ min: 1, max: 50 }), fc.nat(2 ** 30), fc.uniqueArray(fc.nat(6))), {
      maxLength: 20,
    });
    const addsUp = fc.property(anyTopics, fc.array(fc.nat(50), { maxLength: 5 }), (specs, rates) => {
      const { workloads, today } = assessed({
        topics: specs.map(([partitions], index) => topic(`t${index}`, partitions)),
        retainedBytes: new Map(specs.map(([, kilobytes], index) => [`t${index}`, kilobytes * 1024])),
        acls: specs.flatMap(([, , owners], index) => owners.map((owner) => writes(`sa-${owner}`, `t${index}`))),
        load: loadOf(Object.fromEntries(rates.map((ingress, index) => [`sa-${index}`, { ingress }]))),
      });
      expect(sumOf(workloads, ({ partitions = Number.NaN }) => Math.round(partitions * 100))).toBe(
        100 * sumOf(specs, ([partitions]) => partitions),
      );
      expect(sumOf(workloads, ({ storageGb = Number.NaN }) => storageGb)).toBeCloseTo(
        sumOf(specs, ([, kilobytes]) => kilobytes) / MIB,
        5,
      );
      expect(sumOf(workloads, ({ costShare = 0 }) => costShare)).toBe(today?.capacity);
    });
    fc.assert(addsUp);
  });
});

describe('sizing', () => {
  it('adds loads hour by hour, so a day shift and a night shift need one size and not two', () => {
    const load = loadOf({
      day: { ingress: (hour) => (hour < 12 ? 120 : 0) },
      night: { ingress: (hour) => (hour < 12 ? 0 : 120) },
    });
    expect(assessed({ load }).asIs?.enterprise).toMatchObject({
      units: 3,
      binding: 'ingress_mbps',
      needs: { ingress_mbps: 2.6 },
      meanBilledUnits: 2,
    });
  });

  it('fits a job of one hour a night, which the 95th percentile misses, and bills only that hour for it', () => {
    const { asIs } = assessed({ load: loadOf({ batch: { egress: (hour) => (hour === 2 ? 1260 : 0) } }) });
    expect(asIs?.enterprise).toMatchObject({ units: 7, binding: 'egress_mbps', meanBilledUnits: 30 / 24 });
    expect(asIs?.enterpriseCapacity).toBe(moneyFromDollars(1.25 * 730 * 2.25));
  });

  it('sizes and prices the traffic of people and excluded accounts, and charges it to no workload', () => {
    const load = loadOf({ 'sa-1': { ingress: 60 }, 'sa-2': { ingress: 60 }, 'u-1': { ingress: 120 } });
    const { asIs, workloads, today } = assessed({ load }, { excludedPrincipals: ['sa-2'] });
    expect(asIs).toEqual(assessed({ load }, { includeUsers: true }).asIs);
    expect(column(workloads, 'avgIngressMbps')).toEqual({ 'sa-1': 60, '(unattributed)': 180 });
    expect(workloads[0].costShare).toBe((today?.capacity ?? 0) / 4);
  });

  it('says what the size leaves out: a short burst, and the internal topics of applications', () => {
    const load = loadOf({ 'sa-1': { ingress: 1 } });
    Object.assign(load.principals.get('sa-1') ?? {}, { peakIngress: 600 * MIB });
    const topics = [topic('connect-offsets', 25), topic('__consumer_offsets', 50)];
    expect(assessed({ load, topics }).notes.join()).toMatch(/sa-1 \(10 eCKUs\).*leave out 25 partitions/);
  });

  it('keeps a blocked workload on Dedicated, whose units carry twice the requests', () => {
    const load = loadOf({ stays: { requests: 30_000 }, moves: { requests: 30_000 } });
    const { asIs, today } = assessed({ load }, { facts: new Map([['stays', { needsPublicNetworking: true }]]) });
    expect(asIs).toMatchObject({ enterprise: { units: 6 }, dedicated: { units: 3, binding: 'requests_per_sec' } });
    expect(asIs?.dedicatedRemainder).toBe(moneyFromDollars(3 * 3 * 730));
    expect(asIs?.saving).toBe(moneyFromDollars(730 * (4 * 3 - 3 * 3 - 4 * 2.25)));
    expect(today?.basis).toContain('DEDICATED_CKU_HOURLY_RATE');
  });

  it('finds ksqlDB and schema validation by itself, unless the user says otherwise', () => {
    const policy = {
      cleanupPolicy: 'delete',
      retentionMs: 1,
      retentionBytes: -1,
      segmentMs: 1,
      validatesSchemas: true,
    } as const;
    const snapshot = {
      topics: [topic('strict'), topic('_confluent-ksql-x_command_topic')],
      policies: new Map([['strict', policy]]),
      acls: [writes('sa-1', 'strict'), writes('sa-1', '_confluent-ksql-x', { patternType: 'PREFIXED' })],
    };
    expect(assessed(snapshot).workloads[0].blockers).toEqual([
      'It needs ksqlDB.',
      expect.stringContaining('schema validation, on strict'),
    ]);
    const facts = new Map([['sa-1', { needsKsqldb: false, needsDedicatedBrokerConfig: false }]]);
    expect(assessed(snapshot, { facts }).workloads[0].blockers).toEqual([]);
  });

  it('works it all out again without the unused topics', () => {
    const { asIs, withoutWaste } = assessed({
      topics: [topic('live', 2000), topic('dead', 80_000)],
      retainedBytes: new Map([['dead', 1000 * GIB]]),
      unusedTopics: new Set(['dead']),
    });
    expect(asIs).toMatchObject({
      enterprise: { units: 36, binding: 'partitions' },
      blockers: [expect.stringContaining('at most 10')],
    });
    expect(withoutWaste).toMatchObject({ enterprise: { units: 1 }, blockers: [] });
    expect((asIs?.enterpriseUsage ?? 0) - (withoutWaste?.enterpriseUsage ?? 0)).toBe(moneyFromDollars(1000 * 3 * 0.08));
  });

  it.each([
    ['AWS', true, {}, []],
    ['AWS', false, {}, [expect.stringMatching(/at most 10.*PNI/)]],
    ['AWS', false, { enterprise_max_units: 32 }, []],
    ['GCP', false, {}, [expect.stringMatching(/at most 10.*Dedicated\.$/)]],
  ])('caps Enterprise on %s, with PNI %s and the figures %j', (cloud, hasPni, figures, blockers) => {
    const cluster = { id: 'lkc-1', name: 'prod', kind: 'Dedicated', multiZone: true, cloud };
    const { asIs } = assessed({ cluster, hasPni, topics: [topic('wide', 40_000)] }, { figures });
    expect(asIs).toMatchObject({ enterprise: { units: 18 }, blockers });
  });

  it('blocks on too many ACLs, and takes two units for four nines', () => {
    const acls = Array.from({ length: 4001 }, (_, index) => writes('sa-1', `t${index}`));
    expect(assessed({ acls }, { sla: '99.99' }).asIs).toMatchObject({
      enterprise: { units: 2, binding: 'minimum' },
      blockers: [expect.stringContaining('4,001 ACLs')],
    });
  });

  it('gives no sizing, and blanks, where the topics are not known', () => {
    expect(assessed({ topics: undefined })).toMatchObject({
      asIs: undefined,
      workloads: [{ partitions: undefined, storageGb: undefined }],
    });
  });

  it('reaches back over stored days, so that a month-end job is sized for', () => {
    const history = daysBetween('2026-02-18', '2026-03-19').map((day) => ({
      day,
      coverage: 1,
      principals: {
        ids: ['month-end'],
        requestBytes: Float64Array.of(day === '2026-02-28' ? 300 * MIB * 86_400 : 0),
        responseBytes: Float64Array.of(0),
      },
    }));
    const { window, workloads, asIs } = assessed({ history });
    expect(window).toMatchObject({ from: startOfDay('2026-02-18'), hours: 30 * 24, estimatedHours: 28 * 24 });
    expect(workloads[0]).toMatchObject({
      name: 'month-end',
      avgIngressMbps: 10,
      peakIngressMbps: 300,
      frequentLongPeaks: true,
    });
    expect(asIs?.enterprise?.units).toBe(5);
  });
});

describe('prices', () => {
  const bill = [
    ...billed('KAFKA_NUM_CKUS', 240, 96),
    ...billed('KAFKA_NETWORK_READ', 24, 100),
    ...billed('CONNECT_CAPACITY', 999, 1),
  ];

  it("prefers the bill to the hourly rate, and counts only the cluster's Kafka lines", () => {
    const { today } = assessed({ bill: [...bill, ...billed('KAFKA_NUM_CKUS', 999, 24, 'lkc-2')] });
    expect(today).toMatchObject({ capacity: moneyFromDollars(7300), usage: moneyFromDollars(730), ckuHour: 2.5 });
  });

  it('does not count CKUs that the cluster has given up since as a saving', () => {
    expect(assessed({ bill, ckus: 2 }).today).toMatchObject({
      capacity: moneyFromDollars(3650),
      total: moneyFromDollars(3650 + 730),
      basis: expect.stringContaining('2 CKUs that it has now'),
    });
  });

  it('leaves the cost blank on another cluster type, though it bills the same line type', () => {
    expect(assessed({ bill, ckus: undefined })).toMatchObject({
      today: undefined,
      workloads: [{ costShare: undefined }],
      asIs: { saving: undefined },
    });
  });

  it("takes the user's figure, else the rate of the organisation's own Enterprise cluster, else the list price", () => {
    const lines = [...billed('KAFKA_NUM_CKUS', 48, 24, 'lkc-2'), ...billed('KAFKA_NETWORK_READ', 3, 100, 'lkc-2')];
    expect(
      assessed({ bill: lines, enterpriseClusterIds: ['lkc-2'] }, { figures: { read_gb: 0 } }).figures,
    ).toMatchObject({
      ecku_hour: { value: 2, basis: 'your bill' },
      read_gb: { value: 0, basis: 'your setting' },
      write_gb: { value: 0.05, basis: 'unconfirmed list price' },
    });
  });
});

describe('the recommendation', () => {
  const bill = (paid: number) =>
    billed('KAFKA_NUM_CKUS', 288 * paid, 96).map((line) => ({ ...line, listAmount: moneyFromDollars(288) }));
  const mustStay = { facts: new Map([['sa-1', { needsPublicNetworking: true }]]) };

  it('gives Enterprise the discount of the bill, and says so', () => {
    const [atList, discounted] = [assessed({ bill: bill(1) }), assessed({ bill: bill(0.65) })];
    expect(discounted.asIs.saving / atList.asIs.saving).toBeCloseTo(0.65, 3);
    expect(discounted.notes).toContainEqual(expect.stringContaining('discount of 35%'));
    expect(atList.notes).not.toContainEqual(expect.stringContaining('discount'));
    expect(assessed({ bill: bill(0.65) }, { figures: { ecku_hour: 2 } }).figures.ecku_hour.value).toBe(2);
  });

  it('buys no Enterprise cluster for the unattributed topics alone', () => {
    const { asIs, recommendation } = assessed({ topics: [topic('ownerless')] }, mustStay);
    expect(asIs.enterprise).toBeUndefined();
    expect(recommendation).toMatch(/^Stay, and shrink from 4 CKUs to 2\. That saves \$4,380.* No workload can move\.$/);
  });

  it.each([
    ['a move beats shrinking', {}, {}, /^Move to Enterprise\..* Staying and shrinking from 4 CKUs to 2 saves/],
    ['a move saves less than shrinking', {}, { figures: { ecku_hour: 8 } }, /^Stay, and shrink .* A move saves/],
    ['a move costs more', { ckus: 2 }, { figures: { ecku_hour: 8 } }, /^Stay on 2 CKUs\. A move costs/],
    ['the move is blocked', {}, { figures: { enterprise_max_units: 0.5 } }, /^Stay, and shrink .* cannot take/],
  ])('is one where %s', (_, snapshot, policy, expected) => {
    expect(assessed(snapshot, policy).recommendation).toMatch(expected);
  });
});
