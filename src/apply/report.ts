import { hasSucceeded, type ItemReport, type PlanItem, type StepReport } from '../model/plan.ts';
import { scrub } from '../model/secrets.ts';
import { describeChange } from '../retire/change-text.ts';
import type { StepResults } from './execute.ts';

/** Without results, the item as it is planned. */
export function reportOf({ name, steps, refusal, forced, notes }: PlanItem, results?: StepResults): ItemReport {
  const reports = steps
    .toSorted((a, b) => a.phase - b.phase)
    .map(
      (step): StepReport => ({
        action: step.action,
        description: describeChange(step),
        ...(results?.get(step) ?? { outcome: results ? 'skipped' : 'planned' }),
      }),
    );
  const about = { name, forced, steps: reports, notes: [...notes, ...reports.flatMap(({ remark }) => remark ?? [])] };
  if (refusal !== undefined) return { ...about, status: 'refused', reason: scrub(refusal) };
  if (reports.length === 0) return { ...about, status: 'unchanged' };
  if (!results) return { ...about, status: 'planned' };
  const failed = reports.find(({ outcome }) => !hasSucceeded(outcome));
  return failed ? { ...about, status: 'failed', reason: failed.problem } : { ...about, status: 'done' };
}
