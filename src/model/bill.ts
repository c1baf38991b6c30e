import type { Money } from './money.ts';
import type { Day } from './time.ts';

/** Who used a connector, a ksqlDB application or a Flink pool on one day. */
export interface ResourceUser {
  /** The connector, application or statement. */
  name: string;
  principal: string | undefined;
  /** CFU-minutes for a statement, and 1 for a sole user. */
  weight: number;
}

/** One day's charge for one resource and line type. Price tiers are added together. */
export interface BillLine {
  day: Day;
  /** Empty on organisation-wide lines, as are the other texts where the bill gives none. */
  resourceId: string;
  resourceName: string;
  environmentId: string;
  /** The Kafka cluster that the resource is, or belongs to. */
  clusterId: string;
  product: string;
  lineType: string;
  /** After the discount. */
  amount: Money;
  listAmount: Money;
  quantity: number | undefined;
  unit: string;
  users?: ResourceUser[];
}

export type ResourceUse = Pick<BillLine, 'clusterId' | 'users'>;

/** The topics that one cluster was seen to have on one day. The arrays run parallel to `topics`. */
export interface DayInventory {
  clusterId: string;
  topics: string[];
  partitionCounts: number[];
  /** True where the cluster has no metrics source. Only then are the sizes taken. */
  withoutMetrics: boolean;
  retainedBytes?: number[];
  /** With every replica. */
  diskBytes?: number[];
}

/** What a self-managed cluster costs, in dollars. It stands in for the Billing API. */
export interface RateCard {
  /** The first day that it applies to. */
  from?: Day;
  monthlyTotal?: number;
  /** The part of `monthlyTotal` that counts as storage. */
  storageShare: number;
  computeHourlyRate?: number;
  brokerCount?: number;
  storagePerGibHourly?: number;
  networkIngressPerGib?: number;
  networkEgressPerGib?: number;
}

export const STORAGE_LINE_TYPES = ['KAFKA_STORAGE', 'SELF_KAFKA_STORAGE'];
