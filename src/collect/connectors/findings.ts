import { judgeConnectors } from '../../audit/connectors/judge-connector.ts';
import type { ConnectorFinding } from '../../model/connector.ts';
import type { Run } from '../../run/run.ts';
import type { Cluster } from '../cluster.ts';
import { collectConnectorSnapshot } from './snapshot.ts';

export { connectorKey } from '../../model/connector.ts';

export async function currentConnectorFindings(run: Run, cluster: Cluster): Promise<{ findings: ConnectorFinding[] }> {
  return { findings: judgeConnectors(await collectConnectorSnapshot(run, cluster)) };
}
