import { expect, it } from 'vitest';
import { DAY_MS } from '../model/time.ts';
import { GIB } from '../text/format.ts';
import { topicCost } from './savings.ts';

const NOW = Date.UTC(2027, 0, 4);
const RATES = {
  storage: { dollarsPerGbMonth: 0.1, basis: '' },
  partitionMonthly: 0,
  billedPartitions: 0,
  splitDays: 0,
};
const kept = (days, cleanupPolicy = 'delete') => ({
  policy: { cleanupPolicy, retentionMs: days < 0 ? -1 : days * DAY_MS },
});
const silentFor = (days) => ({ lastWriteAt: NOW - days * DAY_MS });

it.each([
  ['five days from empty', { ...kept(14), ...silentFor(9) }, 0, 25],
  ['the same, by metrics alone', { ...kept(14), windowDays: 9 }, 0, 25],
  ['held, and no longer written', { ...kept(14), ...silentFor(9), silent: false, receivedBytes: 0 }, 0, 25],
  ['still written', { ...kept(14), ...silentFor(0), silent: false, receivedBytes: 5 }, 304.4, undefined],
  ['kept for ever', { ...kept(-1), ...silentFor(9) }, 304.4, undefined],
  ['compacted', { ...kept(14, 'compact'), ...silentFor(9) }, 304.4, undefined],
  ['still full long after its retention', { ...kept(14), ...silentFor(60) }, 304.4, undefined],
])('the storage of a silent topic that is %s', (_, facts, monthly, once) => {
  const topic = { scannedAt: NOW, silent: true, retainedBytes: 3044 * GIB, ...facts };
  const cost = topicCost(topic, RATES, undefined, 0);
  expect([cost.avoidableMonthly, cost.avoidableOnce]).toEqual([Math.round(monthly * 10_000), once && once * 10_000]);
});
