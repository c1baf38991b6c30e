import { addTo } from '../../model/collections.ts';
import { type Check, checkOf, judge, type Verdict } from '../../model/finding.ts';
import type { DependencyGraph } from '../../model/graph.ts';
import type { TopicFinding } from '../../model/topic-finding.ts';
import { holder } from './edges.ts';

/** A retry or dead-letter topic is never judged more boldly than its parent. */
const FROM_PARENT: Record<Verdict, [Check['outcome'], string]> = {
  in_use: ['hold', 'is in use'],
  held: ['hold', 'is held'],
  unknown: ['missing', 'could not be judged'],
  quiet: ['unproven', 'is not yet proven to be unused'],
  unused: ['clear', 'is unused too'],
};

type Judged = Pick<TopicFinding, 'name' | 'verdict' | 'checks' | 'dependants'>;

/** Adds what only the graph as a whole can tell: the doubts about a topic, and the verdicts of its parents. */
export function withInheritedChecks<T extends Judged>(findings: T[], graph: DependencyGraph): T[] {
  const doubts = new Map<string, Check[]>();
  for (const { subject, detail, topics } of graph.doubts ?? []) {
    const check = checkOf(subject)('unchecked', detail);
    for (const topic of topics) addTo(doubts, topic, check);
  }
  const own = new Map(findings.map((finding) => [finding.name, finding]));
  const settled = new Map<string, T>();
  // A parent's name is a part of its child's, or has no parent itself, so this ends.
  const settle = (finding: T): T => {
    const known = settled.get(finding.name);
    if (known) return known;
    const parentNames = graph.parents?.get(finding.name) ?? [];
    if (parentNames.length === 0 && !doubts.has(finding.name)) return finding;
    const parents = parentNames.flatMap((name) => own.get(name) ?? []).map(settle);
    const result = inheriting(finding, parents, doubts.get(finding.name) ?? []);
    settled.set(finding.name, result);
    return result;
  };
  return findings.map(settle);
}

function inheriting<T extends Judged>(finding: T, parents: T[], doubts: Check[]): T {
  const ties = parents.map(({ name, verdict }) => {
    const [outcome, state] = FROM_PARENT[verdict];
    const check = checkOf('parent')(outcome, `By its name it takes the failed records of ${name}, which ${state}.`);
    return { check, holders: outcome === 'hold' ? [holder('parent', name, check.detail)] : [] };
  });
  return {
    ...finding,
    ...judge([...finding.checks, ...ties.map(({ check }) => check), ...doubts]),
    dependants: [...ties.flatMap(({ holders }) => holders), ...finding.dependants],
  };
}
