import { DAY } from '../state/clock.ts';
import type { Cluster } from '../state/cluster.ts';
import type { Topic, TopicSpec } from '../state/topic.ts';
import { GiB, MiB, nightly, rhythm } from '../state/traffic.ts';
import { accountOf, type Estate } from './estate.ts';
import { DATA_TEAMS, PRODUCT_TEAMS, TEAMS, type TeamProfile } from './teams.ts';

export interface Workload extends TopicSpec {
  perDay: number;
  writer: string;
  readers: string[];
  retentionDays?: number;
  /** Its traffic was multiplied by `factor` that many days ago. */
  shift?: { daysAgo: number; factor: number };
}

const GROWTH_PER_DAY = 0.0015;

/** The topics whose cost has moved lately. */
const MOVERS = new Map<string, Partial<Workload>>([
  ['search.result.shown', { perDay: 150 * GiB, shift: { daysAgo: 11, factor: 3.2 } }],
  ['fulfilment.robot.telemetry', { perDay: 90 * GiB, shift: { daysAgo: 24, factor: 2.4 } }],
  ['growth.page.scrolled', { perDay: 260 * GiB, shift: { daysAgo: 17, factor: 0.25 } }],
  ['risk.signal.behaviour', { perDay: 120 * GiB, ageDays: 20 }],
]);

function partitionsFor(perDay: number): number {
  if (perDay > 80 * GiB) return 48;
  if (perDay > 20 * GiB) return 24;
  return perDay > 2 * GiB ? 12 : 6;
}

/** Lets the service's one consumer group read the topic. */
function subscribe(cluster: Cluster, service: string, topic: string, lag: number): void {
  const principal = `User:${accountOf(service)}`;
  const group = cluster.groups.get(service) ?? cluster.addGroup(service, { members: 4 });
  group.positions.set(topic, { lag });
  cluster.acls.add({ principal, resourceName: topic });
  cluster.acls.add({ principal, resourceType: 'GROUP', resourceName: service });
}

/** A topic in daily use, with its readers' groups and ACLs. */
export function addWorkload(estate: Estate, cluster: Cluster, name: string, workload: Workload): Topic {
  const { org, random } = estate;
  const { perDay, writer, readers, retentionDays = 7, shift, ...spec } = workload;
  const { startedAt } = org.clock;
  const trend = (at: number): number =>
    (1 + GROWTH_PER_DAY) ** ((at - startedAt) / DAY) *
    (shift && at >= startedAt - shift.daysAgo * DAY ? shift.factor : 1);
  const shape = {
    seed: random.integer(1, 1e6),
    peakHourUtc: random.between(15, 20),
    weekend: random.between(0.6, 0.9),
    trend,
  };
  for (const reader of readers) subscribe(cluster, reader, name, random.integer(0, 40));
  return cluster.addTopic(name, {
    partitions: partitionsFor(perDay),
    configs: retentionDays === 7 ? {} : { 'retention.ms': String(retentionDays * DAY) },
    bytesIn: rhythm(perDay, shape),
    bytesOut: rhythm(perDay * readers.length, shape),
    retainedBytes: (at) => Math.round(perDay * retentionDays * trend(at - (retentionDays * DAY) / 2)),
    producer: accountOf(writer),
    consumers: readers.map(accountOf),
    ...spec,
  });
}

function streamsOf({ domain, streams }: TeamProfile): string[] {
  return Object.entries(streams).flatMap(([entity, events]) => events.map((event) => `${domain}.${entity}.${event}`));
}

function snapshotsOf(perDay: number, readers: number): Partial<Workload> {
  return {
    configs: { 'cleanup.policy': 'compact' },
    bytesIn: nightly(perDay, { minutes: 120 }),
    bytesOut: nightly(perDay * readers, { minutes: 150 }),
    retainedBytes: 2 * perDay,
  };
}

function addTeam(estate: Estate, cluster: Cluster, profile: TeamProfile, neighbours: TeamProfile[]): void {
  const { random, registry, org } = estate;
  const { domain, services, volume } = profile;
  for (const name of streamsOf(profile)) {
    const perDay = random.magnitude(volume[0] * GiB, volume[1] * GiB);
    const writer = random.pick(services);
    const others = random.fraction() < 0.35 ? [random.pick(random.pick(neighbours).services)] : [];
    const readers = [...new Set([random.pick(services.filter((service) => service !== writer)), ...others])];
    const retentionDays = random.pick([3, 7, 7, 7, 14, 30]);
    const batch = name.endsWith('.snapshots') ? snapshotsOf(perDay, readers.length) : {};
    addWorkload(estate, cluster, name, { perDay, writer, readers, retentionDays, ...batch, ...MOVERS.get(name) });
    cluster.acls.add({ principal: `User:${accountOf(writer)}`, resourceName: name, operation: 'WRITE' });
    registry.addSubject(`${name}-value`, [random.integer(30, 600)]);
  }
  const principal = `User:${accountOf(services[0] ?? domain)}`;
  org.roleBindings.add({ principal, role: 'DeveloperRead', crn: cluster.crnOf('topic', `${domain}.*`) });
}

/** A little traffic on a few topics of every team. */
function addTestTraffic(estate: Estate, cluster: Cluster, topicsPerTeam: number, mostPerDay: number): string[] {
  return TEAMS.flatMap((profile) => {
    const [writer = '', ...readers] = profile.services;
    const names = streamsOf(profile).slice(0, topicsPerTeam);
    for (const name of names) {
      const perDay = estate.random.magnitude(20 * MiB, mostPerDay);
      addWorkload(estate, cluster, name, { perDay, writer, readers: readers.slice(0, 1), partitions: 3 });
    }
    return names;
  });
}

/** Everything that is simply in use. */
export function addWorkloads(estate: Estate): void {
  const { core, analytics, recovery, staging, development, stagingRegistry, org } = estate;
  for (const profile of PRODUCT_TEAMS) addTeam(estate, core, profile, PRODUCT_TEAMS);
  for (const profile of DATA_TEAMS) addTeam(estate, analytics, profile, DATA_TEAMS);
  for (const name of addTestTraffic(estate, staging, 5, 4 * GiB)) stagingRegistry.addSubject(`${name}-value`, [40]);
  addTestTraffic(estate, development, 2, 300 * MiB);

  const critical = [...core.topics.keys()].filter((name) =>
    /^(checkout\.order|payments\.(ledger|capture))\./.test(name),
  );
  for (const name of critical) recovery.addMirror(core, name, { link: 'core-to-recovery' });

  // One topic that no team claims, and one whose cost ended a few weeks ago.
  addWorkload(estate, core, 'partner-feed-raw', {
    perDay: 35 * GiB,
    writer: 'product-service',
    readers: ['pricing-service'],
  });
  const gone = { perDay: 70 * GiB, writer: 'web-tracker', readers: [], deletedAt: org.clock.daysAgo(26) };
  addWorkload(estate, analytics, 'growth.heatmap.raw', gone);
}
