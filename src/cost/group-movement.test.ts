import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { sumOf } from '../model/collections.ts';
import type { Offsets, ReadPositions } from '../model/reads.ts';
import { DAY_MS, HOUR_MS, startOfDay } from '../model/time.ts';
import { addReads, LONGEST_GAP_MS, readsBetween, supersedes } from './group-movement.ts';

const START = startOfDay('2026-12-10');

interface Stand {
  commits?: Offsets;
  ends?: number[];
  start?: number;
  id?: string;
}

function sample(at: number, { commits, ends = [1000, 1000], start = 0, id = 'one' }: Stand): ReadPositions {
  const partitions = ends.map((end, partition) => ({ partition, start, end }));
  return { at, topics: [{ topic: 'orders', id, partitions, commits: commits ? [['billing', commits]] : [] }] };
}

function movedByDay(earlier: ReadPositions, later: ReadPositions) {
  return readsBetween('c', earlier, later).map(([day, { sampledMs, topics }]) => ({
    day,
    hours: sampledMs / HOUR_MS,
    moved: topics[0]?.moved[0]?.[1] ?? 0,
  }));
}

describe('what a group read between two samples', () => {
  it.each<[string, Stand, Stand, number]>([
    ['it read on both partitions', { commits: [10, 20] }, { commits: [40, 25] }, 35],
    ['it was reset to the start', { commits: [500, 500] }, { commits: [0, 0] }, 0],
    ['one partition was reset, and it read the other', { commits: [500, 500] }, { commits: [0, 600] }, 100],
    ['it is new, and may have begun at the end', {}, { commits: [1000, 1000] }, 0],
    ['it has a first commit on one partition', { commits: [5, null] }, { commits: [8, 900] }, 3],
    ['it skipped records that had expired', { commits: [0, 0], start: 900 }, { commits: [910, 900], start: 900 }, 10],
    ['the topic was re-created', { commits: [1, 1] }, { commits: [2000, 2000], ends: [2000, 2000], id: 'two' }, 0],
    ['the end went back, under no new id', { commits: [1, 1] }, { commits: [50, 50], ends: [50, 50] }, 0],
  ])('when %s', (_, before, after, moved) => {
    expect(movedByDay(sample(START, before), sample(START + HOUR_MS, after))).toMatchObject([{ moved }]);
  });

  it('gives each day its hours of a steady reader', () => {
    const [earlier, later] = [START + 18 * HOUR_MS, START + 2 * DAY_MS + 3 * HOUR_MS];
    expect(movedByDay(sample(earlier, { commits: [0] }), sample(later, { commits: [330] }))).toEqual([
      { day: '2026-12-10', hours: 6, moved: 60 },
      { day: '2026-12-11', hours: 24, moved: 240 },
      { day: '2026-12-12', hours: 3, moved: 30 },
    ]);
  });

  it('covers the days of a weekly scan, and none of a longer pause', () => {
    const apart = (ms: number) => movedByDay(sample(START, { commits: [0] }), sample(START + ms, { commits: [7] }));
    expect([apart(7 * DAY_MS).length, apart(LONGEST_GAP_MS + 1).length]).toEqual([7, 0]);
  });

  it("passes over a slower process's sample, and starts again after a clock that was ahead", () => {
    const stored = sample(START, {});
    expect([1, 0, -1000, -DAY_MS].map((ms) => supersedes(sample(START + ms, {}), stored))).toEqual([
      true,
      false,
      false,
      true,
    ]);
  });

  it('counts every record and every moment once, however the scans fall', () => {
    const steps = fc.array(fc.tuple(fc.integer({ min: 1, max: LONGEST_GAP_MS }), fc.nat(1e6)), { maxLength: 8 });
    fc.assert(
      fc.property(steps, (scans) => {
        const days = new Map();
        let [at, offset] = [START + 12_345, 0];
        for (const [gapMs, read] of scans) {
          const earlier = sample(at, { commits: [offset] });
          [at, offset] = [at + gapMs, offset + read];
          for (const [day, reads] of readsBetween('c', earlier, sample(at, { commits: [offset] })))
            days.set(day, addReads(days.get(day), reads));
        }
        expect(sumOf(days.values(), (day) => day.topics[0]?.moved[0][1] ?? 0)).toBeCloseTo(offset, 4);
        expect(sumOf(days.values(), (day) => day.sampledMs)).toBe(at - START - 12_345);
      }),
    );
  });
});
