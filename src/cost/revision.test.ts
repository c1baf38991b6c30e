import { expect, it } from 'vitest';
import { answeredDays } from './revision.ts';

const ASKED = ['2026-10-30', '2026-10-31', '2026-11-01', '2026-11-02'];

it.each([
  ['no day, if it is empty', [], []],
  ['a day between two others', ['2026-10-30', '2026-11-02'], ASKED],
  ['no day after its last', ['2026-10-31'], ['2026-10-30', '2026-10-31']],
  ['no day of a month that it is silent about', ['2026-11-02'], ['2026-11-01', '2026-11-02']],
])('a reply speaks for %s', (_, billed, answered) => {
  const lines = billed.map((day) => ({ day }));
  expect([...answeredDays(ASKED, lines)].sort()).toEqual(answered);
});
