import type { Run } from '../../collect/run.ts';
import { idleOverrides } from '../../cost/drivers.ts';
import type { RateCard } from '../../model/bill.ts';
import { unique } from '../../model/collections.ts';
import type { CostPolicy } from '../../model/cost-policy.ts';
import type { LedgerCluster } from '../../model/ledger.ts';
import { costSettings, DEFAULT_STORAGE_SHARE } from '../../settings/cost.ts';
import type { Settings } from '../../settings/settings.ts';

export function policyOf(settings: Settings): CostPolicy {
  const { missingMetrics, overrides = {}, excludedTopics = [], retryLimit } = settings.read(costSettings);
  return { missingMetrics, overrides, excludedTopics, retryLimit };
}

export function warnOfIdleOverrides(run: Run, billedLineTypes: string[]): void {
  const everywhere = [run.settings, ...run.clusterEntries.map((entry) => run.settings.within(entry, false))];
  for (const lineType of unique(everywhere.flatMap((settings) => idleOverrides(policyOf(settings), billedLineTypes)))) {
    run.log.warn(`cost_mapping_overrides names ${lineType}, which is on no stored bill. Check its spelling.`);
  }
}

/** Those of the settings, and else those that the cluster was last synced with. */
export function rateCardsOf(settings: Settings, known: Pick<LedgerCluster, 'rateCards'> | undefined): RateCard[] {
  const { monthlyTotal, rateCards } = settings.read(costSettings);
  const total = monthlyTotal === undefined ? undefined : [{ monthlyTotal, storageShare: DEFAULT_STORAGE_SHARE }];
  const flagged = settings.isSetByFlag(costSettings.fields.monthlyTotal) ? total : undefined;
  return flagged ?? rateCards ?? total ?? known?.rateCards ?? [];
}
