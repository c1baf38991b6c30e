import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { measured, notMeasured } from '../../model/evidence.ts';
import { noObservations, observe } from '../../model/observations.ts';
import { DAY_MS, dayOf } from '../../model/time.ts';
import { usageDayOf } from '../../model/usage.ts';
import { clusterFactsOf } from './facts.ts';
import { judgeTopics } from './judge-topics.ts';

const NOW = Date.parse('2027-03-20T12:00:00Z');
const [KiB, GiB] = [2 ** 10, 2 ** 30];
const CRITERIA = {
  observationDays: 7,
  cycleDays: 45,
  bytesThreshold: 1_048_576,
  excusesTrickles: false,
  checkLag: true,
  checkLastMessage: false,
  lastMessageThresholdDays: 30,
};
const ABSENT = notMeasured('not_configured', '', '');
const ago = (days) => NOW - days * DAY_MS;
const daily = (from, value) => Array.from({ length: from }, (_, index) => [from - index, value]);

/** `written`, `read` and `sampled` are by days ago. `scans` are days ago with the end offset, or `absent`. */
function judged({
  brokers = true,
  start = 0,
  end = 10,
  stampedDaysAgo = 400,
  scans = [[0.0001, end]],
  cleanup = 'delete',
  metricsDays = 0,
  ageDays = 999,
  size = GiB,
  written = {},
  read = {},
  sampled = {},
  ownReads = [],
  lockedDaysAgo,
  criteria,
  snapshot: overrides,
}) {
  const topic = { name: 't', partitionCount: 1, replicationFactor: 1, id: 'id', internal: false };
  const offsetsAt = (offset) => new Map([['t', [{ partition: 0, start, end: offset }]]]);
  const observations = noObservations();
  for (const [daysAgo, offset] of [...scans, [0, end]]) {
    const offsets = brokers ? offsetsAt(offset) : undefined;
    observe(observations, {
      at: ago(daysAgo),
      ...(offset === 'absent' ? { topics: [] } : { topics: [topic], offsets }),
    });
  }
  const usageDays = Array.from({ length: metricsDays && metricsDays + 1 }, (_, index) => {
    const daysAgo = metricsDays - index;
    const of = (bytes) => new Map(bytes === undefined || daysAgo > ageDays ? [] : [['t', bytes]]);
    const coverage = sampled[daysAgo] ?? (daysAgo === 0 ? 0.5 : 1);
    return usageDayOf(
      { clusterId: 'c', day: dayOf(ago(daysAgo)), source: 'metrics_api', complete: daysAgo > 0, coverage },
      { produced: of(written[daysAgo]), sent: of(read[daysAgo]), retained: of(size).set('other', 1) },
    );
  });
  const ifGiven = (daysAgo) => new Map(typeof daysAgo === 'number' ? [['t', ago(daysAgo)]] : []);
  const policy = { cleanupPolicy: cleanup, retentionMs: -1, retentionBytes: -1, segmentMs: 1 };
  const snapshot = {
    clusterId: 'c',
    takenAt: NOW,
    topics: [topic],
    usageSource: metricsDays ? measured('metrics_api') : ABSENT,
    usageDays,
    ownReads: ownReads.map(([daysAgo, bytes]) => ({ at: ago(daysAgo), topic: 't', bytes })),
    offsets: brokers ? measured(offsetsAt(end)) : ABSENT,
    lastWrites: brokers ? measured(ifGiven(end > start && stampedDaysAgo)) : ABSENT,
    policies: cleanup === 'denied' ? notMeasured('denied', '', '') : measured(new Map([['t', policy]])),
    sizes: ABSENT,
    groups: measured({ groups: [], whole: measured(true), markersChecked: true }),
    dependencies: { byTopic: new Map(), transactions: [], gaps: [] },
    observations,
    lockedUntil: ifGiven(lockedDaysAgo),
    ...overrides,
  };
  return judgeTopics(clusterFactsOf(snapshot, { ...CRITERIA, ...criteria }))[0];
}

describe('with the brokers alone', () => {
  it.each([
    ['never written', { end: 0 }, 'quiet', 'add metrics'],
    ['emptied by retention', { start: 10 }, 'quiet', 'It is empty'],
    ['old records', {}, 'quiet', 'stamped 400 days ago'],
    ['still for a year of daily scans', { scans: daily(365, 10) }, 'quiet', 'reader that has no group'],
    [
      'absent yesterday',
      {
        end: 0,
        scans: [
          [1, 'absent'],
          [0.0001, 0],
        ],
      },
      'held',
      'Too new',
    ],
    ['sampled once', { scans: [] }, 'unknown', 'only once'],
    ['records of unknown age', { stampedDaysAgo: null }, 'unknown', 'could not be read'],
    ['written 40 days ago', { stampedDaysAgo: 40 }, 'held', 'monthly job'],
    ['written yesterday', { stampedDaysAgo: 1 }, 'in_use', '1 day ago'],
    ['a running backfill', { scans: [[0.0001, 5]] }, 'in_use', 'end offsets moved'],
    [
      'a monthly backfill',
      {
        scans: [
          [20, 5],
          [19, 10],
        ],
      },
      'held',
      'monthly job',
    ],
    ['stamped in seconds', { stampedDaysAgo: (NOW - NOW / 1000) / DAY_MS }, 'quiet', 'not believed'],
    ['stamped in a time zone ahead', { stampedDaysAgo: -0.4 }, 'in_use', 'Last written'],
    [
      'written after a scan with a fast clock',
      {
        scans: [
          [1, 5],
          [-40, 5],
        ],
      },
      'in_use',
      'end offsets moved',
    ],
    ['written after a scan with a slightly fast clock', { scans: [[-0.01, 5]] }, 'in_use', 'end offsets moved'],
  ])('%s', (_, topic, verdict, reason) => {
    expect(judged(topic)).toMatchObject({ verdict, reason: expect.stringContaining(reason) });
  });
});

function withIdleGroup(offsetsRetentionMs) {
  const positions = measured([{ topic: 't', partition: 0, offset: 10, lag: 0, onlyMarkers: false }]);
  const group = { id: 'nightly', state: 'EMPTY', members: [], subscribedTopics: [], positions };
  return { offsetsRetentionMs, groups: measured({ groups: [group], whole: measured(true), markersChecked: true }) };
}

describe('with metrics', () => {
  const chosen = { brokers: false, criteria: { excusesTrickles: true } };
  it.each([
    ['a silent cycle', {}, 'unused', 'No traffic in the last 45 days'],
    ['the same, over REST', { brokers: false }, 'unused', '45 days'],
    ['a day short of it', { metricsDays: 44 }, 'quiet', 'from 2027-03-21'],
    ['a silent week', { metricsDays: 6 }, 'quiet', 'from 2027-04-28'],
    ['a new source', { metricsDays: 2 }, 'quiet', 'last 2 days'],
    ['a shorter cycle', { metricsDays: 6, criteria: { cycleDays: 5 } }, 'unused', '5 days'],
    ['an hour lost in the cycle', { sampled: { 20: 23 / 24 } }, 'quiet', 'from 2027-04-15'],
    ['half a day lost in the window', { sampled: { 3: 0.5 } }, 'unknown', 'without a gap'],
    ['a source that failed', { snapshot: { usageSource: notMeasured('failed', '', '') } }, 'unknown', 'could not'],
    ['one byte written', { written: { 6: 1 } }, 'in_use', '1 B written'],
    ['one byte written within the cycle', { written: { 45: 1 } }, 'held', '2027-02-03'],
    ['a write before the cycle', { written: { 46: GiB } }, 'unused', '45 days'],
    ['a write that only the brokers show', { metricsDays: 6, stampedDaysAgo: 10 }, 'held', '10 days ago'],
    ['browsed once', { read: { 2: 50 * KiB } }, 'unused', 'a small read on 2027-03-18'],
    ['a small read that may be monthly', { read: { 20: KiB } }, 'quiet', 'from 2027-04-07'],
    ['a small read that no other followed', { read: { 38: KiB } }, 'unused', 'a small read'],
    ['a group that has not expired', { snapshot: withIdleGroup(7 * DAY_MS) }, 'quiet', 'finding nothing new'],
    ['the same, where expiry is not known', { snapshot: withIdleGroup(undefined) }, 'quiet', 'finding nothing new'],
    ['the same, where groups outlast a cycle', { snapshot: withIdleGroup(365 * DAY_MS) }, 'unused', 'no lag'],
    ["a clock behind the metrics'", { snapshot: { clockLagMs: DAY_MS / 24 } }, 'quiet', 'clock is behind'],
    ['a clock that is seconds behind', { snapshot: { clockLagMs: 30_000 } }, 'unused', '45 days'],
    ['browsed on two days', { read: { 30: KiB, 2: KiB } }, 'in_use', '1.0 KiB read'],
    ['a small table read whole', { size: 6 * KiB, read: { 2: 6 * KiB } }, 'in_use', 'no group'],
    ['read by us, across midnight', { read: { 2: GiB, 1: GiB + 9 }, ownReads: [[1.49, 2 * GiB]] }, 'unused', 'days.'],
    ['read by us and by another', { read: { 1: 2 * GiB }, ownReads: [[1, GiB]] }, 'in_use', 'read'],
    ['a trickle below a chosen threshold', { ...chosen, written: { 1: KiB } }, 'quiet', 'ORPHAN_BYTES_THRESHOLD'],
    ['an earlier trickle', { ...chosen, written: { 30: KiB } }, 'quiet', 'ORPHAN_BYTES_THRESHOLD'],
    ['an earlier flood', { ...chosen, written: { 30: GiB, 1: KiB } }, 'held', '2027-02-18'],
    ['a table', { cleanup: 'compact,delete' }, 'quiet', 'read at restarts'],
    ['an empty compacted topic', { cleanup: 'compact', end: 0, size: 0 }, 'unused', '45 days'],
    ['configs denied', { cleanup: 'denied' }, 'quiet', 'may be a compacted table'],
    ['created yesterday', { ageDays: 1 }, 'held', 'Too new'],
    ['created within the cycle', { ageDays: 20 }, 'quiet', 'from 2027-04-14'],
    ['locked within the cycle', { lockedDaysAgo: 30 }, 'quiet', 'locked days'],
    ['stamped in the future', { stampedDaysAgo: -100 }, 'quiet', 'not believed'],
    ['the same, after a cycle of scans', { stampedDaysAgo: -100, scans: daily(46, 10) }, 'unused', 'not believed'],
    ['the same, after a jump of the clock', { stampedDaysAgo: -100, scans: [[60, 10]] }, 'quiet', 'not believed'],
    [
      'a stored scan from the future',
      {
        scans: [
          [1, 10],
          [-40, 10],
        ],
      },
      'unused',
      '45 days',
    ],
    [
      "a clock behind the brokers'",
      { snapshot: { lastWrites: measured(new Map([['__consumer_offsets', ago(-40)]])) } },
      'quiet',
      'clock is behind',
    ],
  ])('%s', (_, topic, verdict, reason) => {
    expect(judged({ metricsDays: 47, ...topic })).toMatchObject({ verdict, reason: expect.stringContaining(reason) });
  });
});

it('keeps what one source shows as in use or held when another is added', () => {
  const days = fc.dictionary(fc.integer({ min: 0, max: 47 }).map(String), fc.constantFrom(1, KiB, GiB), { maxKeys: 2 });
  const life = fc.record({
    written: days,
    read: days,
    stampedDaysAgo: fc.integer({ min: -50, max: 90 }),
    ageDays: fc.constantFrom(3, 20, 999),
    criteria: fc.record({ excusesTrickles: fc.boolean() }),
  });
  const more = { brokers: true, metricsDays: 47 };
  const fewer = fc.constantFrom(
    { metricsDays: 0 },
    { metricsDays: 6 },
    { brokers: false },
    { brokers: false, metricsDays: 6 },
  );
  fc.assert(
    fc.property(life, fewer, (topic, sources) => {
      const kept = { in_use: ['in_use'], held: ['in_use', 'held'] }[judged({ ...topic, ...more, ...sources }).verdict];
      fc.pre(kept !== undefined);
      expect(kept).toContain(judged({ ...topic, ...more }).verdict);
    }),
    { seed: 1, numRuns: 200 },
  );
});
