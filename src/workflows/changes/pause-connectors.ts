import type { Confirm, PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { judgeConnectors } from '../../audit/connectors/judge-connector.ts';
import { onlyOne } from '../../collect/clusters.ts';
import { collectConnectors, connectClusters } from '../../collect/connectors/connectors.ts';
import { connectorSnapshot, storedMarks } from '../../collect/connectors/snapshot.ts';
import { type Approval, wholeNumberIn } from '../../model/approval.ts';
import { groupBy } from '../../model/collections.ts';
import { type ConnectorFinding, type ConnectorMark, connectorKey } from '../../model/connector.ts';
import { SourceError } from '../../model/errors.ts';
import {
  type ChangeReport,
  inPhase,
  type Plan,
  type PlanItem,
  refused,
  unchanged,
  unlessObjected,
} from '../../model/plan.ts';
import { CONNECTOR_LIST } from '../../report/lists/formats.ts';
import { adviceOn, detailsOf, objectionsToStep } from '../../retire/objections.ts';
import type { Run } from '../../run/run.ts';
import { connectorChoiceSettings, forceSettings } from '../../settings/changes.ts';
import { changeChosen } from './change-chosen.ts';

const FILLS_DISK = "It follows a database's log, and a pause can fill that database's disk.";

/** `connectors pause`. */
export async function pauseConnectors(run: Run, confirm?: Confirm): Promise<ChangeReport> {
  const cluster = onlyOne(await connectClusters(run));
  const choice = { cluster, flag: connectorChoiceSettings.fields.names, format: CONNECTOR_LIST };
  return changeChosen(run, choice, { command: 'connectors pause', plan: planPause }, confirm);
}

async function planPause(context: PlanContext, approvals: Approval[]): Promise<Plan> {
  const [run, cluster] = [context.run, clusterOf(context)];
  const {
    answered,
    gaps: [gap],
  } = await collectConnectors(run, cluster);
  if (answered === 0 && gap) throw new SourceError(gap.cause, gap.detail, gap.nextStep);
  const snapshot = await connectorSnapshot(run, cluster, marksOf(await storedMarks(run, cluster), approvals));
  const [findings, gaps] = [judgeConnectors(snapshot), snapshot.gaps];
  const byName = groupBy(findings, ({ name }) => name);
  const { force } = run.settings.read(forceSettings);
  const items = approvals.map((approval): PlanItem => {
    const runtime = approval.cells.get('runtime');
    const [finding, twin] = (byName.get(approval.name) ?? []).filter((one) => one.runtime === (runtime ?? one.runtime));
    if (twin)
      return refused(approval.name, 'Both Confluent and your own workers run a connector of that name. Use the CSV.');
    return finding ? itemOf(finding, approval, force) : refused(approval.name, 'No such connector is listed.');
  });
  return { items, notes: items.some(({ refusal }) => refusal !== undefined) ? adviceOn(gaps) : [] };
}

/** A list's offsets replace the workspace's, but do not make it forget the use that it has seen. */
function marksOf(stored: ConnectorMark[], approvals: Approval[]): ConnectorMark[] {
  const lives = new Map(stored.map((mark) => [connectorKey(mark), mark.watch?.lastLifeAt]));
  const listed = approvals
    .flatMap(markIn)
    .map((mark) => ({ ...mark, watch: { lastLifeAt: lives.get(connectorKey(mark)) } }));
  return [...stored, ...listed];
}

/** The offsets that the list saw, to compare with. */
function markIn(approval: Approval): ConnectorMark[] {
  const { name, cells, listedAt } = approval;
  const offsetsDigest = cells.get('offsets_digest');
  if (offsetsDigest === undefined) return [];
  const runtime = cells.get('runtime') === 'self-managed' ? 'self-managed' : 'confluent';
  const idleRuns = wholeNumberIn(approval, 'idle_run_count') ?? 0;
  const stillSince = Date.parse(cells.get('still_since') ?? '') || listedAt;
  return [{ name, runtime, connectorId: cells.get('connector_id'), offsetsDigest, stillSince, idleRuns }];
}

function itemOf(finding: ConnectorFinding, approval: Approval, force: boolean): PlanItem {
  const { name, runtime, connectorId: id, state, capturesChanges } = finding;
  if ((approval.cells.get('connector_id') ?? id) !== id)
    return refused(name, 'It has been re-created since it was listed.');
  if (state === 'PAUSED' || state === 'STOPPED') return unchanged(name, `It is ${state.toLowerCase()} already.`);
  const isInBulk = approval.listedAt !== undefined;
  const objections = [
    ...detailsOf(objectionsToStep(finding, 'reversible')),
    ...(capturesChanges && isInBulk ? [`${FILLS_DISK} To pause it anyway, name it with --connectors.`] : []),
  ];
  const steps = inPhase(0, [{ action: 'pause-connector', connector: { name, runtime, id } }]);
  return unlessObjected({ name, steps, notes: capturesChanges ? [FILLS_DISK] : [] }, objections, force);
}
