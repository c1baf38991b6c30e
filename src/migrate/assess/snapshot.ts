import type { ClusterBindings } from '../../model/access.ts';
import type { WorkloadFacts } from '../../model/assessment.ts';
import type { BillLine } from '../../model/bill.ts';
import type { FigureName } from '../../model/capacity.ts';
import type { Connector } from '../../model/connector.ts';
import type { Acl, Topic, TopicPolicy } from '../../model/inventory.ts';
import type { Load } from '../../model/load.ts';
import type { TeamLookup } from '../../model/owner-sources.ts';
import type { UsageDay } from '../../model/usage.ts';

/** What is known of one cluster. Whatever could not be read is undefined. */
export interface AssessmentSnapshot {
  takenAt: number;
  cluster: { id: string; name: string; kind: string | undefined; multiZone: boolean; cloud?: string };
  /** It, or another cluster of its environment and region, is reached through a Private Network Interface. */
  hasPni?: boolean;
  /** Undefined on any type but Dedicated. */
  ckus: number | undefined;
  load: Load;
  /** The stored days of the baseline, for those that the hourly load does not reach. */
  history: Pick<UsageDay, 'day' | 'coverage' | 'principals'>[];
  principalNames: Map<string, string>;
  topics: Topic[] | undefined;
  policies: Map<string, TopicPolicy> | undefined;
  retainedBytes: Map<string, number> | undefined;
  unusedTopics: Set<string> | undefined;
  acls: Acl[] | undefined;
  bindings: ClusterBindings | undefined;
  connectors: Connector[];
  /** The whole organisation's, for recent days. */
  bill: BillLine[];
  /** Their bill lines give the organisation's own Enterprise rates. */
  enterpriseClusterIds: string[];
}

export interface AssessmentPolicy {
  excludeInternal: boolean;
  includeUsers: boolean;
  excludedPrincipals: string[];
  ckuHourlyRate: number | undefined;
  sla: NonNullable<WorkloadFacts['targetSla']>;
  /** By principal id or name. */
  facts: Map<string, WorkloadFacts>;
  figures: Partial<Record<FigureName, number>>;
  teams: TeamLookup;
}
