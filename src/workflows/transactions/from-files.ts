import {
  bytesOf,
  type CopiedPartition,
  findCopiedLogs,
  readCopiedPartition,
} from '../../collect/transactions/log-dir.ts';
import { type LogKind, LogReader } from '../../collect/transactions/log-reader.ts';
import { noClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import { OFFSETS_TOPIC } from '../../migrate/transactions/id-history.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { missingPartitions } from '../../migrate/transactions/partition-count.ts';
import { sumOf } from '../../model/collections.ts';
import { type Evidence, type Gap, gapsOf, measured, notMeasured } from '../../model/evidence.ts';
import type { Discovery } from '../../report/transactions/discovery.ts';
import type { Run } from '../../run/run.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import { someOf } from '../../text/format.ts';
import { conclude } from './discovery.ts';

const NO_LAG = { max: 0, final: 0 };
const NO_TOPIC_LIST = notMeasured(
  'cut_off',
  'The files do not tell which topics exist: deleted ones are not marked, and idle Streams topics are missing.',
  "Compare each Streams application's group with the cluster's topic list.",
);

/** Reads copied segment files with the decoder that reads a cluster. Nothing is carried over from other runs. */
export async function discoverInFiles(run: Run, folder: string, options: TransactionOptions): Promise<Discovery> {
  const { clusterId = '', partitions } = await findCopiedLogs(folder, options.stateTopic);
  const wanted = partitions.filter(({ kind }) => kind === 'state' || options.tailConsumerOffsets);
  const reader = new LogReader(new Ledger());
  const { ledger } = reader;
  const samples: { kind: LogKind; name: string; partition: number }[] = [];
  const total = sumOf(wanted, bytesOf);
  let done = 0;
  let offsetsPassed = 0;
  for (const copied of wanted) {
    const { kind, partition } = copied;
    const newestName = (): string | undefined => (kind === 'state' ? ledger.ids.newestId : ledger.newestGroup);
    const before = newestName();
    const end = await readCopiedPartition(reader, copied, run.signal);
    if (kind === 'state') offsetsPassed += end;
    const name = newestName();
    if (name !== undefined && name !== before && partition !== undefined) samples.push({ kind, name, partition });
    done += bytesOf(copied);
    run.log.progress('Reading segments (bytes)', done, total);
  }

  const coverageOf = (kind: LogKind, topic: string): Evidence<void> =>
    checkCopy(
      topic,
      wanted.filter((one) => one.kind === kind),
      samples.filter((one) => one.kind === kind),
    );
  const hasOffsets = wanted.some(({ kind }) => kind === 'offsets');
  const gaps: Gap[] = [
    ...gapsOf(coverageOf('state', options.stateTopic), { subject: 'transaction log', required: true }),
    // A copy with none of the offsets log is a choice, as a withheld ACL is. One with a part of it is a slip.
    ...(hasOffsets ? gapsOf(coverageOf('offsets', OFFSETS_TOPIC), { subject: 'consumed inputs', required: true }) : []),
    ...gapsOf(outcomeOfReading(run, ledger), { subject: 'transaction log', required: true }),
    ...gapsOf(NO_TOPIC_LIST, { subject: 'topics', required: false }),
  ];
  return conclude(
    {
      ledger,
      facts: noClusterFacts(),
      observation: { clusterId, observedSince: run.startedAt, generatedAt: run.now() },
      reading: {
        windowMs: 0,
        intervalMs: options.intervalMs,
        sources: hasOffsets ? ['transaction-state-log', 'consumer-offsets-log'] : ['transaction-state-log'],
        earlierRecords: 0,
        stateLag: NO_LAG,
        offsetsLag: NO_LAG,
      },
      lostRecords: offsetsPassed - ledger.stateLog.records,
      damage: reader.damage,
      offsetsLog: options.tailConsumerOffsets && !hasOffsets ? coverageOf('offsets', OFFSETS_TOPIC) : undefined,
      gaps,
    },
    options,
  );
}

function outcomeOfReading({ signal }: Run, { stateLog }: Ledger): Evidence<void> {
  if (signal.aborted) return notMeasured('cut_off', 'Reading was interrupted.', 'Run it again.');
  if (stateLog.records > 0) return measured(undefined);
  return notMeasured(
    'cut_off',
    'The segments hold no record, though Kafka creates the log for a transaction.',
    'Copy the folders of all its partitions, with their contents.',
  );
}

function checkCopy(
  topic: string,
  copied: CopiedPartition[],
  samples: { name: string; partition: number }[],
): Evidence<void> {
  const nextStep = `Copy every ${topic}-* folder, from every broker.`;
  if (copied.length === 0) return notMeasured('cut_off', `The folder holds no segment of ${topic}.`, nextStep);
  const present = copied.flatMap(({ partition }) => partition ?? []);
  if (present.length === 0) {
    return notMeasured('cut_off', 'Loose segments are of one partition at most, so others may be missing.', nextStep);
  }
  const missing = missingPartitions(present, samples).map(String);
  if (missing.length === 0) return measured(undefined);
  return notMeasured('cut_off', `The folder lacks partition(s) ${someOf(missing, 5)} of ${topic}.`, nextStep);
}
