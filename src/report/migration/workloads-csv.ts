import type { Assessment, Workload } from '../../model/assessment.ts';
import { type Columns, moneyCell, toCsv } from '../csv.ts';

/** The 26 columns of find_migration_candidates.py, in its order. They are A to Z of the workbook. */
export function workloadColumns({ clusterId, currentCkus }: Assessment): Columns<Workload> {
  return {
    workload_id: (workload) => workload.id,
    workload_name: (workload) => workload.name,
    owner_team: (workload) => workload.team,
    principal_id: (workload) => workload.principal,
    current_cluster_name: () => clusterId,
    allocation_method: () => 'principal_id (Metrics API)',
    current_dedicated_monthly_cost_share: (workload) => moneyCell(workload.costShare),
    target_sla: (workload) => workload.targetSla,
    avg_ingress_mbps: (workload) => workload.avgIngressMbps,
    peak_ingress_mbps: (workload) => workload.peakIngressMbps,
    avg_egress_mbps: (workload) => workload.avgEgressMbps,
    peak_egress_mbps: (workload) => workload.peakEgressMbps,
    partitions: (workload) => workload.partitions,
    compacted_partitions: (workload) => workload.compactedPartitions,
    client_connections: (workload) => workload.connections,
    requests_per_sec: (workload) => workload.requestsPerSec,
    current_dedicated_ckus_context: () => currentCkus,
    needs_ksqldb: (workload) => workload.needsKsqldb,
    needs_dedicated_broker_config: (workload) => workload.needsDedicatedBrokerConfig,
    needs_public_networking: (workload) => workload.needsPublicNetworking,
    frequent_long_peaks: (workload) => workload.frequentLongPeaks,
    private_networking_pattern: (workload) => workload.privateNetworkingPattern,
    notes_blockers: ({ blockers, notes }) =>
      [...blockers.map((blocker) => `Stays on Dedicated: ${blocker}`), ...notes].join(' '),
    monthly_write_gb: (workload) => workload.monthlyWriteGb,
    monthly_read_gb: (workload) => workload.monthlyReadGb,
    monthly_storage_gb: (workload) => workload.storageGb,
  };
}

export function workloadsCsv(assessment: Assessment): string {
  return toCsv(assessment.workloads, workloadColumns(assessment));
}
