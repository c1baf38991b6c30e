import type { Advice } from '../model/advice.ts';
import { placeText } from '../model/declaration.ts';
import { isoTime } from '../model/time.ts';
import { moneyCell, toCsv } from './csv.ts';

export function adviceCsv(advice: readonly Advice[], scannedAt: number): string {
  const scanned = isoTime(scannedAt);
  return toCsv(advice, {
    kind: (row) => row.kind,
    cluster_id: (row) => row.clusterId,
    name: (row) => row.name,
    current: (row) => row.current,
    proposed: (row) => row.proposed,
    monthly_saving_usd: (row) => moneyCell(row.monthlySaving),
    one_off_saving_usd: (row) => moneyCell(row.oneOffSaving),
    owner: (row) => row.owner,
    reason: (row) => row.reason,
    risk: (row) => row.risk,
    apply_candidate: (row) => row.applyCandidate,
    estimated: (row) => row.estimated,
    price_basis: (row) => row.basis,
    freed_bytes: ({ frees }) => frees?.storedBytes && Math.round(frees.storedBytes),
    current_retention_ms: (row) => row.retention?.fromMs,
    proposed_retention_ms: (row) => row.retention?.toMs,
    topic_id: (row) => row.retention?.topicId,
    scanned_at: () => scanned,
    declared_in: (row) => row.declaredIn && placeText(row.declaredIn),
  });
}
