import { applicationsOf } from '../../migrate/transactions/grouping.ts';
import type { IdHistory } from '../../migrate/transactions/id-history.ts';
import { writtenTopicsOf } from '../../migrate/transactions/programs.ts';
import { compareText, sumOf, unique } from '../../model/collections.ts';
import { isoTime } from '../../model/time.ts';
import type { TransactionalApplication } from '../../model/transactions.ts';
import { type Discovery, goDuration, recoveredInputsOf } from './discovery.ts';

/** The readers' counters under txn-discovery's names. They add up over runs, and the lags are this run's. */
export function keepUpOf({ result, ledger, reading }: Discovery): {
  transaction_state_log: Record<StateCounter, number>;
  consumer_offsets_log: Record<OffsetsCounter, number> & { recovered_topics: string[] };
} {
  const { stateLog, offsetsLog } = ledger;
  const linked = applicationsOf(result).filter(({ kind }) => kind !== 'unnamed');
  const links = linked.flatMap(({ consumerGroups }) =>
    consumerGroups.filter((group) => ledger.commitsByGroup.has(group)),
  );
  return {
    transaction_state_log: {
      records_seen: stateLog.records,
      footprints: stateLog.footprints,
      tombstones: stateLog.tombstones,
      empty: stateLog.empty,
      committed_completions: stateLog.committed,
      aborted_completions: stateLog.aborted,
      key_decode_errors: stateLog.keyErrors + stateLog.unknownKeys,
      value_decode_errors: stateLog.valueErrors,
      max_lag_records: reading.stateLag.max,
      final_lag_records: reading.stateLag.final,
    },
    consumer_offsets_log: {
      records_seen: offsetsLog.records,
      txn_offset_commits: offsetsLog.transactionalCommits,
      key_decode_errors: offsetsLog.keyErrors,
      max_lag_records: reading.offsetsLag.max,
      final_lag_records: reading.offsetsLag.final,
      groups_linked: unique(links).length,
      correlations: links.length,
      recovered_topics: recoveredInputsOf(linked).exactly,
    },
  };
}

type LagCounter = 'records_seen' | 'key_decode_errors' | 'max_lag_records' | 'final_lag_records';
type OffsetsCounter = LagCounter | 'txn_offset_commits' | 'groups_linked' | 'correlations';
type StateCounter =
  | LagCounter
  | 'footprints'
  | 'tombstones'
  | 'empty'
  | 'committed_completions'
  | 'aborted_completions'
  | 'value_decode_errors';

export function statsJson(discovery: Discovery): string {
  const { result, ledger, reading } = discovery;
  const applications = new Map(applicationsOf(result).flatMap((one) => one.transactionalIds.map((id) => [id, one])));
  const histories = ledger.ids
    .all()
    .filter((history) => applications.has(history.label) || history.topics.size > 0)
    .sort((a, b) => compareText(a.label, b.label));
  const stats = {
    generated_at: isoTime(result.generatedAt),
    observation_window: goDuration(reading.windowMs),
    enrichment_interval: goDuration(reading.intervalMs),
    transaction_state_tail_active: reading.sources.includes('transaction-state-log'),
    consumer_offsets_tail_active: reading.sources.includes('consumer-offsets-log'),
    observed_transactional_ids: sumOf(histories, ({ idCount }) => idCount),
    ...keepUpOf(discovery),
    transactions: histories.map((history) => transactionEntry(history, applications.get(history.label))),
    complete: result.incomplete.length === 0,
  };
  return `${JSON.stringify(stats, undefined, 2)}\n`;
}

function transactionEntry(history: IdHistory, application: TransactionalApplication | undefined): object {
  const inputs = application?.ties.filter(({ role }) => role === 'reads') ?? [];
  const ownSources = [
    ...(history.topics.size > 0 ? ['transaction-state-log'] : []),
    ...(history.sightings?.keys() ?? []),
  ];
  return {
    transactional_id: history.label,
    producer_id: history.latestProducerId,
    topics: unique([...writtenTopicsOf(history), ...inputs.map(({ topic }) => topic)]).sort(compareText),
    read_process_write: application?.readProcessWrite ?? history.commitsOffsets,
    sources: unique([...ownSources, ...inputs.flatMap(({ sources }) => sources)]).sort(compareText),
    samples: history.footprints,
    application: application?.name,
    id_count: history.idCount,
    producer_ids: [...history.producerIds],
  };
}
