import { compareText } from './collections.ts';
import type { DeclaredIn } from './declaration.ts';
import type { Money } from './money.ts';

export const ADVICE_KINDS = [
  'retention',
  'write_only',
  'compression',
  'partitions',
  'capacity',
  'empty_cluster',
  'connector',
  'flink',
] as const;

export type AdviceKind = (typeof ADVICE_KINDS)[number];

/** The kinds whose `name` is a topic's. */
export const TOPIC_ADVICE: readonly AdviceKind[] = ['retention', 'write_only', 'compression', 'partitions'];

/** What a topic asks of its cluster, or the part of that which some advice takes away. */
export interface Load {
  /** One copy, before replication. */
  storedBytes: number;
  writtenBytesPerDay: number;
  readBytesPerDay: number;
  partitions: number;
}

/** A new `retention.ms`, with the evidence that a recheck compares. */
export interface RetentionChange {
  /** -1 for no limit. */
  fromMs: number;
  toMs: number;
  topicId: string | undefined;
}

/** A way to spend less on something that is in use. It is no verdict, and plain JSON as findings are. */
export interface Advice {
  kind: AdviceKind;
  /** The Kafka cluster, and for a Flink statement its environment. */
  clusterId: string;
  /** The topic, connector, statement or cluster. */
  name: string;
  current: string;
  proposed: string;
  /** What would leave the bill beyond what waste and earlier advice take off it. Undefined where it is not known. */
  monthlySaving: Money | undefined;
  /** What would leave the bill once, as with data that would expire anyway. */
  oneOffSaving?: Money;
  owner?: string;
  reason: string;
  /** What can go wrong, and what to check first. */
  risk: string;
  /** `advise apply` can make the change. */
  applyCandidate: boolean;
  /** Where the price came from, in plain words. */
  basis: string;
  /** Set where the saving rests on missing data. It says which. */
  estimated?: string;
  /** What it takes off the topic of that name, which later advice cannot save again. */
  frees?: Partial<Load>;
  retention?: RetentionChange;
  /** For advice on a topic. */
  declaredIn?: DeclaredIn;
}

/** Each amount is counted once, so the parts add up. */
export interface SavingTotals {
  /** Of the findings that are proven unused, of those still to be confirmed, and of the advice. */
  unusedMonthly: Money;
  quietMonthly: Money;
  adviceMonthly: Money;
  monthly: Money;
  oneOff: Money;
  /** The part of `adviceMonthly` that rests on missing data. */
  estimatedMonthly: Money;
  /** How much advice has no price, and is in no total. */
  unpriced: number;
  /** Freed on clusters whose storage is a fixed cost, where it saves nothing until hardware goes. */
  fixedStorageBytes: number;
  /** A month at the rate of the bill's latest days. Undefined where there is no bill. */
  billMonthly: Money | undefined;
  /** Where a commitment is set: the part of `monthly` that would not have to be paid anyway. */
  cashMonthly?: Money;
}

/** Dearest first, and in a fixed order among equals. */
export function byAdviceSaving(a: Advice, b: Advice): number {
  return (
    (b.monthlySaving ?? -1) - (a.monthlySaving ?? -1) ||
    (b.oneOffSaving ?? 0) - (a.oneOffSaving ?? 0) ||
    (b.frees?.storedBytes ?? 0) - (a.frees?.storedBytes ?? 0) ||
    compareText(a.clusterId, b.clusterId) ||
    compareText(a.name, b.name) ||
    compareText(a.kind, b.kind)
  );
}
