import { expect, it } from 'vitest';
import { rulesFor, teamOn } from './ownership.ts';

it('gives a thing to the first rule that is in force on that day and cluster', () => {
  const rules = [
    { team: 'old', topics: ['orders.*'], to: '2026-11-30' },
    { team: 'test', clusters: ['staging'] },
    { team: 'new', topics: ['orders.*'], principals: ['sa-1'] },
  ];
  const orders = (cluster: string) => rulesFor(rules, { topics: ['orders.paid'], clusters: [cluster] });
  expect(['2026-11-30', '2026-12-01'].map((day) => teamOn(orders('prod'), day))).toEqual(['old', 'new']);
  expect(teamOn(orders('staging'), '2026-12-01')).toBe('test');
  expect(teamOn(rulesFor(rules, { principals: ['sa-1'] }), '2026-12-01')).toBe('new');
  expect(rulesFor(rules, { topics: ['other'], clusters: ['prod'] })).toEqual([]);
});
