import type { ClusterRates } from '../cost/savings.ts';
import type { KeptBackup } from '../model/backup.ts';
import type { BillLine } from '../model/bill.ts';
import type { Retirement } from '../model/retirement.ts';
import type { EvidenceSource, Remark } from '../model/topic-change.ts';
import type { TopicFinding } from '../model/topic-finding.ts';
import type { CheckLimits } from '../settings/check.ts';

/** A consumer group on one topic. */
export interface Reader {
  group: string;
  running: boolean;
  /** Unread records. Undefined where that could not be seen. */
  lag: number | undefined;
  /** No partition has more unread records than this. */
  worstLag: number | undefined;
  /** Whether it has unread records from before the new retention time. Only the Kafka protocol tells. */
  isPassed?: boolean;
}

export interface SeenTopic {
  finding: TopicFinding;
  readers: Reader[];
  /** What is written on a mean day. Undefined without metrics, and only live ones count records. */
  daily: { bytes: number; records: number | undefined } | undefined;
}

/** What is known of one cluster, whether it was asked just now or comes from the workspace. */
export interface ClusterEvidence {
  source: EvidenceSource;
  topics: ReadonlyMap<string, SeenTopic>;
  /** A topic that is not among them is certain not to exist where the change applies. */
  provesAbsence: boolean;
  seesAllGroups: boolean;
  retirements: ReadonlyMap<string, Retirement>;
  /** The newest whole one of each topic. */
  backups: ReadonlyMap<string, KeptBackup>;
  bill: BillLine[];
  rates: ClusterRates;
  limits: CheckLimits;
  ownerOf(topic: string): string | undefined;
}

export const unsafe = (detail: string): Remark => ({ outcome: 'unsafe', detail });
export const unchecked = (detail: string): Remark => ({ outcome: 'unchecked', detail });
export const passed = (detail: string): Remark => ({ outcome: 'passed', detail });
