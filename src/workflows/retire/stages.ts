import type { PlanContext } from '../../apply/engine.ts';
import { clusterOf } from '../../apply/target.ts';
import { addTo } from '../../model/collections.ts';
import { effectiveSteps, type JournalStep } from '../../model/journal.ts';
import { inPhase, type Step } from '../../model/plan.ts';
import type { Retirement } from '../../model/retirement.ts';
import { announcementOf } from '../../retire/announcements.ts';
import { AFTER_INVERSE } from '../../retire/inverse.ts';
import { webhookSettings } from '../../settings/changes.ts';
import { storedRetirements } from '../../store/retirements.ts';

export const FORWARD_COMMANDS = ['retire start', 'retire run'];
export const CANCEL_COMMAND = 'retire cancel';

export async function retirementsAt({ run, place }: PlanContext): Promise<Retirement[]> {
  return (await storedRetirements.read(run.workspace, place.id)) ?? [];
}

/** Before all else, so that a run that is killed knows afterwards what it had begun. */
export function stepsToBegin(retirement: Retirement): Step[] {
  return inPhase(-1, [{ action: 'record-stage', retirement }]);
}

/** After all else: a stage counts, and its waiting period runs, only once its work is done and has been announced. */
export function stepsToReach(context: PlanContext, retirement: Retirement): Step[] {
  const { settings } = clusterOf(context);
  const hasWebhook = settings.read(webhookSettings).url !== undefined;
  return [
    ...inPhase(AFTER_INVERSE, hasWebhook ? [{ action: 'announce', text: announcementOf(retirement) }] : []),
    ...inPhase(AFTER_INVERSE + 1, [{ action: 'record-stage', retirement }]),
  ];
}

/** By topic, the steps that have been sent for each of these retirements, in order. */
export function stepsSentFor({ journal }: PlanContext, retirements: Retirement[]): Map<string, JournalStep[]> {
  const firstRunIds = new Map(retirements.map(({ topic, firstRunId }) => [topic, firstRunId]));
  const commands = new Map(journal.map(({ id, command }) => [id, command]));
  const sent = new Map<string, JournalStep[]>();
  for (const run of journal) {
    if (![...FORWARD_COMMANDS, CANCEL_COMMAND].includes(commands.get(run.undoes ?? run.id) ?? '')) continue;
    for (const entry of effectiveSteps([run])) {
      if (run.id >= (firstRunIds.get(entry.item) ?? Infinity)) addTo(sent, entry.item, entry);
    }
  }
  return sent;
}
