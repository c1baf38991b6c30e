import type { ConnectorFinding } from '../model/connector.ts';
import { isCandidate } from '../model/finding.ts';
import type { StatementFinding } from '../model/statement.ts';
import { isoTime } from '../model/time.ts';
import { costColumns, toCsv, verdictColumns } from './csv.ts';

function timeCell(time: number | undefined): string | undefined {
  return time === undefined ? undefined : isoTime(time);
}

function rounded(value: number | undefined): number | undefined {
  return value === undefined ? undefined : Number(value.toFixed(2));
}

export function connectorsCsv(findings: ConnectorFinding[]): string {
  return toCsv(findings, {
    connector_name: (row) => row.name,
    classification: (row) => row.classification,
    reason: (row) => row.reason,
    idle_candidate: isCandidate,
    state: (row) => row.state,
    task_count: (row) => row.taskCount,
    failed_tasks: (row) => row.failedTaskCount,
    connector_type: (row) => row.type,
    connector_class: (row) => row.connectorClass,
    records: (row) => rounded(row.records),
    window_days: (row) => row.windowDays,
    idle_run_count: (row) => row.idleRuns,
    cdc: (row) => row.capturesChanges,
    ...verdictColumns,
    cluster_name: (row) => row.clusterName,
    environment_id: (row) => row.environmentId,
    ...costColumns,
    scanned_at: (row) => isoTime(row.scannedAt),
    runtime: (row) => row.runtime,
    connector_id: (row) => row.connectorId,
    offsets_digest: (row) => row.offsetsDigest,
    still_since: (row) => timeCell(row.stillSince),
  });
}

function isIdleStatement(row: StatementFinding): boolean {
  return isCandidate(row) && row.classification !== 'STOPPED';
}

export function statementsCsv(findings: StatementFinding[]): string {
  return toCsv(findings, {
    statement_name: (row) => row.name,
    compute_pool_id: (row) => row.poolId,
    phase: (row) => row.phase,
    classification: (row) => row.classification,
    records_in: (row) => rounded(row.recordsIn),
    records_out: (row) => rounded(row.recordsOut),
    pending_records: (row) => rounded(row.pendingRecords),
    cfu_minutes_consumed: (row) => rounded(row.cfuMinutes),
    max_cfus: (row) => rounded(row.maxCfus),
    sql_preview: (row) => row.sqlPreview,
    created_at: (row) => timeCell(row.createdAt),
    idle_candidate: isIdleStatement,
    ...verdictColumns,
    ...costColumns,
    scanned_at: (row) => isoTime(row.scannedAt),
    window_hours: (row) => rounded(row.windowHours),
    region: (row) => row.region,
    statement_uid: (row) => row.uid,
    resumable: (row) => row.resumable,
  });
}
