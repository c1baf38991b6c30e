import { type ConnectorFacts, hasFailed, judgeConnector } from '../../audit/connectors/judge-connector.ts';
import type { Connector, ConnectorFinding, ConnectorMark } from '../../model/connector.ts';
import {
  attempt,
  demand,
  type Evidence,
  type Gap,
  gapsOf,
  measured,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { collector, type Run } from '../../run/run.ts';
import { connectorRuleSettings } from '../../settings/connectors.ts';
import { type ConnectorRecords, readConnectorRecords } from '../../sources/confluent/workload-metrics.ts';
import { type OffsetSample, sampleOffsets } from '../../sources/connect/connectors.ts';
import { storedFindings } from '../../store/findings.ts';
import { metricsApi } from '../cloud.ts';
import type { Cluster } from '../cluster.ts';
import { collectPartitionTotal } from '../partition-total.ts';
import { attemptIfOffered, sourceGaps } from '../side-sources.ts';
import { collectConnectors, connectApis } from './connectors.ts';

export interface ConnectorJudgement {
  findings: ConnectorFinding[];
  gaps: Gap[];
}

export function connectorKey({ runtime, name }: Pick<Connector, 'runtime' | 'name'>): string {
  return `${runtime}/${name}`;
}

/** Judged against what the last audit stored in the workspace. It stores nothing. */
export const currentConnectorFindings = collector(async (run, cluster: Cluster): Promise<ConnectorJudgement> => {
  const stored = await storedFindings.read(run.workspace, `connector/${cluster.id}`);
  return judgeConnectors(run, cluster, (stored?.findings ?? []) as ConnectorFinding[]);
});

/** Judges a cluster's connectors against the marks of an earlier run. It stores nothing. */
export async function judgeConnectors(run: Run, cluster: Cluster, marks: ConnectorMark[]): Promise<ConnectorJudgement> {
  const { connectors, gaps } = await collectConnectors(run, cluster);
  const metrics = await readRecords(run, cluster, connectors);
  const earlier = new Map(marks.map((mark) => [connectorKey(mark), mark]));
  let done = 0;
  const facts = await Promise.all(
    connectors.map(async (connector): Promise<ConnectorFacts> => {
      const activity = activityOf(connector, valueIfMeasured(metrics));
      // Offsets take a call each, and cannot change what the status or the metrics have settled.
      const offsets =
        hasFailed(connector) || activity?.records ? undefined : await readOffsets(run, cluster, connector);
      run.log.progress(`Connectors checked on ${cluster.name}`, ++done, connectors.length);
      return { connector, cluster, activity, offsets, earlier: earlier.get(connectorKey(connector)), now: run.now() };
    }),
  );
  const { thresholdRuns } = cluster.settings.read(connectorRuleSettings);
  return {
    findings: facts.map((one) => judgeConnector(one, thresholdRuns)),
    gaps: [...gaps, ...evidenceGaps(cluster, metrics, facts)],
  };
}

/** Custom connectors report to another dataset, so they have no series here however busy they are. */
function meteredId({ id, config }: Connector): string | undefined {
  const isCustom = config.get('confluent.connector.type') === 'CUSTOM' || config.has('confluent.custom.plugin.id');
  return isCustom || !id?.startsWith('lcc-') ? undefined : id;
}

function activityOf(connector: Connector, metrics: ConnectorRecords | undefined): ConnectorFacts['activity'] {
  const id = meteredId(connector);
  if (!metrics || id === undefined) return undefined;
  const { records, windowDays, firstDays } = metrics;
  return { records: records.get(id) ?? 0, windowDays, existsSince: firstDays.get(id) };
}

async function readRecords(
  run: Run,
  cluster: Cluster,
  connectors: Connector[],
): Promise<Evidence<ConnectorRecords | undefined>> {
  const ids = connectors.flatMap((connector) => meteredId(connector) ?? []);
  if (ids.length === 0) return measured(undefined);
  const metrics = await attempt(() => readConnectorRecords(demand(metricsApi(run)), ids, run.now()));
  if (!metrics.measured || metrics.value.records.size > 0) return metrics;
  // No series at all means silence only where the service is shown to cover the cluster.
  if ((await collectPartitionTotal(run, cluster)) !== undefined) return metrics;
  const nextStep = "Give the Cloud key's account the MetricsViewer role.";
  return notMeasured('denied', `The Metrics API has nothing for cluster ${cluster.name}.`, nextStep);
}

async function readOffsets(
  run: Run,
  cluster: Cluster,
  { runtime, name }: Connector,
): Promise<Evidence<OffsetSample> | undefined> {
  const api = (await connectApis(run, cluster)).find((one) => one.runtime === runtime);
  return api && attemptIfOffered(() => sampleOffsets(api, name));
}

/** Metrics and offsets stand in for each other, so a failure is required only where a connector has neither. */
function evidenceGaps(cluster: Cluster, metrics: Evidence<unknown>, facts: ConnectorFacts[]): Gap[] {
  const unmetered = facts.filter(({ activity }) => !activity).flatMap(({ offsets }) => offsets ?? []);
  const refusals = unmetered.filter((offsets) => !offsets.measured);
  const worst = refusals.find(({ cause }) => cause !== 'denied') ?? refusals[0];
  return [
    ...(worst
      ? sourceGaps(metrics, 'connector metrics', cluster.id)
      : gapsOf(metrics, { subject: 'connector metrics', clusterId: cluster.id, required: false })),
    ...(worst ? sourceGaps(worst, 'connector offsets', cluster.id) : []),
  ];
}
