import { createMissing, type TestTopic, writeDummyMessages } from '../../apply/test-topics.ts';
import { oneCluster } from '../../collect/clusters.ts';
import { kafkaConnection } from '../../collect/kafka.ts';
import { SourceError, UsageError } from '../../model/errors.ts';
import { demand } from '../../model/evidence.ts';
import type { Run } from '../../run/run.ts';
import { dryRunSettings } from '../../settings/changes.ts';
import { createSettings } from '../../settings/topic-tools.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { findTopics } from '../../sources/kafka/topics.ts';
import { plural } from '../../text/format.ts';

export interface CreatedTopic {
  name: string;
  partitionCount: number;
  /** In a dry run, what would happen. A topic is `failed` also if only its messages could not be written. */
  status: 'created' | 'existed' | 'failed';
  messages: number;
  error: string | undefined;
  nextStep: string | undefined;
}

export interface TopicCreation {
  clusterId: string;
  dryRun: boolean;
  topics: CreatedTopic[];
}

const MOST_PARTITIONS = 1_000_000;

/** Creates numbered test topics, and fills them if asked. Running it again creates only what is missing. */
export async function createTestTopics(run: Run): Promise<TopicCreation> {
  const { names, partitionCount, replicationFactor, messageCount } = readRequest(run);
  const { dryRun } = run.settings.read(dryRunSettings);
  const cluster = await oneCluster(run);
  const kafka = demand(await kafkaConnection(run, cluster));
  const topics = await lookUp(kafka, names, partitionCount);
  if (!dryRun) {
    await createMissing(kafka, topics, replicationFactor);
    const total = messageCount * topics.length;
    await writeDummyMessages(kafka, topics, messageCount, (written) =>
      run.log.progress('Writing messages', written, total),
    );
  }
  const created = topics.map((topic) => summarise(topic, dryRun && !topic.failure ? messageCount : topic.messages));
  for (const { name, status, messages } of created) {
    if (status === 'existed') run.log.warn(`Topic ${name} already exists, so it is not created.`);
    run.log.debug(`Topic ${name}: ${status}, ${plural(messages, 'message')}.`);
  }
  return { clusterId: cluster.id, dryRun, topics: created };
}

function readRequest(run: Run): {
  names: string[];
  partitionCount: number;
  replicationFactor: number;
  messageCount: number;
} {
  const { topicCount, partitionCount, prefix, replicationFactor, includeMessages, messageCount } =
    run.settings.read(createSettings);
  if (topicCount === undefined || partitionCount === undefined) {
    throw new UsageError(
      '--num-topics and --num-partitions are both required.',
      'Give them, as in --num-topics 10 --num-partitions 3.',
    );
  }
  if (topicCount * partitionCount > MOST_PARTITIONS) {
    throw new UsageError(
      `That is more than ${plural(MOST_PARTITIONS, 'partition')} in all.`,
      'Ask for fewer topics or partitions.',
    );
  }
  if (messageCount > 0 && !includeMessages) {
    throw new UsageError('--num-dummy-messages needs --include-dummy-messages.', 'Add that flag, or leave both out.');
  }
  if (includeMessages && messageCount === 0) run.log.warn('No messages are written, since --num-dummy-messages is 0.');
  const names = Array.from({ length: topicCount }, (_, index) => `${prefix}${index}`);
  return { names, partitionCount, replicationFactor, messageCount };
}

async function lookUp(kafka: KafkaConnection, names: string[], partitionCount: number): Promise<TestTopic[]> {
  return [...(await findTopics(kafka, names))].map(([name, found]) => {
    const existing = found.measured ? found.value : undefined;
    // Create does not imply Describe, so a topic that we may not see is still tried.
    const failure =
      found.measured || found.cause === 'denied'
        ? undefined
        : new SourceError(found.cause, found.detail, found.nextStep);
    return {
      name,
      partitionCount: existing?.partitionCount ?? partitionCount,
      existed: existing !== undefined,
      messages: 0,
      failure,
    };
  });
}

function summarise({ name, partitionCount, existed, failure }: TestTopic, messages: number): CreatedTopic {
  const status = existed ? 'existed' : 'created';
  return {
    name,
    partitionCount,
    status: failure ? 'failed' : status,
    messages,
    error: failure?.message,
    nextStep: failure?.nextStep,
  };
}
