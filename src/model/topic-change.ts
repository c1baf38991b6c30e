import type { Verdict } from './finding.ts';
import type { Money } from './money.ts';

/** What `check` reads and answers. All of it is plain JSON. */

export const RETENTION_KEYS = ['retention.ms', 'retention.bytes', 'cleanup.policy'] as const;
export type RetentionKey = (typeof RETENTION_KEYS)[number];

/** Null stands for a value that is computed later. A value that is absent is the broker's default. */
export interface TopicShape {
  topic: string | undefined;
  partitions: number | null | undefined;
  configs: Partial<Record<RetentionKey, string | null>>;
}

export interface Location {
  file?: string;
  line?: number;
}

export interface TopicChange extends Location {
  /** `forget` leaves the topic where it is, and stops managing it. */
  action: 'create' | 'update' | 'replace' | 'destroy' | 'forget' | 'unknown';
  address: string;
  before?: TopicShape;
  after?: TopicShape;
  /** Why the edit has this effect, where that is not plain. */
  cause?: string;
  /** Whoever applies the files may give the topic another name. */
  nameIsAssumed?: true;
  clusterId?: string;
}

/** Something that may hide a change to a topic. */
export interface Blindspot extends Location {
  detail: string;
}

export interface TopicChanges {
  changes: TopicChange[];
  blindspots: Blindspot[];
}

/** The gravest comes first. */
export const CHECK_OUTCOMES = ['unsafe', 'unchecked', 'passed'] as const;
export type CheckOutcome = (typeof CHECK_OUTCOMES)[number];

export interface Remark {
  outcome: CheckOutcome;
  detail: string;
}

export interface CheckedChange extends TopicChange {
  topic: string | undefined;
  outcome: CheckOutcome;
  remarks: Remark[];
  verdict: Verdict | undefined;
  owner: string | undefined;
  /** What the bill would gain, or lose if it is negative. Undefined where it is not known. */
  monthlyDifference: Money | undefined;
  /** What that figure leaves out, or why there is none. */
  unpriced: string | undefined;
  /** Undefined where they could not be seen. */
  readers: string[] | undefined;
  writers: string[] | undefined;
  /** The connectors, statements and mirrors that name it, whether they read or write. */
  usedBy: string[];
  /** For a destroy or a replace: the newest whole backup, or null if there is none. */
  backup?: { savedAt: number; records: number } | null;
}

export interface EvidenceSource {
  clusterId: string;
  clusterName: string;
  from: 'live' | 'workspace';
  ageMs: number;
  stale: boolean;
}

export interface CheckReport {
  outcome: CheckOutcome;
  /** The gravest first. */
  changes: CheckedChange[];
  blindspots: Blindspot[];
  evidence: EvidenceSource[];
  /** The sum of those that are known. */
  monthlyDifference: Money | undefined;
}

export function destroys({ action }: TopicChange): boolean {
  return action === 'destroy' || action === 'replace';
}

export function topicOf({ before, after }: TopicChange): string | undefined {
  return (before ?? after)?.topic;
}

export function gravest(outcomes: CheckOutcome[]): CheckOutcome {
  return CHECK_OUTCOMES.find((outcome) => outcomes.includes(outcome)) ?? 'passed';
}

/** Other settings can hold secrets, so only these are kept, and only in the form that Kafka takes. */
export function retentionConfigsOf(
  configs: Record<string, string | null>,
  isHidden: (key: RetentionKey) => boolean,
): TopicShape['configs'] {
  const kept: TopicShape['configs'] = {};
  for (const key of RETENTION_KEYS) {
    const value = configs[key]?.replace(/[\s[\]]/g, '');
    const form = key === 'cleanup.policy' ? /^(compact|delete)([,_](compact|delete))?$/ : /^-?\d{1,19}$/;
    if (isHidden(key)) kept[key] = null;
    else if (key in configs) kept[key] = value !== undefined && form.test(value) ? value : null;
  }
  return kept;
}
