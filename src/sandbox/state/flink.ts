import { uuidOf } from './random.ts';
import type { Flow, Level } from './traffic.ts';
import type { Age, Lifetime, World } from './world.ts';

export interface PoolSpec {
  id?: string;
  name?: string;
  cloud?: string;
  region?: string;
  maxCfu?: number;
  /** Whether the Metrics API has any series for it. */
  hasMetrics?: boolean;
}

export interface StatementSpec extends Age {
  sql?: string;
  phase?: string;
  principal?: string;
  properties?: Record<string, string>;
  recordsIn?: Flow;
  recordsOut?: Flow;
  pendingRecords?: Level;
  cfus?: number;
  /** When it stopped using CFUs. By default a statement in a final phase never ran. */
  endedAt?: number;
}

export interface Statement extends Required<Omit<StatementSpec, keyof Age | 'endedAt'>>, Lifetime {
  name: string;
  uid: string;
  stopped: boolean;
  resourceVersion: number;
  updatedAt: number;
  endedAt: number | undefined;
  /** A change that the service has accepted, and finishes after so many more reads. */
  transition?: { to: string; readsLeft: number };
}

export const FINAL_PHASES = ['COMPLETED', 'FAILED', 'STOPPED'];

export class ComputePool {
  readonly id: string;
  readonly crn: string;
  name: string;
  cloud: string;
  region: string;
  maxCfu: number;
  hasMetrics: boolean;
  readonly statements = new Map<string, Statement>();
  readonly deletedStatements: Statement[] = [];
  readonly #world: World;

  constructor(
    world: World,
    readonly environment: { id: string; crn: string },
    spec: PoolSpec,
  ) {
    this.#world = world;
    this.id = spec.id ?? world.nextId('lfcp');
    this.name = spec.name ?? `pool-${this.id.replace('lfcp-', '')}`;
    this.cloud = spec.cloud ?? 'AWS';
    this.region = spec.region ?? 'us-east-1';
    this.maxCfu = spec.maxCfu ?? 10;
    this.hasMetrics = spec.hasMetrics ?? true;
    this.crn = `${environment.crn}/flink-region=${this.flinkRegion}/compute-pool=${this.id}`;
  }

  /** `aws.us-east-1`: what a Flink key is scoped to. */
  get flinkRegion(): string {
    return `${this.cloud.toLowerCase()}.${this.region}`;
  }

  addStatement(name: string, spec: StatementSpec = {}): Statement {
    const { phase = 'RUNNING' } = spec;
    const createdAt = this.#world.birthOf({ ageDays: 25, ...spec });
    const endedAt = spec.endedAt ?? (FINAL_PHASES.includes(phase) ? createdAt : undefined);
    const statement: Statement = {
      name,
      uid: uuidOf(this.#world.nextId('statement')),
      sql: spec.sql ?? 'INSERT INTO `flink_output` SELECT * FROM `flink_input`;',
      phase,
      stopped: phase === 'STOPPED',
      principal: spec.principal ?? 'sa-flink',
      properties: spec.properties ?? {},
      recordsIn: spec.recordsIn ?? 0,
      recordsOut: spec.recordsOut ?? 0,
      pendingRecords: spec.pendingRecords ?? 0,
      cfus: spec.cfus ?? 1,
      resourceVersion: 1,
      createdAt,
      updatedAt: endedAt ?? createdAt,
      endedAt,
    };
    this.statements.set(name, statement);
    return statement;
  }

  deleteStatement(statement: Statement): void {
    statement.endedAt ??= this.#world.clock.now();
    this.statements.delete(statement.name);
    this.deletedStatements.push(statement);
  }

  everyStatementEver(): Statement[] {
    return [...this.statements.values(), ...this.deletedStatements];
  }
}
