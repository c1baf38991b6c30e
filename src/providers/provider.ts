import type { DayEvidence } from '../cost/cluster-day.ts';
import type { BillAccount, BillLine, LineType, RateCard, ResourceUse } from '../model/bill.ts';
import type { Connector } from '../model/connector.ts';
import type { Evidence, Gap, NotMeasured } from '../model/evidence.ts';
import type { Statement } from '../model/statement.ts';
import type { Day } from '../model/time.ts';
import type { Run } from '../run/run.ts';
import type { Settings } from '../settings/settings.ts';

/** All that differs from one place that runs Kafka to another. A part that is absent is something it cannot do. */
export interface Provider {
  /** Stored with its bill, so it never changes. */
  id: string;
  /** As the FOCUS export names it. */
  focus: { providerName: string; serviceName: string };
  /** Users filter by the code alone, so no two providers may give one code different meanings. */
  lineTypes: Record<string, LineType>;
  runs(cluster: ProvidedCluster): boolean;
  billing?: Billing;
  rateCards?: RateCards;
  /** Display names by principal id. Undefined where they cannot be read. */
  principalNames?(run: Run): Promise<Map<string, string> | undefined>;
}

/** What a provider sees of a cluster. */
export interface ProvidedCluster {
  id: string;
  name: string;
  platform: string;
  cloud: { organisationId: string | undefined } | undefined;
  settings: Settings;
}

/** A bill that is read from the provider, and stored. */
export interface Billing {
  /** How many days back it can be read. */
  historyDays: number;
  /** Every sync calls it, also one that has none of the provider's clusters. It throws a `SourceError` on failure. */
  read(run: Run, request: BillRequest): Promise<AccountBill[]>;
  /** For `doctor`: a few words on what it could read. */
  probe(run: Run): Promise<string>;
}

export interface BillRequest {
  clusters: ProvidedCluster[];
  /** Those of the provider that the workspace has a bill of. */
  storedAccounts: string[];
  /** The days to read of an account, in order. */
  daysOf(account: string): Day[];
  /** What runs on the billed resources, collected only when asked for. */
  connectors(): Promise<{ clusterId: string; connectors: Connector[]; gaps: Gap[] }[]>;
  statements(): Promise<Evidence<Statement[]>[]>;
}

/** Each day that has a line replaces the stored day of this account, and of no other. */
export interface AccountBill extends BillAccount {
  days: Day[];
  lines: BillLine[];
  uses?: ResourceUses;
}

export interface ResourceUses {
  /** What is known now of who used a line's resource on its day. */
  of(line: BillLine): ResourceUse | undefined;
  gaps: Gap[];
}

/** A bill that is worked out from the user's prices and the stored usage, each time that it is split. */
export interface RateCards {
  /** One cluster's day. A rate whose quantity nothing measured gives no line. */
  lines(clusterId: string, day: Day, card: RateCard, evidence: DayEvidence): BillLine[];
  /** The line types that a card prices, and that are missing from that day for want of a quantity. */
  unpriced(card: RateCard, evidence: DayEvidence): string[];
  /** What to tell the user of a cluster that has no card. */
  missing(clusterName: string): NotMeasured;
}
