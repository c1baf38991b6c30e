import type { TopicFate } from '../../audit/schemas/snapshot.ts';
import { sumOf } from '../../model/collections.ts';
import {
  attempt,
  demand,
  type Evidence,
  type Gap,
  gapsOf,
  measured,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { plural, someOf } from '../../model/format.ts';
import type { Topic } from '../../model/inventory.ts';
import type { Run } from '../../run/run.ts';
import { restTopicExists } from '../../sources/confluent/topic-definitions.ts';
import { findTopics } from '../../sources/kafka/topics.ts';
import { type Cluster, kafkaRest } from '../cluster.ts';
import { overProtocol } from '../either-api.ts';
import { collectPartitionTotal } from '../partition-total.ts';
import { sourceGaps } from '../side-sources.ts';
import { collectPolicies, collectTopics } from '../topics.ts';

export interface TopicFates {
  fateOf(topic: string): TopicFate;
  gaps: Gap[];
}

/** What became of these topics on one cluster. A list holds only what our key may see, so absence needs its own proof. */
export async function topicFatesOn(run: Run, cluster: Cluster, topics: string[]): Promise<TopicFates> {
  const gap = (subject: string, evidence: Evidence<unknown>): Gap[] =>
    gapsOf(evidence, { subject, clusterId: cluster.id, required: true });
  const listing = await collectTopics(run, cluster);
  if (!listing.measured) return { fateOf: () => ({ state: 'unseen' }), gaps: gap('topics', listing) };

  const listed = new Set(listing.value.map(({ name }) => name));
  const unlisted = topics.filter((topic) => !listed.has(topic));
  const [policies, absent] = await Promise.all([
    unlisted.length < topics.length ? collectPolicies(run, cluster) : measured(undefined),
    provenAbsent(run, cluster, listing.value, unlisted),
  ]);
  const policyOf = valueIfMeasured(policies);
  const hidden = unlisted.filter((topic) => !absent.has(topic));
  const bare = topics.filter((topic) => listed.has(topic) && !policyOf?.has(topic));
  return {
    fateOf: (topic) =>
      listed.has(topic)
        ? { state: 'present', policy: policyOf?.get(topic) }
        : { state: absent.has(topic) ? 'absent' : 'unlisted' },
    gaps: [
      // DeveloperRead may not show configs. Only superseded versions need them, and those then stay unknown.
      ...sourceGaps(policies.measured ? withheld(bare, 'configs', 'DescribeConfigs') : policies, 'configs', cluster.id),
      ...gap('topics', withheld(hidden, 'existence', 'Describe')),
    ],
  };
}

function withheld(topics: string[], what: string, operation: string): Evidence<undefined> {
  if (topics.length === 0) return measured(undefined);
  const detail = `The ${what} of ${plural(topics.length, 'topic')} could not be checked: ${someOf(topics)}.`;
  return notMeasured('denied', detail, `Give the cluster key's account ${operation} on all topics.`);
}

/** The cheapest proof first: one batch over the protocol, then one query of metrics, then a REST call for each topic. */
async function provenAbsent(run: Run, cluster: Cluster, listed: Topic[], names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const byName = valueIfMeasured(await overProtocol(run, cluster, (kafka) => findTopics(kafka, names)));
  const absentIn = (answers: Map<string, Evidence<unknown>>): Set<string> =>
    new Set([...answers].filter(([, answer]) => answer.measured && !answer.value).map(([name]) => name));
  if (byName && [...byName.values()].every((answer) => answer.measured)) return absentIn(byName);
  if (await listsEveryPartition(run, cluster, listed)) return new Set(names);
  return absentIn(byName ?? (await findOverRest(run, cluster, names)));
}

/** Whether the count includes the broker's own topics is not documented. */
async function listsEveryPartition(run: Run, cluster: Cluster, listed: Topic[]): Promise<boolean> {
  const total = await collectPartitionTotal(run, cluster);
  return [listed, listed.filter(({ internal }) => !internal)].some(
    (topics) => sumOf(topics, ({ partitionCount }) => partitionCount) === total,
  );
}

async function findOverRest(run: Run, cluster: Cluster, names: string[]): Promise<Map<string, Evidence<boolean>>> {
  const rest = kafkaRest(run, cluster);
  let done = 0;
  const find = async (name: string): Promise<[string, Evidence<boolean>]> => {
    const exists = await attempt(() => restTopicExists(demand(rest), name));
    run.log.progress(`Topics looked up on ${cluster.name}`, ++done, names.length);
    return [name, exists];
  };
  return new Map(await Promise.all(names.map(find)));
}
