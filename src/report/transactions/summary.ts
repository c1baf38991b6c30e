import { applicationsOf, doubtsAbout } from '../../migrate/transactions/grouping.ts';
import { sumOf, unique } from '../../model/collections.ts';
import { isoTime } from '../../model/time.ts';
import type { TransactionGroup, TransactionGroups } from '../../model/transactions.ts';
import { plural, someOf } from '../../text/format.ts';
import { type Discovery, goDuration, recoveredInputsOf, topicsTied } from './discovery.ts';
import { keepUpOf } from './stats-json.ts';

const RULE = '='.repeat(60);
/** The YAML has them all. */
const SHOWN = { topicsPerGroup: 20, warningsPerGroup: 3, names: 12 };

type Lines = (string | false)[];

/** Laid out as txn-discovery's summary is, down to the counts without separators, since people's scripts read it. */
export function summaryText(discovery: Discovery): string {
  const { result } = discovery;
  const sections = [
    totals(discovery),
    ...groupSections(result),
    individuals(result),
    recovery(discovery),
    apart(result),
    keepUp(discovery),
  ];
  return sections
    .map((lines) => lines.filter((line) => line !== false).join('\n'))
    .filter((text) => text !== '')
    .join('\n\n');
}

function totals({ result, reading, ledger }: Discovery): Lines {
  const { groups, individualTopics, unconfirmedTopics, unresolved } = result;
  const applications = applicationsOf(result);
  const { exactly, byName } = recoveredInputsOf(applications);
  const grouped = sumOf(groups, ({ topics }) => topics.length);
  const total = grouped + individualTopics.length + unconfirmedTopics.length;
  const unconfirmed = unconfirmedTopics.length > 0 ? `, ${unconfirmedTopics.length} unconfirmed` : '';
  const { committed, aborted } = ledger.stateLog;
  const isResumed = reading.earlierRecords > 0;
  return [
    RULE,
    ` Transaction discovery summary${result.incomplete.length > 0 ? ' (INCOMPLETE)' : ''}`,
    RULE,
    `  window                 : ${goDuration(reading.windowMs)} (enrichment interval ${goDuration(reading.intervalMs)})`,
    isResumed && `                           (added to the runs since ${isoTime(result.observedSince)})`,
    `  sources                : ${reading.sources.join(', ')}`,
    ledger.stateLog.records === 0 &&
      reading.sources.includes('transaction-state-log') &&
      '                           (no transactions yet)',
    `  transactional producers: ${sumOf(applications, ({ idCount }) => idCount)} observed${unresolved.length > 0 ? `, ${unresolved.length} unresolved` : ''}`,
    `  transactions           : ${committed} committed, ${aborted} aborted (completions seen on the transaction-state log${isResumed ? '' : ' this window'})`,
    `  topics                 : ${total} total — ${grouped} in ${plural(groups.length, 'group')}, ${individualTopics.length} individual${unconfirmed}`,
    `  read-process-write     : ${plural(groups.filter((group) => group.readProcessWrite).length, 'group')}; ${unique([...exactly, ...byName]).length} consumed input topic(s) recovered`,
  ];
}

function groupSections({ groups, deletedTopics }: TransactionGroups): Lines[] {
  if (groups.length === 0) return [['Transaction groups: none seen.']];
  const deleted = new Set(deletedTopics);
  return [
    ['Transaction groups (topics coupled by a shared transaction — migrate each group atomically):'],
    ...groups.map((group) => groupLines(group, deleted)),
  ];
}

function groupLines(
  { name, topics, applications, readProcessWrite, warnings }: TransactionGroup,
  deleted: Set<string>,
): Lines {
  const inputs = new Set(topicsTied(applications, ({ role }) => role === 'reads'));
  const idle = new Set(topicsTied(applications, ({ role }) => role === 'state'));
  const topicLine = (topic: string): string => {
    const notes = [
      inputs.has(topic) && 'consumed input, recovered',
      idle.has(topic) && 'idle Streams topic',
      deleted.has(topic) && 'deleted',
    ];
    return [`    ${topic}`, notes.filter(Boolean).join('; ')].filter(Boolean).join('   <- ');
  };
  const ids = sumOf(applications, ({ idCount }) => idCount);
  const [moreTopics, moreWarnings] = [topics.length - SHOWN.topicsPerGroup, warnings.length - SHOWN.warningsPerGroup];
  return [
    `  ${name} (${plural(ids, 'id')}, ${plural(topics.length, 'topic')})${readProcessWrite ? '  [read-process-write]' : ''}`,
    ...topics.slice(0, SHOWN.topicsPerGroup).map(topicLine),
    moreTopics > 0 && `    ... (+${moreTopics} more topic(s))`,
    ...warnings.slice(0, SHOWN.warningsPerGroup).map((warning) => `    WARNING: ${warning}`),
    moreWarnings > 0 && `    ... (+${moreWarnings} more warning(s))`,
  ];
}

function individuals(result: TransactionGroups): Lines {
  const { individualTopics, unconfirmedTopics, incomplete, deletedTopics } = result;
  const deleted = new Set(deletedTopics);
  const [title, topics] =
    incomplete.length > 0
      ? ['Unconfirmed topics (seen alone so far, but the result is incomplete)', unconfirmedTopics]
      : ['Individual topics (no cross-topic transaction — can migrate one at a time)', individualTopics];
  const names = topics.map((topic) => (deleted.has(topic) ? `${topic} (deleted)` : topic));
  const lines = [someOf(names, SHOWN.names), ...doubtsAbout(result).map((doubt) => `WARNING: ${doubt}`)];
  return [`${title}: ${topics.length}`, ...lines.map((line) => topics.length > 0 && `    ${line}`)];
}

function recovery({ result, reading }: Discovery): Lines {
  const applications = applicationsOf(result).filter(({ readProcessWrite }) => readProcessWrite);
  if (applications.length === 0) return [];
  const { exactly, byName } = recoveredInputsOf(applications);
  return [
    'Read-process-write (exactly-once consume-transform-produce) apps detected.',
    `  ${topicsTied(applications, ({ role }) => role === 'writes').length} topic(s) are produced inside consume-transform-produce transactions.`,
    exactly.length + byName.length > 0
      ? '  Consumed input topic(s) recovered and folded into their group(s):'
      : '  No consumed input topics were recovered. Verify inputs before cutover.',
    exactly.length > 0 && `    - exact producer-id correlation via __consumer_offsets: ${someOf(exactly, SHOWN.names)}`,
    byName.length > 0 && `    - Kafka Streams transactional.id<->group.id naming:     ${someOf(byName, SHOWN.names)}`,
    !reading.sources.includes('consumer-offsets-log') &&
      '  NOTE: __consumer_offsets was not read, so inputs of applications other than Kafka Streams may be unrecovered.',
  ];
}

function apart({ connectOffsetsTopics, unresolved }: TransactionGroups): Lines {
  return [
    connectOffsetsTopics.length > 0 &&
      'Kafka Connect offsets topics (in no group — carry the offsets over with each connector):',
    ...connectOffsetsTopics.map(({ topic, connectors }) => `    ${topic}   <- ${someOf(connectors)}`),
    unresolved.length > 0 &&
      `Unresolved applications (their topics are not known — ask their owners, or try --scan-topics): ${unresolved.length}`,
    unresolved.length > 0 &&
      `    ${someOf(
        unresolved.map(({ name }) => name),
        SHOWN.names,
      )}`,
  ];
}

function keepUp(discovery: Discovery): Lines {
  const { transaction_state_log: state, consumer_offsets_log: offsets } = keepUpOf(discovery);
  const { sources, earlierRecords } = discovery.reading;
  const lags = (log: typeof state | typeof offsets): string =>
    `max lag ${log.max_lag_records} / final lag ${log.final_lag_records} record(s)`;
  const fresh = earlierRecords > 0 ? ` (${state.records_seen - earlierRecords} new)` : '';
  return [
    'Keep-up:',
    sources.includes('transaction-state-log')
      ? `  txn-state reader: ${state.records_seen} record(s)${fresh}, ${state.footprints} footprint(s), ` +
        `${state.committed_completions} committed / ${state.aborted_completions} aborted completion(s), ${lags(state)}`
      : '  txn-state reader: not running',
    state.key_decode_errors + state.value_decode_errors > 0 &&
      `  WARNING: ${state.key_decode_errors} key + ${state.value_decode_errors} value decode failure(s) in the transaction log`,
    sources.includes('consumer-offsets-log') &&
      `  consumer-offsets tail (exact EOS input recovery): ${offsets.records_seen} record(s), ${offsets.txn_offset_commits} txn offset-commit(s), ` +
        `${offsets.groups_linked} group(s) exactly linked, ${offsets.recovered_topics.length} input topic(s) recovered, ${lags(offsets)}`,
    offsets.key_decode_errors > 0 && `  WARNING: ${offsets.key_decode_errors} __consumer_offsets key decode failure(s)`,
  ];
}
