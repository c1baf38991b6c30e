import { type ClusterFacts, noClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { groupNamesOf, type Program, programsOf, writtenTopicsOf } from '../../migrate/transactions/programs.ts';
import { unique } from '../../model/collections.ts';
import { attempt, type Evidence, type Gap, gapsOf, measured, notMeasured } from '../../model/evidence.ts';
import { isCompacted } from '../../model/inventory.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import { readTopicPolicies } from '../../sources/kafka/configs.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { findListingDenial, listGroups } from '../../sources/kafka/groups/listing.ts';
import { findGroups } from '../../sources/kafka/groups/read-groups.ts';
import { gapOf } from '../../sources/kafka/refusals.ts';
import { findTopics, listTopics, seesAllTopics } from '../../sources/kafka/topics.ts';

/** Keeps what the brokers say about topics and groups. Where asking fails, the last answer stands. */
export class FactFinder {
  readonly facts: ClusterFacts = noClusterFacts();
  gaps: Gap[] = [];
  private readonly kafka: KafkaConnection;
  private readonly ledger: Ledger;
  private readonly options: TransactionOptions;

  constructor(kafka: KafkaConnection, ledger: Ledger, options: TransactionOptions) {
    this.kafka = kafka;
    this.ledger = ledger;
    this.options = options;
  }

  async refresh(): Promise<void> {
    const enriches = this.options.enrichConsumerGroups;
    const listed = enriches ? await settle(() => this.listGroups()) : measured(undefined);
    const programs = programsOf(this.ledger, this.facts, this.options.connectOffsetsTopics);
    const named = enriches ? await settle(() => this.readNamedGroups(programs)) : measured(undefined);
    const topics = await settle(() => this.readTopics(programs));
    // An ACL that is withheld is the user's choice. Brokers that fail to answer are not, where the answer could tie topics.
    const matters = programs.some((program) => groupNamesOf(program).length > 0);
    const gapsAbout = (subject: string, evidence: Evidence<void>): Gap[] =>
      gapsOf(evidence, { subject, required: matters && !evidence.measured && evidence.cause === 'failed' });
    this.gaps = [...gapsAbout('consumer groups', listed.measured ? named : listed), ...gapsAbout('topics', topics)];
  }

  private async listGroups(): Promise<Evidence<void>> {
    const [{ groups, failure }, denial] = await Promise.all([listGroups(this.kafka), findListingDenial(this.kafka)]);
    for (const { id, protocolType } of groups.values())
      if (protocolType !== 'connect') this.facts.consumerGroups.add(id);
    const shortfall = failure ?? denial;
    return shortfall ? gapOf(shortfall) : measured(undefined);
  }

  private async readNamedGroups(programs: Program[]): Promise<Evidence<void>> {
    const names = programs.flatMap(groupNamesOf).filter((name) => this.facts.consumerGroups.has(name));
    let outcome: Evidence<void> = measured(undefined);
    for (const [id, group] of names.length === 0 ? [] : await findGroups(this.kafka, names)) {
      if (!group.measured) outcome = group;
      else if (group.value) {
        const { offsets, subscribedTopics } = group.value;
        this.ledger.addNamedGroup(id, [...offsets.map(({ topic }) => topic), ...subscribedTopics]);
      }
    }
    return outcome;
  }

  private async readTopics(programs: Program[]): Promise<Evidence<void>> {
    const { kafka, ledger, facts } = this;
    const topicsOf = (some: Program[]): string[] => some.flatMap(({ histories }) => histories.flatMap(writtenTopicsOf));
    facts.topics = (await listTopics(kafka)).map(({ name }) => name);
    const visible = new Set(facts.topics);
    const mentioned = [
      ...topicsOf(programs),
      ...[...ledger.commitsByGroup.values()].flatMap(({ topics }) => [...topics]),
      ...[...ledger.topicsByNamedGroup.values()].flatMap((topics) => [...topics]),
      ...[...ledger.unnamedProducers.values()].flatMap(({ topics }) => topics),
    ];
    // The list leaves out what we may not describe, so only a question by name shows that a topic is gone.
    const unlisted = await findTopics(
      kafka,
      unique(mentioned).filter((topic) => !visible.has(topic) && !topic.startsWith('__')),
    );
    facts.deletedTopics = new Set(
      [...unlisted].flatMap(([name, topic]) => (topic.measured && !topic.value ? [name] : [])),
    );

    const ofConnectors = topicsOf(programs.filter(({ kind }) => kind === 'connect')).filter((topic) =>
      visible.has(topic),
    );
    for (const [topic, policy] of await readTopicPolicies(kafka, ofConnectors)) {
      if (policy.measured && !isCompacted(policy.value)) facts.uncompactedTopics.add(topic);
    }
    if (await seesAllTopics(kafka)) return measured(undefined);
    return notMeasured(
      'denied',
      'Topics that this principal cannot see were not checked: deleted ones are not marked, and idle Streams topics and inputs known by name alone can be missing.',
      'Grant this principal Describe on every topic.',
    );
  }
}

/** For a step that tells of a shortfall itself, and can also fail outright. */
export async function settle(step: () => Promise<Evidence<void>>): Promise<Evidence<void>> {
  const outcome = await attempt(step);
  return outcome.measured ? outcome.value : outcome;
}
