import { expect, it } from 'vitest';
import { withoutOwnReads } from './own-reads.ts';

const noon = Date.parse('2027-01-04T12:00:00Z');
const ours = (sentBefore, at = noon) => ({ topic: 'table', at, bytes: 100, sentBefore });

it.each([
  ['only our read is booked', [ours(0)], 100, 0],
  ["another's read is booked, and ours not yet", [ours(100)], 100, 100],
  ['both are booked', [ours(100)], 200, 100],
  ['our second read saw our first', [ours(0), ours(100, noon + 60_000)], 200, 0],
])('gives what others read where %s', (_, reads, sent, others) => {
  expect(withoutOwnReads(reads)('table', '2027-01-04', sent)).toBe(others);
});
