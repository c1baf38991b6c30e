import { type Advice, byAdviceSaving } from '../model/advice.ts';
import { remainingTopics } from './remainder.ts';
import type { ClusterRule, Estate, Rule } from './snapshot.ts';

/** In the order in which savings overlap. The waste comes before them all. */
const RULES: Rule[] = [
  // Retention, then write-only topics, then compression.
  // Partitions, then capacity and whole clusters, then connectors and statements.
];

export function onEachCluster(rule: ClusterRule): Rule {
  return ({ clusters }, earlier) =>
    clusters.flatMap((cluster) => {
      const here = earlier.filter(({ clusterId }) => clusterId === cluster.clusterId);
      return rule(cluster, remainingTopics(cluster, here), here);
    });
}

/** All advice, dearest first. No saving in it overlaps with another, or with that of a finding. */
export function adviseOn(estate: Estate): Advice[] {
  return RULES.reduce<Advice[]>((earlier, rule) => earlier.concat(rule(estate, earlier)), []).sort(byAdviceSaving);
}
