export { type ConnectorDump, dumpConnectors } from './connector-dump.ts';
export { auditConnectors, type ConnectorReport, findIdleConnectors } from './connectors.ts';
export { auditFlink, findIdleStatements, type StatementReport } from './flink.ts';
export { auditProbes } from './probes.ts';
export {
  findAgedSchemas,
  findOverlappingSchemas,
  findUnusedSchemas,
  type OverlapReport,
  type SchemaReport,
} from './schema-reports.ts';
export { auditSchemas } from './schemas.ts';
