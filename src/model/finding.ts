import { compareText, unique } from './collections.ts';
import type { Money } from './money.ts';

export type Verdict = 'unused' | 'in_use' | 'held' | 'unknown';

export type FindingKind = 'topic' | 'group' | 'schema' | 'connector' | 'statement';

/** One named piece of evidence behind a verdict. The terminal and the dashboard both show these. */
export interface Check {
  name: string;
  /**
   * `clear`: nothing speaks against removal. `use`: a sign of life. `hold`: something depends on it.
   * `missing`: required, and could not run. `unchecked`: optional, and could not run.
   */
  outcome: 'clear' | 'use' | 'hold' | 'missing' | 'unchecked';
  detail: string;
}

export interface Judgement {
  verdict: Verdict;
  reason: string;
  unchecked: string[];
  checks: Check[];
}

/** Each figure is per month, and undefined where it is not known. */
export interface FindingCost {
  /** What removing it would take off the bill. */
  avoidableMonthly: Money | undefined;
  /** Its share of the bill, shared capacity included. */
  allocatedMonthly: Money | undefined;
  /** For a topic: the storage part of what is avoidable. */
  storageMonthly?: Money;
  /** Where the rates came from, in plain words. */
  basis: string;
}

/** Findings are plain JSON: they are stored, printed by `--json` and served as they are. */
export interface Finding extends Judgement {
  kind: FindingKind;
  /** The Kafka cluster; for a schema its registry, and for a statement its environment. */
  clusterId: string;
  name: string;
  owner?: string;
  cost?: FindingCost;
}

/** A sign of life outranks a hold, and both outrank missing evidence, since neither needs it. */
const DECIDING_OUTCOMES: [Check['outcome'], Verdict][] = [
  ['use', 'in_use'],
  ['hold', 'held'],
  ['missing', 'unknown'],
];

/** The one way from checks to a verdict. Only a list with nothing against it gives `unused`. */
export function judge(checks: Check[]): Judgement {
  const [outcome, verdict] = DECIDING_OUTCOMES.find(([deciding]) =>
    checks.some((check) => check.outcome === deciding),
  ) ?? ['clear', 'unused'];
  const detailsOf = (wanted: Check['outcome']): string[] =>
    checks.filter((check) => check.outcome === wanted).map((check) => check.detail);
  const context = verdict === 'unknown' ? detailsOf('clear') : [];
  return {
    verdict,
    reason: [...detailsOf(outcome), ...context].join(' '),
    unchecked: unique(checks.filter((check) => check.outcome === 'unchecked').map((check) => check.name)),
    checks,
  };
}

/** Dearest first, and in a fixed order among equals. */
export function bySaving(a: Finding, b: Finding): number {
  return (
    (b.cost?.avoidableMonthly ?? -1) - (a.cost?.avoidableMonthly ?? -1) ||
    compareText(a.clusterId, b.clusterId) ||
    compareText(a.name, b.name)
  );
}

/** Makes the checks of one name: `checkOf('lag')('clear', 'No group reads it.')`. */
export function checkOf(name: string): (outcome: Check['outcome'], detail: string) => Check {
  return (outcome, detail) => ({ name, outcome, detail });
}
