import { expect, it } from 'vitest';
import { isInternalTopic, withLikelySubscriptions } from './inventory.ts';

it.each([
  ['PREPARING_REBALANCE', [], ['old']],
  ['RECONCILING', ['new'], ['new', 'old']],
  ['STABLE', [], ['old']],
  ['STABLE', ['new'], ['new']],
  ['EMPTY', [], []],
])('takes a %s group that shows %j to be subscribed to %j', (state, subscribedTopics, expected) => {
  const group = { state, members: [], subscribedTopics, offsets: [{ topic: 'old', partition: 0, offset: 1 }] };
  expect(withLikelySubscriptions(group).subscribedTopics).toEqual(expected);
});

it.each([
  ['__consumer_offsets', true],
  ['_confluent-command', true],
  ['_schemas', true],
  ['connect-offsets', true],
  ['connect-cluster-configs', true],
  ['connect-status-prod', true],
  ['connect-four.games', false],
  ['connect-configurator', false],
  ['_schemaless', false],
])('%s is internal: %s', (name, isInternal) => expect(isInternalTopic(name)).toBe(isInternal));
