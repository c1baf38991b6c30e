import { type ChangeRequest, type Confirm, carryOut, type PlanContext } from '../../apply/engine.ts';
import { clusterTarget } from '../../apply/target.ts';
import { oneCluster } from '../../collect/clusters.ts';
import type { Run } from '../../collect/run.ts';
import type { Approval } from '../../model/approval.ts';
import type { ChangeReport, Plan } from '../../model/plan.ts';
import { TOPIC_LIST } from '../../report/lists/formats.ts';
import { topicChoiceSettings } from '../../settings/changes.ts';
import { namesOf, select } from './selection.ts';

export interface TopicChange {
  command: string;
  /** The options that make it another job than the same command on the same topics. */
  options?: unknown;
  kind?: ChangeRequest['kind'];
  plan(context: PlanContext, approvals: Approval[]): Promise<Plan>;
}

/** Carries out a change to the topics that `--topics` or `--input-file` name, on the one chosen cluster. */
export async function changeTopics(run: Run, change: TopicChange, confirm?: Confirm): Promise<ChangeReport> {
  const cluster = await oneCluster(run);
  const { chosen, notes } = select(run, topicChoiceSettings.fields.names, TOPIC_LIST, [cluster.id]);
  return carryOut(
    {
      command: change.command,
      kind: change.kind,
      target: clusterTarget(run, cluster),
      identity: [namesOf(chosen), change.options],
      notes,
      plan: (context) => change.plan(context, chosen),
    },
    confirm,
  );
}
