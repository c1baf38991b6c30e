import type { Quirks } from '../../quirks.ts';
import type { Span } from '../../state/clock.ts';
import type { Organisation } from '../../state/organisation.ts';
import { amountIn, type Flow, type Level, meanIn } from '../../state/traffic.ts';

/** One time series. It has points only while it is `alive`, and where `valueIn` gives a number. */
export interface Series {
  labels: Record<string, string>;
  alive: Span;
  valueIn(from: number, until: number): number | undefined;
}

export interface SeriesRequest {
  org: Organisation;
  quirks: Quirks;
  /** Every label that the query filters or groups by. */
  labels: Set<string>;
}

export interface Resource {
  id: string;
  crn: string;
  series(request: SeriesRequest): Series[];
}

export interface Metric {
  name: string;
  resourceType: ResourceType;
  kind: 'counter' | 'gauge';
  unit: string;
  /** Without their `metric.` prefix. */
  labels: string[];
  sumOnly?: boolean;
  resources(org: Organisation): Resource[];
}

/** The labels of each kind of resource. The first identifies it. */
export const RESOURCE_LABELS = {
  kafka: ['kafka.id'],
  connector: ['connector.id'],
  compute_pool: ['compute_pool.id'],
  flink_statement: ['compute_pool.id', 'flink_statement.name', 'flink_statement.uid'],
  schema_registry: ['schema_registry.id'],
} as const;

export type ResourceType = keyof typeof RESOURCE_LABELS;

export const ALWAYS: Span = { from: -Infinity, until: Infinity };

export function counter(labels: Series['labels'], alive: Span, flow: Flow): Series {
  return { labels, alive, valueIn: (from, until) => amountIn(flow, from, until) };
}

export function gauge(labels: Series['labels'], alive: Span, level: Level): Series {
  return { labels, alive, valueIn: (from, until) => meanIn(level, from, until) };
}
