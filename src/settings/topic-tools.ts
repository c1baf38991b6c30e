import { SettingGroup } from './setting.ts';
import { boolean, decimal, integer, scalar } from './types.ts';

/** The index takes up to five more characters, of the 249 that a name may have. */
const topicPrefix = scalar(
  'text',
  'up to 244 letters, digits, dots, underscores and hyphens, not starting with __',
  (value) => (/^(?!__)[\w.-]{0,244}$/.test(value) ? value : undefined),
);

export const createSettings = new SettingGroup('Test topics', {
  topicCount: {
    flag: '--num-topics',
    type: integer({ min: 1, max: 100_000 }),
    help: 'How many topics to create. Required.',
  },
  partitionCount: {
    flag: '--num-partitions',
    type: integer({ min: 1, max: 10_000 }),
    help: 'Partitions per topic. Required.',
  },
  prefix: { flag: '--prefix', type: topicPrefix, default: 'topic_', help: 'Names are this and an index from 0.' },
  replicationFactor: {
    flag: '--replication-factor',
    type: integer({ min: 1, max: 32_767 }),
    default: 3,
    help: 'Copies of each partition.',
  },
  includeMessages: {
    flag: '--include-dummy-messages',
    type: boolean,
    default: false,
    help: 'Write small JSON messages to each topic, also to those that already exist.',
  },
  messageCount: {
    flag: '--num-dummy-messages',
    type: integer({ max: 1_000_000_000 }),
    default: 0,
    help: 'Messages per topic. It needs --include-dummy-messages.',
  },
});

export const sampleSettings = new SettingGroup('Sampling', {
  workers: {
    flag: '--workers',
    type: integer({ min: 1, max: 256 }),
    default: 10,
    help: 'How many topics to read at once.',
  },
  timeoutSeconds: {
    flag: '--timeout',
    type: decimal({ min: 0.001, max: 3600 }),
    default: 10,
    help: 'Seconds to wait for each topic.',
  },
  showContent: {
    flag: '--show-content',
    type: boolean,
    default: false,
    help: "Also print each message's key and value, which may hold personal data.",
  },
});
