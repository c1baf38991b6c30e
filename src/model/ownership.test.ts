import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matchesGlob, rulesFor, teamOn } from './ownership.ts';

it('matches globs as the same pattern would as a regular expression', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
  fc.assert(
    fc.property(text('a', 'b', '.', '*', '?'), text('a', 'b', '.', '/', '*'), (glob, name) => {
      const pattern = glob.replaceAll('.', '\\.').replaceAll('?', '.').replaceAll('*', '.*');
      expect(matchesGlob(glob, name)).toBe(new RegExp(`^${pattern}$`).test(name));
    }),
    { numRuns: 3000 },
  );
});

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
