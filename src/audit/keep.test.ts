import { expect, it } from 'vitest';
import { keptTopics } from './keep.ts';

it.each([
  ['audit.*', ['audit.x', 'audit-tmp', 'orders'], ['audit.x'], []],
  ['audit.*', ['audit.x', 'AUDIT.y'], ['audit.x'], ['AUDIT.y']],
  ['Audit.*', ['audit.x', 'orders'], [], ['audit.x']],
  ['audit_log', ['audit.log', 'audit-log', 'audit-logs'], [], ['audit.log', 'audit-log']],
  ['.*-dlq', ['orders-dlq', 'orders'], [], ['orders-dlq']],
  ['{a,b}-v[12]', ['a-v1', 'b-v2', 'b-v3'], ['a-v1', 'b-v2'], []],
])('%s among %j matches %j, and nearly %j', (topic, topics, exact, near) => {
  const kept = keptTopics([{ topic, reason: 'Law' }], topics, '2027-01-04');
  const saying = (words) => kept.filter(({ detail }) => detail.includes(`${topic} ${words}`)).map((one) => one.topic);
  expect([saying('holds it'), saying('nearly matches')]).toEqual([exact, near]);
});

it('holds on its last day, and not after', () => {
  const keptOn = (day) => keptTopics([{ topic: 'a', reason: 'Law', until: '2027-01-04' }], ['a'], day).length;
  expect([keptOn('2027-01-04'), keptOn('2027-01-05')]).toEqual([1, 0]);
});
