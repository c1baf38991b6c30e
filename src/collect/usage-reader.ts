import type { NotMeasured } from '../model/evidence.ts';
import type { Day } from '../model/time.ts';
import type { LastHours, UsageDay, UsageSource } from '../model/usage.ts';

/** Where one cluster's usage comes from. Its calls throw a SourceError when the source is down. */
export interface UsageReader {
  source: UsageSource;
  /** No earlier day can be had, even when the source is up. */
  firstKeptDay: Day;
  /** For when the source answers, and has nothing on the cluster that can be believed. */
  whyUncovered(): Promise<NotMeasured>;
  /** Those of these days that the source covers, oldest first. */
  days(wanted: Day[]): Promise<UsageDay[]>;
  since(from: number): Promise<LastHours>;
}
