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
}
