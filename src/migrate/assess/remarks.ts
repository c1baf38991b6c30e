import type { WorkloadFacts } from '../../model/assessment.ts';
import { compareText } from '../../model/collections.ts';
import type { Topic } from '../../model/inventory.ts';
import type { PrincipalLoad } from '../../model/load.ts';
import type { TeamLookup } from '../../model/owner-sources.ts';
import { addAmount } from '../../model/usage.ts';
import { plural, someOf } from '../../text/format.ts';
import type { Ownership } from './ownership.ts';
import type { AssessmentSnapshot } from './snapshot.ts';

/** A workload before its figures are worked out. The unattributed row has no principal. */
export interface Row {
  principal: string | undefined;
  name: string;
  load: PrincipalLoad | undefined;
  topics: Topic[];
}

/** A rule that names the principal decides. Otherwise it goes to the team that has most of its partitions. */
export function teamFinder(teams: TeamLookup): (row: Row) => string | undefined {
  return ({ principal = '', topics }) => {
    const partitions = new Map<string, number>();
    for (const topic of topics) {
      const team = teams.ofTopic(topic.name);
      if (team !== undefined) addAmount(partitions, team, topic.partitionCount);
    }
    const [largest] = [...partitions].sort((a, b) => b[1] - a[1] || compareText(a[0], b[0]));
    return teams.ofNamedPrincipal(principal) ?? largest?.[0] ?? teams.ofPrincipal(principal);
  };
}

export function blockersOf(
  { principal = '', topics }: Row,
  facts: WorkloadFacts,
  { topicsOf }: Ownership,
  { policies }: AssessmentSnapshot,
): string[] {
  const runsKsqldb = [...(topicsOf.get(principal) ?? [])].some((topic) => topic.startsWith('_confluent-ksql-'));
  const validated = topics.filter(({ name }) => policies?.get(name)?.validatesSchemas).map(({ name }) => name);
  const brokerConfig =
    validated.length > 0
      ? `It uses broker-side schema validation, on ${someOf(validated)}.`
      : 'It needs broker settings that only Dedicated has.';
  // What the user says wins over what was detected, in both directions.
  return [
    (facts.needsKsqldb ?? runsKsqldb) && 'It needs ksqlDB.',
    (facts.needsDedicatedBrokerConfig ?? validated.length > 0) && brokerConfig,
    facts.needsPublicNetworking === true && 'It needs a public endpoint.',
  ].filter((sentence) => sentence !== false);
}

export function notesOf(
  { principal = '', topics }: Row,
  hasTraffic: boolean,
  { writingEverything, idleConnectorsOf }: Ownership,
  owners: Map<Topic, number>,
): string[] {
  const shared = topics.filter((topic) => (owners.get(topic) ?? 0) > 1);
  const connectors = idleConnectorsOf.get(principal);
  return [
    topics.length === 0 && 'No ACL, role binding or connector makes it the owner of a topic.',
    writingEverything.has(principal) &&
      'It may write every topic (a wildcard grant), which is not counted as ownership.',
    shared.length > 0 && `It shares ${plural(shared.length, 'topic')} evenly with other owners.`,
    connectors !== undefined && `No existing topic is named by its connector ${someOf(connectors)}.`,
    !hasTraffic && 'It had no traffic in the window.',
    /^\d+$/.test(principal) &&
      'The brokers name this account by number. Set CONFLUENT_REST_ENDPOINT to join it to its metrics.',
  ].filter((sentence) => sentence !== false);
}

export function unattributedNotes({ topics, load }: Row, { acls, bindings }: AssessmentSnapshot): string[] {
  const unread = [!acls && 'ACLs', !bindings && 'role bindings'].filter((source) => source !== false);
  return [
    topics.length > 0 &&
      `No owner was found for ${plural(topics.length, 'topic')}: ${someOf(topics.map(({ name }) => name).sort())}.`,
    load !== undefined && 'Its traffic is that of people and of excluded accounts.',
    unread.length > 0 && `The ${unread.join(' and the ')} could not be read, and may name owners.`,
  ].filter((sentence) => sentence !== false);
}
