import { type Confirm, carryOut } from '../../apply/engine.ts';
import { clusterTarget } from '../../apply/target.ts';
import { everyCluster } from '../../collect/clusters.ts';
import { unique } from '../../model/collections.ts';
import { TopicwiseError, UsageError } from '../../model/errors.ts';
import { type Gap, gapsOf, notMeasured } from '../../model/evidence.ts';
import type { ChangeReport } from '../../model/plan.ts';
import type { Run } from '../../run/run.ts';
import { generalSettings } from '../../settings/general.ts';
import { storedRetirements } from '../../store/retirements.ts';
import { needsAttention, planAdvance } from './advance.ts';

export interface RetirementRun {
  /** One for each cluster that has a retirement to look at. */
  reports: ChangeReport[];
  /** The clusters that could not be looked at. */
  gaps: Gap[];
}

const UNREACHED = notMeasured(
  'not_configured',
  'Topics are being retired there, but these settings do not reach that cluster.',
  'Run `topicwise retire run` with its settings too.',
);

/** `retire run`: advances what is due on every configured cluster. One that fails does not hold up the rest. */
export async function advanceRetirements(run: Run, confirm?: Confirm): Promise<RetirementRun> {
  const stored = (await storedRetirements.readAll(run.workspace)).flat();
  const ids = unique(stored.filter((one) => needsAttention(one, run.now())).map(({ clusterId }) => clusterId));
  const clusters = ids.length === 0 ? [] : await everyCluster(run);
  const result: RetirementRun = { reports: [], gaps: [] };
  for (const clusterId of ids) {
    const cluster = clusters.find(({ id }) => id === clusterId);
    const about = { subject: 'retirements', clusterId, required: true };
    if (!cluster) {
      if (!run.settings.read(generalSettings).clusters) result.gaps.push(...gapsOf(UNREACHED, about));
      continue;
    }
    try {
      const request = { command: 'retire run', target: clusterTarget(run, cluster), identity: [], plan: planAdvance };
      result.reports.push(await carryOut(request, confirm));
    } catch (error) {
      if (!(error instanceof TopicwiseError) || error instanceof UsageError || ids.length === 1) throw error;
      result.gaps.push(...gapsOf(notMeasured('failed', error.message, error.nextStep), about));
    }
  }
  return result;
}
