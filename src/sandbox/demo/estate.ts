import type { Cluster } from '../state/cluster.ts';
import type { ComputePool } from '../state/flink.ts';
import { Organisation } from '../state/organisation.ts';
import { digest, Random } from '../state/random.ts';
import type { Registry } from '../state/registry.ts';
import { TEAMS } from './teams.ts';

/** Something put into the demo on purpose, with the verdict that it deserves. */
export interface Planted {
  kind: 'topic' | 'group' | 'schema' | 'connector' | 'statement';
  /** The id of its cluster, registry or compute pool. */
  scope: string;
  /** For a schema, `subject:version`. */
  name: string;
  verdict: 'unused' | 'quiet' | 'in_use' | 'held' | 'unknown';
  why: string;
  /** What it takes to reach that verdict, beyond one scan with seven days of metrics. */
  needs?: 'usage history' | 'an earlier scan';
}

/** The demo organisation while it is being built. */
export interface Estate {
  org: Organisation;
  random: Random;
  core: Cluster;
  analytics: Cluster;
  recovery: Cluster;
  staging: Cluster;
  development: Cluster;
  registry: Registry;
  stagingRegistry: Registry;
  pool: ComputePool;
  planted: Planted[];
}

/** An id that looks like Confluent's, and is the same on every run. */
export function idFor(prefix: string, name: string): string {
  return `${prefix}-${Number.parseInt(digest(name).slice(0, 12), 16).toString(36).slice(0, 6)}`;
}

export function accountOf(service: string): string {
  return idFor('sa', service);
}

export function plant(
  estate: Estate,
  kind: Planted['kind'],
  scope: { id: string },
  name: string,
  [verdict, why, needs]: [Planted['verdict'], string, Planted['needs']?],
): void {
  estate.planted.push({ kind, scope: scope.id, name, verdict, why, needs });
}

export function emptyEstate(now: number | (() => number)): Estate {
  const bill = { discount: 0.08, supportPerMonth: 2400, creditPerDay: 25, readTierGb: 2000 };
  const org = new Organisation({ name: 'Example Shop (simulated)', now, bill });
  const named = (prefix: string, name: string): { id: string; name: string } => ({
    id: idFor(prefix, prefix + name),
    name,
  });
  const production = org.addEnvironment(named('env', 'production'));
  const staging = org.addEnvironment({ ...named('env', 'staging'), governance: 'ESSENTIALS' });
  const development = org.addEnvironment({ ...named('env', 'development'), governance: 'ESSENTIALS' });
  for (const { team, services } of TEAMS) {
    for (const service of services)
      org.addServiceAccount(service, { id: accountOf(service), description: `Run by ${team}` });
  }
  return {
    org,
    random: new Random(7),
    core: production.addCluster({ ...named('lkc', 'prod-core'), kind: 'Dedicated', units: 4 }),
    analytics: production.addCluster({ ...named('lkc', 'prod-analytics'), kind: 'Dedicated', units: 2 }),
    recovery: production.addCluster({ ...named('lkc', 'prod-recovery'), kind: 'Enterprise', region: 'us-west-2' }),
    staging: staging.addCluster({ ...named('lkc', 'staging'), kind: 'Standard' }),
    development: development.addCluster({ ...named('lkc', 'development'), kind: 'Basic', paysPerPartition: true }),
    registry: production.addRegistry(idFor('lsrc', 'production registry')),
    stagingRegistry: staging.addRegistry(idFor('lsrc', 'staging registry')),
    pool: production.addPool({ ...named('lfcp', 'streaming-sql'), maxCfu: 40 }),
    planted: [],
  };
}
