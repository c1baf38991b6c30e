import { expect, it } from 'vitest';
import { measured, notMeasured } from './evidence.ts';
import { withGroupsOf } from './group-listing.ts';

const FAILED = notMeasured('failed', '', '');

it('takes from the other listing only the groups that it lacks or could not read, and is whole only if that is', () => {
  const group = (id, type, positions = measured([])) => ({ id, type, positions });
  const partial = { groups: [group('b', 'own'), group('c', 'own', FAILED)], whole: FAILED };
  const other = { groups: ['a', 'b', 'c'].map((id) => group(id, 'other')), whole: measured(true) };
  expect(withGroupsOf(partial, other)).toMatchObject({
    groups: [group('a', 'other'), group('b', 'own'), group('c', 'other')],
    whole: measured(true),
  });
  expect(withGroupsOf(partial, { ...other, whole: notMeasured('denied', '', '') }).whole).toBe(FAILED);
});
