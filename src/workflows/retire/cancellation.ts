import type { PlanContext } from '../../apply/engine.ts';
import { effectiveSteps, type JournalRun, type JournalStep } from '../../model/journal.ts';
import { type PlanItem, unchanged } from '../../model/plan.ts';
import type { Retirement } from '../../model/retirement.ts';
import { type Past, planReversals, planUndo } from '../changes/reversal.ts';
import { retirementsAt, stepsSentFor, stepsToBegin, stepsToReach } from './stages.ts';

export interface Cancellation {
  retirement: Retirement;
  reason: string;
}

/** Takes back all that was done for each retirement, in whatever runs. */
export async function planCancellations(context: PlanContext, cancellations: Cancellation[]): Promise<PlanItem[]> {
  const sent = stepsSentFor(
    context,
    cancellations.map(({ retirement }) => retirement),
  );
  const pasts = cancellations.map(({ retirement: { topic } }) => pastOf(topic, sent.get(topic) ?? []));
  const reversals = await planReversals(context, pasts);
  return cancellations.flatMap(({ retirement, reason }, index): PlanItem[] => {
    const { item, leftAlone } = reversals[index] ?? { item: unchanged(retirement.topic), leftAlone: [] };
    if (item.refusal !== undefined) return [item];
    const cancelled: Retirement = { ...retirement, stage: 'cancelled', reason, endedAt: context.run.now() };
    const steps = [
      ...(retirement.stage === 'cancelling' ? [] : stepsToBegin({ ...cancelled, stage: 'cancelling' })),
      ...item.steps,
      ...stepsToReach(context, cancelled),
    ];
    return [{ ...item, steps, notes: [`Its retirement is cancelled. ${reason}`, ...item.notes] }, ...leftAlone];
  });
}

function pastOf(name: string, sent: JournalStep[]): Past {
  const turn = sent.findIndex(
    ({ step, outcome }) =>
      outcome === 'done' && step.action === 'record-stage' && step.retirement.stage === 'cancelling',
  );
  return turn < 0
    ? { name, forward: sent, backward: [] }
    : { name, forward: sent.slice(0, turn), backward: sent.slice(turn) };
}

/** Undoing one stage alone would leave the next `retire run` to repeat it, so the whole retirement is cancelled. */
export async function planCancellationOfRun(context: PlanContext, past: JournalRun): Promise<PlanItem[]> {
  const topics = new Set(effectiveSteps([past]).map(({ item }) => item));
  const recorded = (await retirementsAt(context)).filter(({ topic }) => topics.has(topic));
  const current = recorded.filter(({ firstRunId, stage }) => firstRunId <= past.id && stage !== 'cancelled');
  const reason = `Run ${past.id} was undone.`;
  const items = await planCancellations(
    context,
    current.map((retirement) => ({ retirement, reason })),
  );
  // A start that was cut short has tagged topics for which no retirement is recorded yet.
  const begun = new Set(
    recorded
      .filter(({ firstRunId, stage }) => stage !== 'cancelled' || firstRunId >= past.id)
      .map(({ topic }) => topic),
  );
  const strays = past.command === 'retire start' ? [...topics].filter((topic) => !begun.has(topic)) : [];
  return [...items, ...(await planUndo(context, past.id, new Set(strays)))];
}
