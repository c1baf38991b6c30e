import type { Confirm, PlanContext } from '../../apply/engine.ts';
import { clusterOf, kafkaOf } from '../../apply/target.ts';
import { oneCluster } from '../../collect/clusters.ts';
import { type Approval, wholeNumberIn } from '../../model/approval.ts';
import { sumOf } from '../../model/collections.ts';
import { demand, measured } from '../../model/evidence.ts';
import { type Group, hasMembers } from '../../model/inventory.ts';
import {
  type ChangeReport,
  inPhase,
  type Plan,
  type PlanItem,
  refused,
  unchanged,
  unlessObjected,
} from '../../model/plan.ts';
import type { GroupFinding } from '../../model/topic-finding.ts';
import { GROUP_LIST } from '../../report/lists/formats.ts';
import { detailsOf, isObjection } from '../../retire/topic-recheck.ts';
import type { Run } from '../../run/run.ts';
import { forceSettings, groupChoiceSettings } from '../../settings/changes.ts';
import { findGroups } from '../../sources/kafka/groups/read-groups.ts';
import { judgeClusterGroups } from '../groups/audit.ts';
import { changeChosen } from './change-chosen.ts';
import { adviceOn, isMissing } from './review-topics.ts';
import { namesOf } from './selection.ts';

/** `groups delete`. It needs the Kafka protocol, since Confluent's REST API has no such call. */
export async function deleteGroups(run: Run, confirm?: Confirm): Promise<ChangeReport> {
  const choice = { cluster: await oneCluster(run), flag: groupChoiceSettings.fields.names, format: GROUP_LIST };
  return changeChosen(run, choice, { command: 'groups delete', plan: planDeletion }, confirm);
}

async function planDeletion(context: PlanContext, approvals: Approval[]): Promise<Plan> {
  const { force } = context.run.settings.read(forceSettings);
  const kafka = await kafkaOf(context);
  const { findings, gaps } = demand(await judgeClusterGroups(context.run, clusterOf(context)));
  const findingsByName = new Map(findings.map((finding) => [finding.name, finding]));
  // Read last, so that what undo would put back is as fresh as it can be.
  const groups = await findGroups(kafka, namesOf(approvals));
  const items = approvals.map((approval): PlanItem => {
    const { name } = approval;
    const found = groups.get(name) ?? measured(undefined);
    if (!found.measured) return refused(name, `${found.detail} ${found.nextStep}`);
    const group = found.value;
    if (!group) return unchanged(name, 'It does not exist.');
    if (hasMembers(group)) return refused(name, 'It has live members. Stop them first.');
    const isShare = group.type === 'share';
    const steps = inPhase(0, [
      { action: 'delete-group', commits: { group: name, offsets: isShare ? [] : group.offsets } },
    ]);
    const notes = isShare ? ["Undo cannot bring back a share group's positions."] : [];
    return unlessObjected({ name, steps, notes }, objectionsTo(group, approval, findingsByName.get(name)), force);
  });
  return { items, notes: items.some(({ refusal }) => refusal !== undefined) ? adviceOn(gaps) : [] };
}

function objectionsTo(group: Group, approval: Approval, finding: GroupFinding | undefined): string[] {
  if (!finding) return ['It appeared while it was being checked.'];
  const listed = wholeNumberIn(approval, 'committed_offsets');
  const committed = sumOf(group.offsets, ({ offset }) => offset);
  // The sum also falls when a topic is deleted or old offsets expire, and a group with none left has nothing to lose.
  if (listed !== undefined && listed !== committed && group.offsets.length > 0)
    return ['Its offsets have moved since it was listed.'];
  // Offsets that stand where an audit left them need no new proof of silence.
  const standsAsListed = listed === committed && approval.cells.get('verdict')?.toLowerCase() === 'unused';
  return detailsOf(finding.checks.filter((check) => isObjection(check) && !(standsAsListed && isMissing(check))));
}
