import type { Verdict } from '../../model/finding.ts';
import type { Dependant } from '../../model/graph.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import type { TransactionGroups } from '../../model/transactions.ts';
import type { WaveLimits } from '../../model/waves.ts';

const FRESH_FOR_MS = 7 * DAY_MS;

/** A figure is undefined where it is not known. */
export interface WaveTopic {
  name: string;
  partitions?: number;
  bytes?: number;
  bytesPerSecond?: number;
  team?: string;
  verdict?: Verdict;
  /** Why it has that verdict. */
  reason?: string;
  dependants?: Pick<Dependant, 'kind' | 'name'>[];
}

/** What transaction discovery found, from the workspace or from a file. */
export interface Transactions {
  groups: { name: string; topics: string[]; applications: string[]; warnings: string[] }[];
  /** The applications that write one topic each. */
  applications: { name: string; topics: string[] }[];
  individualTopics: string[];
  /** Written in transactions, perhaps together with topics that discovery did not see. */
  unconfirmedTopics: string[];
  deletedTopics: string[];
  /** When discovery ended. Undefined for a file that does not say. */
  foundAt?: number;
  /** False where groups may lack topics, or be missing altogether. */
  complete: boolean;
  /** What discovery could not settle, as sentences. */
  unresolved: string[];
}

export interface WaveInput {
  clusterId: string | undefined;
  topics: WaveTopic[];
  /** Undefined where discovery has not been run. */
  transactions: Transactions | undefined;
  /** What else could not be read, as sentences. */
  blindSpots: string[];
  limits: WaveLimits;
}

export function unresolvedApplication(name: string, reason: string): string {
  return `The topics of application ${name} are not known, and could be in any wave. ${reason}`.trim();
}

export function connectOffsetsNote(topic: string, connectors: string[]): string {
  return `${topic} holds the positions of exactly-once connectors (${connectors.join(', ')}). Carry each one's offsets over when it moves.`;
}

/** An application that was deployed since discovery is in no group. */
export function stalenessNotes(transactions: Transactions | undefined, now: number): string[] {
  const { foundAt = now } = transactions ?? {};
  if (now - foundAt <= FRESH_FOR_MS) return [];
  return [
    `The transaction groups date from ${dayOf(foundAt)}, so a wave may split an application that is newer. Run \`topicwise migrate transactions\` again.`,
  ];
}

export function transactionsOf(found: TransactionGroups): Transactions {
  return {
    groups: found.groups.map(({ name, topics, applications, warnings }) => ({
      name,
      topics,
      applications: applications.map((application) => application.name),
      warnings,
    })),
    applications: found.ungroupedApplications.map(({ name, ties }) => ({
      name,
      topics: ties.map(({ topic }) => topic),
    })),
    individualTopics: found.individualTopics,
    unconfirmedTopics: found.unconfirmedTopics,
    deletedTopics: found.deletedTopics,
    foundAt: found.generatedAt,
    complete: found.incomplete.length === 0,
    unresolved: [
      ...found.incomplete,
      ...found.unresolved.map(({ name, reason }) => unresolvedApplication(name, reason)),
      ...found.connectOffsetsTopics.map(({ topic, connectors }) => connectOffsetsNote(topic, connectors)),
    ],
  };
}

/** Every topic that discovery names and did not see deleted. */
export function topicsNamedBy({ groups, individualTopics, unconfirmedTopics, deletedTopics }: Transactions): string[] {
  const names = new Set(groups.flatMap(({ topics }) => topics).concat(individualTopics, unconfirmedTopics));
  for (const topic of deletedTopics) names.delete(topic);
  return [...names];
}
