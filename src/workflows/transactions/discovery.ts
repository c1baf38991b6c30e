import { lacksInputs } from '../../migrate/transactions/applications.ts';
import type { ClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import {
  applicationsOf,
  groupTransactions,
  markIncomplete,
  type Observation,
} from '../../migrate/transactions/grouping.ts';
import type { Ledger } from '../../migrate/transactions/ledger.ts';
import { unique } from '../../model/collections.ts';
import { type Evidence, type Gap, gapsOf, notMeasured } from '../../model/evidence.ts';
import type { Discovery, Reading } from '../../report/transactions/discovery.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import { plural } from '../../text/format.ts';

/** All that a run has in hand when it gives a result. */
export interface Collected {
  ledger: Ledger;
  facts: ClusterFacts;
  observation: Observation;
  reading: Reading;
  /** Offsets of the transaction log that were passed and held no record any more. */
  lostRecords: number;
  damage: Iterable<string>;
  /** Whether `__consumer_offsets` could be read. Undefined where the user turned that off. */
  offsetsLog: Evidence<unknown> | undefined;
  gaps: Gap[];
}

export function requiredGap(subject: string, cause: Gap['cause'], detail: string, nextStep: string): Gap[] {
  return gapsOf(notMeasured(cause, detail, nextStep), { subject, required: true });
}

/** Groups the topics, and marks the result as incomplete for every required gap. */
export function conclude(collected: Collected, options: TransactionOptions): Discovery {
  const { ledger, facts, observation, reading, offsetsLog } = collected;
  const policy = { ...options, connectOffsetsTopics: options.connectOffsetsTopics ?? [] };
  const found = groupTransactions(ledger, facts, policy, observation);
  // An ACL that is withheld is the user's choice, until an input goes missing. Brokers that fail to answer are not.
  const needsOffsets =
    (offsetsLog?.measured === false && offsetsLog.cause === 'failed') || applicationsOf(found).some(lacksInputs);
  const gaps = [
    ...collected.gaps,
    ...damageGaps(ledger, collected.damage),
    ...(offsetsLog ? gapsOf(offsetsLog, { subject: 'consumed inputs', required: needsOffsets }) : []),
  ];
  const reasons = unique(gaps.filter(({ required }) => required).map(({ detail }) => detail));
  const result = markIncomplete(found, reasons);
  if (result.individualTopics.length > 0) gaps.push(...compactionGaps(collected.lostRecords));
  return { result, ledger, reading, gaps };
}

function compactionGaps(lostRecords: number): Gap[] {
  if (lostRecords <= 0) return [];
  const history = notMeasured(
    'cut_off',
    `Compaction had removed ${plural(lostRecords, 'record')} of the transaction log. They may have tied a topic that is called individual to another.`,
    'Watch for long enough that the rarest job runs, as with --duration 168h.',
  );
  return gapsOf(history, { subject: 'older transactions', required: false });
}

function damageGaps({ stateLog, offsetsLog }: Ledger, damage: Iterable<string>): Gap[] {
  const undecoded = stateLog.unknownKeys + stateLog.keyErrors + stateLog.valueErrors + offsetsLog.keyErrors;
  const details = [
    ...(undecoded > 0 ? [`${plural(undecoded, 'record')} of the logs could not be decoded.`] : []),
    ...damage,
  ];
  if (details.length === 0) return [];
  const nextStep =
    'Look at the log with kafka-dump-log.sh. Once the cause is gone, --fresh reads it again from the start.';
  return requiredGap('records', 'failed', details.join(' '), nextStep);
}
