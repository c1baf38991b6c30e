import { applicationsOf, doubtsAbout, topicsOf } from '../../migrate/transactions/grouping.ts';
import { type ChainLink, chainBetween } from '../../migrate/transactions/why.ts';
import { UsageError } from '../../model/errors.ts';
import type { TransactionGroups } from '../../model/transactions.ts';
import type { Run } from '../../run/run.ts';
import { generalSettings } from '../../settings/general.ts';
import { kafkaSettings } from '../../settings/kafka.ts';
import { transactionSettings } from '../../settings/transactions.ts';
import { storedTransactionGroups } from '../../store/transaction-groups.ts';
import { discoverTransactions } from './discover.ts';

export interface Explanation {
  topics: [string, string];
  clusterId: string;
  asOf: number;
  /** Undefined where nothing was seen to tie them. */
  chain: ChainLink[] | undefined;
  /** Those of the two that no transaction was seen to touch. */
  unseenTopics: string[];
  /** What could tie them all the same: warnings on their groups, and applications whose topics are not known. */
  doubts: string[];
  incomplete: string[];
}

/** Answers from the stored result. Given brokers or files, or with nothing stored, it reads those first. */
export async function explainCoupling(run: Run, topics: [string, string]): Promise<Explanation> {
  const result = (await storedResult(run)) ?? (await discoverTransactions(run, { dryRun: true, durationMs: 0 })).result;
  const seen = new Set(applicationsOf(result).flatMap(topicsOf));
  const apart = result.connectOffsetsTopics.filter(({ topic }) => topics.includes(topic));
  for (const { topic } of apart) seen.add(topic);
  return {
    topics,
    clusterId: result.clusterId,
    asOf: result.generatedAt,
    chain: chainBetween(result, ...topics),
    unseenTopics: topics.filter((topic) => !seen.has(topic)),
    doubts: [
      ...apart.map(({ topic }) => `${topic} holds Kafka Connect's offsets, and is kept out of every group.`),
      ...result.groups
        .filter((group) => topics.some((topic) => group.topics.includes(topic)))
        .flatMap(({ warnings }) => warnings),
      ...doubtsAbout(result),
    ],
    incomplete: result.incomplete,
  };
}

async function storedResult({ settings, workspace }: Run): Promise<TransactionGroups | undefined> {
  const { logDir, fresh } = settings.read(transactionSettings);
  const { brokers, properties } = settings.read(kafkaSettings);
  if (fresh || (logDir ?? brokers ?? properties) !== undefined) return undefined;
  const wanted = settings.read(generalSettings).clusters;
  const results = (await storedTransactionGroups.readAll(workspace)).filter(
    ({ clusterId }) => wanted?.includes(clusterId) ?? true,
  );
  if (results.length <= 1) return results[0];
  const ids = results.map(({ clusterId }) => clusterId).join(', ');
  throw new UsageError(
    `The workspace has transaction groups of several clusters: ${ids}.`,
    'Choose one with --cluster.',
  );
}
