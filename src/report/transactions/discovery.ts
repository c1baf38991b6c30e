import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { compareText, unique } from '../../model/collections.ts';
import type { Gap } from '../../model/evidence.ts';
import { HOUR_MS, MINUTE_MS } from '../../model/time.ts';
import type { TieSource, TopicTie, TransactionalApplication, TransactionGroups } from '../../model/transactions.ts';

/** In records. */
export interface Lag {
  max: number;
  final: number;
}

/** How one run's reading went. */
export interface Reading {
  /** Shorter than `--duration` where the run was interrupted. */
  windowMs: number;
  intervalMs: number;
  /** Those that were in use. */
  sources: TieSource[];
  /** The part of the ledger's count of transaction log records that earlier runs read. */
  earlierRecords: number;
  stateLag: Lag;
  offsetsLag: Lag;
}

export interface Discovery {
  result: TransactionGroups;
  ledger: Ledger;
  reading: Reading;
  gaps: Gap[];
}

/** As Go prints a duration: `15m0s`, `168h0m0s`, `1.5s`, `200ms`. */
export function goDuration(exactMs: number, precisionMs = 1): string {
  const ms = Math.round(exactMs / precisionMs) * precisionMs;
  if (ms > 0 && ms < 1000) return `${ms}ms`;
  const hours = ms >= HOUR_MS ? `${Math.floor(ms / HOUR_MS)}h` : '';
  const minutes = ms >= MINUTE_MS ? `${Math.floor((ms % HOUR_MS) / MINUTE_MS)}m` : '';
  return `${hours}${minutes}${(ms % MINUTE_MS) / 1000}s`;
}

export function topicsTied(applications: TransactionalApplication[], isMeant: (tie: TopicTie) => boolean): string[] {
  return unique(applications.flatMap(({ ties }) => ties.filter(isMeant).map(({ topic }) => topic))).sort(compareText);
}

/** Each input is credited to the strongest source that found it. */
export function recoveredInputsOf(applications: TransactionalApplication[]): { exactly: string[]; byName: string[] } {
  const isExact = ({ sources }: TopicTie): boolean => sources.includes('consumer-offsets-log');
  return {
    exactly: topicsTied(applications, (tie) => tie.role === 'reads' && isExact(tie)),
    byName: topicsTied(applications, (tie) => tie.role === 'reads' && !isExact(tie)),
  };
}
