import type { Finding } from './finding.ts';
import type { Watch } from './watch.ts';

/** Who runs a connector: Confluent, or the workers at CONNECT_URL. A name is unique only within one of them. */
export type ConnectRuntime = 'confluent' | 'self-managed';

export interface Connector {
  name: string;
  runtime: ConnectRuntime;
  /** `lcc-...`. Self-managed connectors have none. */
  id: string | undefined;
  type: 'source' | 'sink' | 'unknown';
  state: string;
  taskStates: string[];
  /** It can hold secrets, so it is never stored or shown as it is. Empty where the key may not read it. */
  config: ReadonlyMap<string, string>;
}

export type ConnectorClass = 'ACTIVE' | 'IDLE' | 'BASELINE' | 'FAILED' | 'NO_OFFSETS';

/** What one run remembers of a connector for the next. */
export interface ConnectorMark {
  name: string;
  runtime: ConnectRuntime;
  connectorId: string | undefined;
  /** Equal for equal offsets, whatever their order. Undefined where they were not read. */
  offsetsDigest: string | undefined;
  /** The first of the runs that have seen those offsets, and no records. */
  stillSince: number | undefined;
  /** The runs in a row that found it idle. */
  idleRuns: number;
  watch?: Watch;
}

export interface ConnectorFinding extends Finding, ConnectorMark {
  kind: 'connector';
  scannedAt: number;
  clusterName: string;
  environmentId: string | undefined;
  classification: ConnectorClass;
  type: Connector['type'];
  connectorClass: string | undefined;
  /** The service account that it runs as, where its config names one. */
  principal: string | undefined;
  state: string;
  taskCount: number;
  failedTaskCount: number;
  /** Moved in the last `windowDays`, by the metrics. */
  records: number | undefined;
  windowDays: number | undefined;
  /** It follows a database's log, which can fill that database's disk while the connector is paused. */
  capturesChanges: boolean;
}

export function connectorKey({ runtime, name }: Pick<Connector, 'runtime' | 'name'>): string {
  return `${runtime}/${name}`;
}

export function principalOf(connector: Connector): string | undefined {
  return connector.config.get('kafka.service.account.id') || undefined;
}

export function capturesChanges({ config, type }: Connector): boolean {
  const followsLog = /cdc|debezium|xstream|logminer/i.test(config.get('connector.class') ?? '');
  return type !== 'sink' && (followsLog || config.has('slot.name'));
}
