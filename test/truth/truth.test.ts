import { beforeAll, expect, it } from 'vitest';
import { checkEstate, Tally } from './properties.ts';
import { STORY_NAMES } from './stories.ts';

const ESTATES = 120;
const JUDGE_ONE_IN = 15;
const firstSeed = Number(process.env.TEST_SEED ?? 0);
const tally = new Tally();

beforeAll(() => {
  for (let index = 0; index < ESTATES; index++) checkEstate(firstSeed + index, JUDGE_ONE_IN, tally);
}, 120_000);

it('tells every story', () => {
  expect(tally.stories).toEqual(new Set(STORY_NAMES));
});

it('never calls unused what lives within the cycle', () => {
  expect(tally.living.checked).toBeGreaterThan(10_000);
  expect(tally.living.examples).toEqual([]);
});

it('never makes a candidate of what is in use or held when a source is added', () => {
  expect(tally.addedSource.checked).toBeGreaterThan(10_000);
  expect(tally.addedSource.examples).toEqual([]);
});

it('with all sources, offers every dead thing on the first day', () => {
  expect(tally.firstDay.checked).toBeGreaterThan(50);
  expect(tally.firstDay.examples).toEqual([]);
});

it('with all sources, proves 95% of the dead things that are not tables to be unused', () => {
  const { checked, failed, examples } = tally.proven;
  expect(checked).toBeGreaterThan(50);
  expect(failed / checked, examples.join('\n')).toBeLessThanOrEqual(0.05);
});
