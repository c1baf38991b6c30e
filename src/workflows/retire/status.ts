import type { Run } from '../../collect/run.ts';
import { nextStepOf, type RetirementStatus } from '../../model/retirement.ts';
import { storedRetirements } from '../../store/retirements.ts';

/** Every retirement, from the workspace alone. */
export async function retirementStatus(run: Run): Promise<RetirementStatus[]> {
  const retirements = (await storedRetirements.readAll(run.workspace)).flat();
  return retirements.map((one) => ({ ...one, next: nextStepOf(one), confirmedMonthlySaving: undefined }));
}
