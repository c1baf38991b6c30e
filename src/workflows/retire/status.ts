import { groupBy } from '../../model/collections.ts';
import type { Money } from '../../model/money.ts';
import { CAME_BACK, nextStepOf, type Retirement, type RetirementStatus } from '../../model/retirement.ts';
import { addDays, dayOf } from '../../model/time.ts';
import { COMPARED_DAYS, confirmedMonthlySaving } from '../../retire/saving.ts';
import type { Run } from '../../run/run.ts';
import { storedFindings } from '../../store/findings.ts';
import { storedRetirements } from '../../store/retirements.ts';
import { openCostBook } from '../cost/index.ts';

/** Every retirement, from the workspace alone: the bill is as the last `scan` or `cost sync` left it. */
export async function retirementStatus(run: Run): Promise<RetirementStatus[]> {
  const byCluster = await storedRetirements.readAll(run.workspace);
  const retirements = (await Promise.all(byCluster.map((some) => withRecreations(run, some)))).flat();
  const savings = await savingsOf(
    run,
    retirements.filter(({ stage }) => stage === 'deleted'),
  );
  return retirements.map((one) => ({ ...one, next: nextStepOf(one), confirmedMonthlySaving: savings.get(one) }));
}

/** A scan can see a topic come back before `retire run` does, or after it has stopped watching. */
async function withRecreations(run: Run, ofCluster: Retirement[]): Promise<Retirement[]> {
  const deleted = ofCluster.find(({ stage }) => stage === 'deleted');
  const scan = deleted && (await storedFindings.read(run.workspace, `topic/${deleted.clusterId}`));
  const seen = new Set(scan?.findings.map(({ name }) => name));
  const isBack = ({ stage, topic, endedAt = 0 }: Retirement): boolean =>
    stage === 'deleted' && seen.has(topic) && (scan?.scannedAt ?? 0) > endedAt;
  return ofCluster.map((one) => (isBack(one) ? { ...one, stage: 'recreated', reason: CAME_BACK } : one));
}

async function savingsOf(run: Run, deleted: Retirement[]): Promise<Map<Retirement, Money | undefined>> {
  const savings = new Map<Retirement, Money | undefined>();
  for (const [day, same] of groupBy(deleted, ({ endedAt = 0 }) => dayOf(endedAt))) {
    const period = { from: addDays(day, -COMPARED_DAYS), to: addDays(day, COMPARED_DAYS) };
    const costs = await (await openCostBook(run)).topics(same, period);
    for (const [index, one] of same.entries()) savings.set(one, confirmedMonthlySaving(costs[index]?.days ?? [], day));
  }
  return savings;
}
