import type { Measure } from './bill.ts';

export const SPLIT_RULES = [
  'bytes_ratio',
  'retained_bytes_ratio',
  'partition_ratio',
  'even_split',
  'disabled',
] as const;
export type SplitRule = (typeof SPLIT_RULES)[number];

/** How one cluster's lines are split. It is plain JSON, so that a change can be told from its digest. */
export interface CostPolicy {
  missingMetrics: 'even_split' | 'skip';
  /** By line type, which is upper case. */
  overrides: Record<string, SplitRule>;
  excludedTopics: string[];
  retryLimit: number;
  /** The three options are absent where they are not set, which means the first of their values. */
  readCost?: 'owner' | 'readers';
  capacityCost?: 'bytes' | 'binding_limit';
  addOnCost?: 'shared' | 'topics';
}

/** A policy with what the providers say of their line types. */
export interface LinePolicy extends CostPolicy {
  measures?: ReadonlyMap<string, Measure>;
}
