import { expect, it } from 'vitest';
import { usageDayOf } from '../model/usage.ts';
import { replicatedBytes } from './replication.ts';

const FACTS = { clusterId: 'c', day: '2026-12-10', source: 'jmx', complete: true, coverage: 1 } as const;
const amounts = (byTopic: Record<string, number>) => new Map(Object.entries(byTopic));

it.each([
  ['three copies', { retained: 10, disk: 30 }, 200],
  ['one copy', { retained: 10, disk: 10 }, 0],
  ['three local copies and a remote part', { retained: 1010, disk: 30, remote: 1000 }, 200],
  ['a remote part that was not stored', { retained: 1010, disk: 30 }, 100],
  ['no size', { retained: 0, disk: 0 }, 100],
])('counts what the followers fetch of 100 bytes written to a topic with %s', (_, sizes, fetched) => {
  const usage = usageDayOf(FACTS, {
    produced: amounts({ asked: 100 }),
    sent: amounts({}),
    retained: amounts({ asked: sizes.retained, pair: 5 }),
    disk: amounts({ asked: sizes.disk, pair: 10 }),
    remote: amounts('remote' in sizes ? { asked: sizes.remote } : {}),
  });
  expect(replicatedBytes(usage)?.[0]).toBe(fetched);
});

it('knows nothing without sizes on disk', () => {
  const usage = usageDayOf(FACTS, {
    produced: amounts({ a: 1 }),
    sent: amounts({}),
    retained: amounts({}),
    disk: amounts({}),
  });
  expect(replicatedBytes(usage)).toBeUndefined();
});
