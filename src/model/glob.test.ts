import fc from 'fast-check';
import { expect, it } from 'vitest';
import { globMatcher, globProblem, splitGlobs, topicGlobProblem } from './glob.ts';

const AS_PATTERN = {
  a: 'a',
  b: 'b',
  '.': '\\.',
  '*': '.*',
  '?': '.',
  '{a,b*}': '(a|b.*)',
  '{,{.,/}}': '(|\\.|/)',
  '[a-b]': '[ab]',
  '[!a.]': '[^a.]',
};

it('matches as the same pattern would as a regular expression', () => {
  const parts = fc.array(fc.constantFrom(...Object.keys(AS_PATTERN)), { maxLength: 5 });
  fc.assert(
    fc.property(parts, fc.string({ unit: fc.constantFrom(...'ab./*'), maxLength: 6 }), (glob, name) => {
      const pattern = new RegExp(`^${glob.map((part) => AS_PATTERN[part]).join('')}$`);
      expect(globMatcher(glob.join(''))(name)).toBe(pattern.test(name));
    }),
    { numRuns: 3000 },
  );
});

it.each([
  ['^audit.*', /regular expression/],
  ['audit.*$', /regular expression/],
  ['audit\\..+', /regular expression/],
  ['!tmp.*', /leading !/],
  ['{a,b', /pairs/],
  ['v{1..3}', /commas/],
  ['{a,b}'.repeat(200), /at most 1000/],
  ['(a|b)-v1', /one topic name/],
  ['a, b', /one topic name/],
  ['a[0-9', /one topic name/],
])('refuses %s for topics', (glob, problem) => {
  expect(topicGlobProblem(glob)).toMatch(problem);
});

it('lets other names have spaces and brackets', () => {
  expect(globProblem('[prod] Orders (sink)')).toBeUndefined();
  expect(globMatcher('[prod] Orders (sink)')('[prod] Orders (sink)')).toBe(true);
});

it('splits at commas and line breaks, but not within braces', () => {
  expect(splitGlobs('{a,b}-v1, c\nd e,')).toEqual(['{a,b}-v1', 'c', 'd e']);
});
