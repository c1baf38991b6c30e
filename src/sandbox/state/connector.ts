import { type Flow, KiB } from './traffic.ts';
import type { Age, Lifetime, World } from './world.ts';

export interface ConnectorSpec extends Age {
  id?: string;
  type?: 'source' | 'sink';
  state?: string;
  /** The state of each task. By default there is one, in the connector's own state. */
  tasks?: string[];
  trace?: string;
  /** Secrets go in as they are; the service masks those that it recognises. */
  config?: Record<string, string>;
  records?: Flow;
  recordBytes?: number;
  deadLetters?: Flow;
  /** `tracked` offsets move with `records`; `none` is an empty list; `unsupported` answers 403. */
  offsets?: 'tracked' | 'none' | 'unsupported';
  /** Whether the Metrics API has any series for it. */
  hasMetrics?: boolean;
}

export interface Connector extends Required<Omit<ConnectorSpec, keyof Age>>, Lifetime {
  name: string;
  /** The offsets that it was created with, as the text of a JSON array. */
  givenOffsets?: string;
}

export function newConnector(world: World, name: string, spec: ConnectorSpec): Connector {
  const { type = 'sink', state = 'RUNNING', tasks = [state] } = spec;
  return {
    name,
    id: spec.id ?? world.nextId('lcc'),
    type,
    state,
    tasks,
    trace: spec.trace ?? '',
    config: {
      name,
      'connector.class': type === 'sink' ? 'S3_SINK' : 'DatagenSource',
      'tasks.max': String(Math.max(1, tasks.length)),
      ...spec.config,
    },
    records: spec.records ?? 0,
    recordBytes: spec.recordBytes ?? KiB,
    deadLetters: spec.deadLetters ?? 0,
    offsets: spec.offsets ?? 'tracked',
    hasMetrics: spec.hasMetrics ?? true,
    createdAt: world.birthOf(spec),
  };
}
