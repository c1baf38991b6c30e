import type { Finding } from './finding.ts';

/** A Flink SQL statement. */
export interface Statement {
  name: string;
  /** A name can be used again. This cannot. */
  uid: string | undefined;
  environmentId: string;
  /** As in `aws.us-east-1`. */
  region: string;
  poolId: string | undefined;
  principal: string | undefined;
  phase: string;
  /** This and the properties can hold secrets, so they are never stored or shown as they are. */
  sql: string;
  properties: ReadonlyMap<string, string>;
  /** The topics for which the service reports its offsets. */
  offsetTopics: string[];
  /** The CFUs that it keeps however little it has to do, where that is set. */
  baselineCfus?: number;
  createdAt: number | undefined;
  updatedAt: number | undefined;
}

/** `UNKNOWN` is ours: a statement that shows no records, where that does not prove it idle. */
export const STATEMENT_CLASSES = ['IDLE', 'STUCK', 'SINK_ONLY', 'ACTIVE', 'STOPPED', 'UNKNOWN'] as const;
export type StatementClass = (typeof STATEMENT_CLASSES)[number];

/** Its `clusterId` is the environment's id. Each figure covers `windowHours`, and is undefined where not measured. */
export interface StatementFinding extends Finding {
  kind: 'statement';
  scannedAt: number;
  uid: string | undefined;
  region: string;
  poolId: string | undefined;
  principal: string | undefined;
  phase: string;
  classification: StatementClass;
  recordsIn: number | undefined;
  recordsOut: number | undefined;
  pendingRecords: number | undefined;
  cfuMinutes: number | undefined;
  maxCfus: number | undefined;
  baselineCfus?: number;
  windowHours: number;
  /** With secrets redacted. */
  sqlPreview: string;
  createdAt: number | undefined;
  /** Whether it can be resumed after a stop. */
  resumable: boolean;
}

/** A statement that is created again under its name starts afresh. */
export function statementKey({
  region,
  name,
  uid,
  createdAt,
}: Pick<Statement, 'region' | 'name' | 'uid' | 'createdAt'>): string {
  return `${region}/${name}/${uid ?? createdAt}`;
}

/** Every other phase, those that we have never seen included, may still use CFUs. */
export function isFinished(phase: string): boolean {
  return phase === 'COMPLETED' || phase === 'FAILED' || phase === 'STOPPED';
}
