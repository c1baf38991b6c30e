import { expect, it } from 'vitest';
import { withLikelySubscriptions } from './inventory.ts';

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
