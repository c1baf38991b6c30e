import { MINUTE_MS } from '../model/time.ts';
import { GIB } from '../text/format.ts';
import { SettingGroup, type SettingType, type ValuesOf } from './setting.ts';
import { boolean, byteSize, commaList, duration, path, several, text } from './types.ts';

const interval: SettingType<number> = {
  ...duration,
  parse(raw: unknown): number {
    const ms = duration.parse(raw);
    if (ms < 100) throw new Error('expected 100ms or more');
    return ms;
  },
};

const twoTopics: SettingType<[string, string]> = {
  ...several(text('topic')),
  parse(raw: unknown): [string, string] {
    const [first, second, ...others] = several(text()).parse(raw);
    if (first === undefined || second === undefined || first === second || others.length > 0) {
      throw new Error('expected two different topics, as in --why orders shipments');
    }
    return [first, second];
  },
};

export const transactionSettings = new SettingGroup('Transaction discovery', {
  durationMs: {
    flag: '--duration',
    yaml: 'transactions.duration',
    type: duration,
    default: 5 * MINUTE_MS,
    defaultText: '5m',
    help: 'How long to watch. 0 reads the retained history and stops.',
  },
  intervalMs: {
    flag: '--interval',
    yaml: 'transactions.interval',
    type: interval,
    default: 30_000,
    defaultText: '30s',
    help: 'How often to ask about consumer groups, save the position and rewrite the output.',
  },
  stateTopic: {
    flag: '--txn-state-topic',
    yaml: 'transactions.state_topic',
    type: text('topic'),
    default: '__transaction_state',
    help: 'The transaction log.',
  },
  enrichConsumerGroups: {
    flag: '--enrich-consumer-groups',
    yaml: 'transactions.enrich_consumer_groups',
    type: boolean,
    default: true,
    help: 'Recover inputs from the consumer group that a transactional id is named after.',
  },
  tailConsumerOffsets: {
    flag: '--tail-consumer-offsets',
    yaml: 'transactions.tail_consumer_offsets',
    type: boolean,
    default: true,
    help: 'Recover inputs exactly, by producer id, from __consumer_offsets.',
  },
  includeInternalTopics: {
    flag: '--include-internal-topics',
    type: boolean,
    default: false,
    help: 'Keep topics that start with __ in the groups. For debugging.',
  },
  connectOffsetsTopics: {
    flag: '--connect-offsets-topic',
    yaml: 'transactions.connect_offsets_topics',
    type: commaList(text('topic')),
    defaultText: 'recognised from the transactions',
    help: "Kafka Connect's offsets topics, which are reported apart and join no group.",
  },
  scanTopics: {
    flag: '--scan-topics',
    type: boolean,
    default: false,
    help: 'Also look for producers in the batch headers of data topics. This fetches their records.',
  },
  scanBudgetBytes: {
    flag: '--scan-budget',
    yaml: 'transactions.scan_budget',
    type: byteSize,
    default: GIB,
    defaultText: '1GiB',
    help: 'The most that --scan-topics fetches.',
  },
  logDir: {
    flag: '--log-dir',
    type: path,
    help: "Read segment files copied from the brokers' log folders, and connect to nothing.",
  },
  fresh: { flag: '--fresh', type: boolean, default: false, help: 'Forget earlier runs and read from the start.' },
  why: {
    flag: '--why',
    type: twoTopics,
    help: 'Print the chain of applications between two topics, and write nothing.',
  },
  out: { flag: '--out', type: path, default: 'migration.yaml', help: 'Where to write the groups.' },
  statsOut: { flag: '--stats-out', type: path, help: "Also write JSON diagnostics with each id's topics." },
  dryRun: {
    flag: '--dry-run',
    type: boolean,
    default: false,
    help: 'Print the summary, but write no file and save no position.',
  },
});

export type TransactionOptions = ValuesOf<typeof transactionSettings>;
