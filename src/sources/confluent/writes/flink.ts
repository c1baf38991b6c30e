import type { SavedStatement } from '../../../model/change.ts';
import { writerFor } from '../../http/writer.ts';
import { type FlinkApi, statementsPath } from '../flink.ts';
import { type LiveStatement, statementPath } from '../flink-statement.ts';

/** The service answers 409 if the statement has changed since `live` was read. */
export function setStopped(api: FlinkApi, name: string, { whole }: LiveStatement, stopped: boolean): Promise<void> {
  const json = { ...whole, spec: { ...whole.spec, stopped } };
  return writerFor(api.reader).send('PUT', statementPath(api, name), { json });
}

export function deleteStatement(api: FlinkApi, name: string): Promise<void> {
  return writerFor(api.reader).send('DELETE', statementPath(api, name));
}

export function createStoppedStatement(api: FlinkApi, statement: SavedStatement): Promise<void> {
  const { name, sql, properties, poolId, principal } = statement;
  const json = {
    name,
    organization_id: api.organisationId,
    environment_id: api.environmentId,
    spec: { statement: sql, properties, compute_pool_id: poolId, principal, stopped: true },
  };
  return writerFor(api.reader).send('POST', statementsPath(api), { json });
}
