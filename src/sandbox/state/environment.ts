import { Cluster, type ClusterSpec } from './cluster.ts';
import { ComputePool, type PoolSpec } from './flink.ts';
import { Registry } from './registry.ts';
import type { World } from './world.ts';

export interface EnvironmentSpec {
  id?: string;
  name?: string;
  governance?: 'ESSENTIALS' | 'ADVANCED';
}

export class Environment {
  readonly id: string;
  readonly crn: string;
  name: string;
  governance: 'ESSENTIALS' | 'ADVANCED';
  readonly clusters: Cluster[] = [];
  readonly pools: ComputePool[] = [];
  registry: Registry | undefined;
  readonly #world: World;

  constructor(world: World, organisationCrn: string, spec: EnvironmentSpec) {
    this.#world = world;
    this.id = spec.id ?? world.nextId('env');
    this.crn = `${organisationCrn}/environment=${this.id}`;
    this.name = spec.name ?? `environment-${this.id.replace('env-', '')}`;
    this.governance = spec.governance ?? 'ADVANCED';
  }

  get privateClusters(): Cluster[] {
    return this.clusters.filter(({ network }) => network !== 'PUBLIC');
  }

  isPrivateIn({ cloud, region }: ComputePool): boolean {
    return this.privateClusters.some((cluster) => cluster.cloud === cloud && cluster.region === region);
  }

  addCluster(spec: ClusterSpec = {}): Cluster {
    const cluster = new Cluster(this.#world, this, spec);
    this.clusters.push(cluster);
    return cluster;
  }

  addPool(spec: PoolSpec = {}): ComputePool {
    const pool = new ComputePool(this.#world, this, spec);
    this.pools.push(pool);
    return pool;
  }

  /** An environment has at most one registry, so a second call returns the first. */
  addRegistry(id?: string): Registry {
    this.registry ??= new Registry(this.#world, this, id ?? this.#world.nextId('lsrc'));
    return this.registry;
  }
}
