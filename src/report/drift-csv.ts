import { type Drift, placeText } from '../model/declaration.ts';
import { toCsv } from './csv.ts';

export function driftCsv(drift: readonly Drift[]): string {
  return toCsv(drift, {
    drift: (row) => row.kind,
    cluster_id: (row) => row.clusterId,
    topic_name: (row) => row.topic,
    declared_in: (row) => row.declaredIn && placeText(row.declaredIn),
    setting: (row) => row.setting,
    declared: (row) => row.declared,
    live: (row) => row.live,
  });
}
