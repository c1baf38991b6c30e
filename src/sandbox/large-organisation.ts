import { DAY } from './state/clock.ts';
import type { Cluster } from './state/cluster.ts';
import { Organisation } from './state/organisation.ts';
import { Random } from './state/random.ts';
import { type Flow, GiB, MiB, rhythm, TiB } from './state/traffic.ts';

/** Every count is for the whole organisation, and is spread over its clusters. */
export interface LargeSpec {
  topics?: number;
  clusters?: number;
  groups?: number;
  subjects?: number;
  /** In all; by default one for each subject. */
  versions?: number;
  connectors?: number;
  statements?: number;
  principals?: number;
  acls?: number;
  /** Everything has existed for longer than this. */
  days?: number;
  seed?: number;
  /**
   * `typical`: sizes over four orders of magnitude. `skewed`: one topic in a hundred moves nearly all the bytes.
   * `one-huge-topic`: the first has 20,000 partitions. `long-names`: every name is as long as Kafka allows.
   */
  shape?: 'typical' | 'skewed' | 'one-huge-topic' | 'long-names';
  now?: number;
}

const DEFAULTS = {
  topics: 1000,
  clusters: 1,
  groups: 0,
  subjects: 0,
  connectors: 0,
  statements: 0,
  principals: 20,
  acls: 0,
};
const DOMAINS = ['orders', 'payments', 'shipping', 'search', 'identity', 'catalog', 'billing', 'growth'];

/** One topic, connector or statement in this many is silent. */
const SILENT_EVERY = 10;

/** The topic, principal and so on with a given number. Numbers past the end wrap around. */
interface Estate {
  org: Organisation;
  spec: Required<Omit<LargeSpec, 'now'>>;
  random: Random;
  cluster(topic: number): Cluster;
  topicName(topic: number): string;
  principal(index: number): string;
}

function isSilent(index: number): boolean {
  return index % SILENT_EVERY === SILENT_EVERY - 1;
}

function bytesPerDay({ spec, random }: Estate, index: number): number {
  if (spec.shape === 'one-huge-topic' && index === 0) return 20 * TiB;
  if (spec.shape === 'skewed')
    return index % 100 === 0 ? random.magnitude(100 * GiB, TiB) : random.magnitude(MiB, 8 * MiB);
  return random.magnitude(2 * MiB, 20 * GiB);
}

function addTopic(estate: Estate, index: number): void {
  const { spec, random } = estate;
  const perDay = bytesPerDay(estate, index);
  const flow = (copies: number): Flow => (isSilent(index) ? 0 : rhythm(perDay * copies, { seed: spec.seed + index }));
  estate.cluster(index).addTopic(estate.topicName(index), {
    partitions: spec.shape === 'one-huge-topic' && index === 0 ? 20_000 : random.pick([1, 3, 6, 6, 12]),
    configs: index % 7 === 3 ? { 'cleanup.policy': 'compact' } : {},
    bytesIn: flow(1),
    bytesOut: flow(random.integer(1, 3)),
    retainedBytes: perDay * 7,
    // Given here, as working one out for each of 100,000 topics would slow the start.
    endOffset: 1_000_000_000,
    ageDays: spec.days + 30,
    producer: estate.principal(index),
    consumers: [estate.principal(index * 7 + 1)],
  });
}

function addGroup(estate: Estate, index: number): void {
  const stalled = index % 20 === 4;
  const position = stalled ? { stoppedAt: estate.org.clock.now() - 20 * DAY } : {};
  const members = stalled || isSilent(index) ? 0 : 2;
  estate.cluster(index).addGroup(`consumer-${index}`, { members, reads: { [estate.topicName(index)]: position } });
}

function addSubject(estate: Estate, index: number): void {
  const { subjects, versions, topics } = estate.spec;
  const count = Math.floor(versions / subjects) + (index < versions % subjects ? 1 : 0);
  const topic = index < topics ? estate.topicName(index) : `retired.stream-${index}`;
  const ages = Array.from({ length: count }, (_, version) => (400 * (count - version)) / count);
  estate.org.addRegistry().addSubject(`${topic}-value`, ages);
}

function addConnector(estate: Estate, index: number): void {
  estate.cluster(index).addConnector(`sink-${index}`, {
    records: isSilent(index) ? 0 : 1_000_000,
    config: {
      topics: estate.topicName(index),
      'kafka.auth.mode': 'SERVICE_ACCOUNT',
      'kafka.service.account.id': estate.principal(index),
      'aws.secret.access.key': `secret-${index}`,
    },
  });
}

const STATEMENTS_PER_POOL = 250;

function addStatement(estate: Estate, index: number): void {
  const { org } = estate;
  const pool = org.pools[Math.floor(index / STATEMENTS_PER_POOL)] ?? org.addPool({ maxCfu: 50 });
  const records = isSilent(index) ? 0 : 500_000;
  pool.addStatement(`statement-${index}`, {
    sql: `INSERT INTO \`${estate.topicName(index + SILENT_EVERY)}\` SELECT * FROM \`${estate.topicName(index)}\`;`,
    properties: { 'sql.current-catalog': org.environment.name, 'sql.current-database': estate.cluster(index).name },
    principal: estate.principal(index),
    recordsIn: records,
    recordsOut: records,
    cfus: 0.2,
  });
}

/** The first round lets each topic's producer write; later rounds let one more principal read. */
function addAcl(estate: Estate, index: number): void {
  const round = Math.floor(index / estate.spec.topics);
  estate.cluster(index).acls.add({
    resourceName: estate.topicName(index),
    principal: `User:${estate.principal((index % estate.spec.topics) + round)}`,
    operation: round === 0 ? 'WRITE' : 'READ',
  });
}

function estateOf(org: Organisation, spec: Estate['spec']): Estate {
  const clusters = Array.from({ length: spec.clusters }, () => org.addCluster({ ageDays: spec.days + 30 }));
  for (let index = 0; index < spec.principals; index++) org.addServiceAccount(`service-${index}`);
  return {
    org,
    spec,
    random: new Random(spec.seed),
    cluster(topic) {
      const cluster = clusters[Math.floor(((topic % spec.topics) * spec.clusters) / spec.topics)];
      if (!cluster) throw new RangeError('A large organisation needs at least one cluster and one topic.');
      return cluster;
    },
    topicName(topic) {
      const number = topic % spec.topics;
      const name = `${DOMAINS[number % DOMAINS.length]}.stream-${number}`;
      return spec.shape === 'long-names' ? `${name}.`.padEnd(249, 'x') : name;
    },
    principal: (index) => `sa-${(index % spec.principals) + 1}`,
  };
}

/** An organisation of any size, for benchmarks: Dedicated clusters in one environment, with every tenth topic silent. */
export function largeOrganisation({ now, ...given }: LargeSpec = {}): Organisation {
  const spec = { ...DEFAULTS, versions: given.subjects ?? 0, days: 365, seed: 1, shape: 'typical' as const, ...given };
  const estate = estateOf(new Organisation({ name: 'Large organisation', now }), spec);
  const parts: [number, (estate: Estate, index: number) => void][] = [
    [spec.topics, addTopic],
    [spec.groups, addGroup],
    [spec.subjects, addSubject],
    [spec.connectors, addConnector],
    [spec.statements, addStatement],
    [spec.acls, addAcl],
  ];
  for (const [count, add] of parts) {
    for (let index = 0; index < count; index++) add(estate, index);
  }
  return estate.org;
}
