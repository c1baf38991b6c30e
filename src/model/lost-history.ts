import type { Check } from './finding.ts';
import { dayOf } from './time.ts';

/** A cluster's stored observations were damaged, and with them went any sign of life that only they held. */
export interface LostHistory {
  at: number;
  /** The candidates of the audits that had weighed all of those observations, and so found no life in them. */
  candidates: Record<'topic' | 'group', string[]>;
}

/** Keeps what the lost observations may have held from becoming a candidate, until they would have expired. */
export function lostHistoryChecks(
  lost: LostHistory | undefined,
  kind: keyof LostHistory['candidates'],
  now: number,
  cycleMs: number,
): (name: string) => Check[] {
  if (!lost || now >= lost.at + cycleMs) return () => [];
  const candidates = new Set(lost.candidates[kind]);
  const detail = `What scans saw before ${dayOf(lost.at)} was lost with a damaged file, and may have shown use. It can be judged again on ${dayOf(lost.at + cycleMs)}.`;
  return (name) => (candidates.has(name) ? [] : [{ name: 'history', outcome: 'missing', detail }]);
}
