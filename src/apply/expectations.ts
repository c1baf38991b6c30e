import { daysUntilEmpty } from '../cost/expiry.ts';
import { unique } from '../model/collections.ts';
import type { Plan, Step } from '../model/plan.ts';
import type { Expectation, Reduction } from '../model/saving.ts';
import { DAY_MS } from '../model/time.ts';
import { kindReducedBy } from '../retire/reductions.ts';
import { storedAdvice } from '../store/advice.ts';
import { storedFindings } from '../store/findings.ts';
import type { Target } from './target.ts';

type Promises = Map<string, Expectation & { toMs?: number }>;

/** Puts what the latest scan promised beside each step that should save money, so that the journal keeps it. */
export async function withExpectations(target: Target, plan: Plan): Promise<Plan> {
  const kinds = unique(plan.items.flatMap(({ steps }) => steps.flatMap((step) => kindReducedBy(step) ?? [])));
  const promises = new Map<string | undefined, Promises | undefined>();
  // A damaged scan costs a figure, and must not stop the change.
  for (const kind of kinds) promises.set(kind, await promisesOf(target, kind).catch(() => undefined));
  const expecting = (name: string, step: Step): Step => {
    const promise = promises.get(kindReducedBy(step))?.get(name);
    if (!promise) return step;
    const { toMs, ...expected } = promise;
    // A soft-deleted version stays on the bill.
    if (step.action === 'soft-delete-schema') return { ...step, expected: { owner: expected.owner, monthly: 0 } };
    const isEdited = step.action === 'set-retention' && step.to !== String(toMs);
    return { ...step, expected: isEdited ? { owner: expected.owner } : expected };
  };
  const items = plan.items.map((item) => ({ ...item, steps: item.steps.map((step) => expecting(item.name, step)) }));
  return { ...plan, items };
}

async function promisesOf({ run, place }: Target, kind: Reduction['kind']): Promise<Promises> {
  const promises: Promises = new Map();
  if (kind === 'retention') {
    for (const one of (await storedAdvice.read(run.workspace, place.id))?.advice ?? []) {
      const { name, owner, monthlySaving: monthly, oneOffSaving: oneOff, retention } = one;
      if (!retention) continue;
      const { fromMs, toMs } = retention;
      const daysLeft = oneOff ? (fromMs - toMs) / DAY_MS : undefined;
      promises.set(name, { owner, monthly, oneOff, daysUntilEmpty: daysLeft, toMs });
    }
    return promises;
  }
  for (const finding of (await storedFindings.read(run.workspace, `${kind}/${place.id}`))?.findings ?? []) {
    const { name, owner, cost } = finding;
    const daysLeft = finding.kind === 'topic' ? daysUntilEmpty(finding) : undefined;
    promises.set(name, {
      owner,
      monthly: cost?.avoidableMonthly,
      oneOff: cost?.avoidableOnce,
      daysUntilEmpty: daysLeft,
    });
  }
  return promises;
}
