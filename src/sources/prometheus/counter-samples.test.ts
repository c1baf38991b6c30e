import fc from 'fast-check';
import { expect, it } from 'vitest';
import { gainsOfSamples } from './counter-samples.ts';

/** Between two scrapes a broker may restart, or lose the topic's leadership, and is then written to. */
const interval = fc.record({
  event: fc.constantFrom('none', 'none', 'none', 'restart', 'leaves'),
  bytes: fc.constantFrom(0, 0, 1, 70),
});

it('gives the bytes that were written, through restarts and moves, however many scrapers saw them', () => {
  const property = fc.property(
    fc.array(interval, { maxLength: 30 }),
    fc.integer({ min: 1, max: 2 }),
    (intervals, scrapers) => {
      let [counter, total, written, uptime] = [70 as number | undefined, 1e9, 0, 10];
      const [counts, totals] = [[{ at: -1, value: 70 }], [{ at: -1, value: total }]];
      intervals.forEach(({ event, bytes }, at) => {
        // A broker has run for a while before it restarts, so its total falls.
        if (event === 'restart' && uptime > 2) [counter, total, uptime] = [undefined, 0, 0];
        const sent = event === 'leaves' ? 0 : bytes;
        counter = event === 'leaves' ? undefined : sent > 0 ? (counter ?? 0) + sent : counter;
        [total, written, uptime] = [total + sent + 1000, written + sent, uptime + 1];
        totals.push({ at, value: total });
        if (counter !== undefined) counts.push({ at, value: counter });
      });
      const copies = (points, labels) =>
        ['a', 'b'].slice(0, scrapers).map((job) => ({ labels: { instance: 'b1', job, ...labels }, points }));
      const samples = { counters: copies(counts, { topic: 't' }), totals: copies(totals, {}), watchedSince: new Map() };
      expect(gainsOfSamples(samples, { from: 0, until: 100 }).get('t')).toBe(written);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it('does not count months of bytes again when a scrape merely lacks the counter', () => {
  const points = (values) => values.flatMap((value, at) => (value === undefined ? [] : { at, value }));
  const counters = [{ labels: { topic: 't' }, points: points([5e9, undefined, 5e9 + 20, 5e9 + 30]) }];
  const totals = [{ labels: {}, points: points([6e9, 6e9 + 10, 6e9 + 20, 6e9 + 30]) }];
  expect(gainsOfSamples({ counters, totals, watchedSince: new Map() }, { from: 0, until: 9 }).get('t')).toBe(30);
});
