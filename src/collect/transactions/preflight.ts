import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { SourceError } from '../../model/errors.ts';
import { type Evidence, measured, type NotMeasured, notMeasured } from '../../model/evidence.ts';
import { transactionSettings } from '../../settings/transactions.ts';
import type { KafkaConnection } from '../../sources/kafka/connection.ts';
import { fetchPartitions } from '../../sources/kafka/fetch.ts';
import { listGroups } from '../../sources/kafka/groups/listing.ts';
import { partitionsOf } from '../../sources/kafka/partitions.ts';
import { gapOf, hasCode } from '../../sources/kafka/refusals.ts';
import { describeTopics } from '../../sources/kafka/topics.ts';
import { listTransactions } from '../../sources/kafka/transactions.ts';

/** `absent` is a log that Kafka has had no reason to create yet. */
export type LogAccess = Evidence<'readable' | 'absent'>;

const WITHOUT_THE_LOG =
  'Where the log cannot be read, --scan-topics may give a partial answer, and --log-dir reads copies of its files.';

/** Metadata takes only Describe, so Read is proved with a real Fetch. */
export async function checkLog(kafka: KafkaConnection, topic: string): Promise<LogAccess> {
  const metadata = (await describeTopics(kafka, [topic])).get(topic);
  if (metadata === undefined || hasCode(metadata, 'UNKNOWN_TOPIC_OR_PARTITION')) return measured('absent');
  if (metadata instanceof SourceError) return refused(topic, metadata);
  const positions = partitionsOf(metadata).map((partition) => ({ ...partition, offset: 0 }));
  const answers = await fetchPartitions(kafka, positions, { maxBytes: 1 });
  // A broker checks the permission before the offset.
  const failures = answers.filter((answer) => answer instanceof SourceError && !hasCode(answer, 'OFFSET_OUT_OF_RANGE'));
  const [failure] = failures;
  return failure instanceof SourceError && failures.length === answers.length
    ? refused(topic, failure)
    : measured('readable');
}

/** As `checkLog`, and tells a cluster that has had no transaction from one that hides its log. */
export async function checkStateLog(kafka: KafkaConnection, topic: string): Promise<LogAccess> {
  const access = await checkLog(kafka, topic);
  if (!access.measured || access.value === 'readable') return access;
  if (topic !== transactionSettings.fields.stateTopic.default) {
    throw new SourceError('failed', `Topic ${topic} does not exist.`, 'Check --txn-state-topic.');
  }
  const sign = await signOfHiding(kafka);
  if (sign === undefined) return access;
  // The first transaction may have come in between.
  const again = await checkLog(kafka, topic);
  return again.measured && again.value === 'absent' ? hidden(topic, sign) : again;
}

export function hidden(topic: string, sign: string): NotMeasured {
  return notMeasured('failed', `This service hides ${topic}: it shows no such topic, but ${sign}.`, WITHOUT_THE_LOG);
}

async function signOfHiding(kafka: KafkaConnection): Promise<string | undefined> {
  const [listing, { groups }, offsetsLog] = await Promise.all([
    listTransactions(kafka),
    listGroups(kafka),
    describeTopics(kafka, [OFFSETS_TOPIC]).then((topics) => topics.get(OFFSETS_TOPIC)),
  ]);
  if (listing.transactions.length > 0) return 'it has transactional ids';
  if (!hasCode(offsetsLog, 'UNKNOWN_TOPIC_OR_PARTITION')) return undefined;
  if (groups.size > 0) return `neither does it show ${OFFSETS_TOPIC}, though it has consumer groups`;
  return listing.gap && 'it shows no other internal topic either, and will not list its transactions';
}

function refused(topic: string, error: SourceError): NotMeasured {
  if (!hasCode(error, 'TOPIC_AUTHORIZATION_FAILED')) return gapOf(error);
  return notMeasured(
    'denied',
    `The login worked, but this principal is not authorised to read ${topic}.`,
    `Grant it the ACL Read on topic ${topic}. A managed service that hides the topic refuses in the same way, and no ACL helps there.`,
  );
}
