import { expect, it } from 'vitest';
import { measured, notMeasured } from '../../model/evidence.ts';
import { noObservations, observe } from '../../model/observations.ts';
import { DAY_MS } from '../../model/time.ts';
import { clusterFactsOf } from './facts.ts';
import { judgeTopics } from './judge-topics.ts';

const NOW = Date.parse('2027-03-20T12:00:00Z');
const CRITERIA = {
  observationDays: 7,
  bytesThreshold: 1_048_576,
  checkLag: true,
  checkLastMessage: false,
  lastMessageThresholdDays: 30,
};

/** One topic on a cluster with no metrics. `scans` are earlier samples: days ago, and the end offset or `absent`. */
function judged({
  start = 0,
  end = 10,
  writtenDaysAgo,
  cleanup = 'delete',
  retentionDays = 7,
  scans = [[0.0001, end]],
  lockedDaysAgo,
}) {
  const topic = { name: 't', partitionCount: 1, replicationFactor: 1, id: 'id', internal: false };
  const offsetsAt = (offset) => new Map([['t', [{ partition: 0, start, end: offset }]]]);
  const observations = noObservations();
  for (const [daysAgo, offset] of [...scans, [0, end]]) {
    const at = NOW - daysAgo * DAY_MS;
    observe(
      observations,
      offset === 'absent' ? { at, topics: [] } : { at, topics: [topic], offsets: offsetsAt(offset) },
    );
  }
  const ifGiven = (daysAgo) => new Map(daysAgo === undefined ? [] : [['t', NOW - daysAgo * DAY_MS]]);
  const policy = {
    cleanupPolicy: cleanup,
    retentionMs: retentionDays < 0 ? -1 : retentionDays * DAY_MS,
    retentionBytes: -1,
    segmentMs: 1,
  };
  const snapshot = {
    clusterId: 'c',
    takenAt: NOW,
    topics: [topic],
    usageSource: notMeasured('not_configured', '', ''),
    usageDays: [],
    ownReads: [],
    offsets: measured(offsetsAt(end)),
    lastWrites: measured(ifGiven(writtenDaysAgo)),
    policies: cleanup === 'denied' ? notMeasured('denied', '', '') : measured(new Map([['t', policy]])),
    sizes: measured(new Map()),
    groups: measured({ groups: [], whole: measured(true), markersChecked: true }),
    dependencies: { byTopic: new Map(), transactions: [], gaps: [] },
    observations,
    lockedUntil: ifGiven(lockedDaysAgo),
  };
  return judgeTopics(clusterFactsOf(snapshot, CRITERIA))[0];
}

it.each([
  ['never written', { end: 0 }, 'unused'],
  [
    'never written, and absent yesterday',
    {
      end: 0,
      scans: [
        [1, 'absent'],
        [0.0001, 0],
      ],
    },
    'held',
  ],
  [
    'never written, and absent a month ago but there since',
    {
      end: 0,
      scans: [
        [30, 'absent'],
        [20, 0],
      ],
    },
    'unused',
  ],
  ['sampled once', { writtenDaysAgo: 90, scans: [] }, 'unknown'],
  ['old data', { writtenDaysAgo: 31 }, 'unused'],
  ['data from two weeks ago', { writtenDaysAgo: 14 }, 'held'],
  ['data from yesterday', { writtenDaysAgo: 1 }, 'in_use'],
  ['a backfill: old timestamps, moving offsets', { writtenDaysAgo: 400, scans: [[0.0001, 5]] }, 'in_use'],
  [
    'a monthly backfill',
    {
      writtenDaysAgo: 400,
      scans: [
        [20, 5],
        [19, 10],
      ],
    },
    'held',
  ],
  [
    'a backfill that ended long ago',
    {
      writtenDaysAgo: 400,
      scans: [
        [60, 5],
        [59, 10],
        [30, 10],
      ],
    },
    'unused',
  ],
  ['a timestamp in the future', { writtenDaysAgo: -100 }, 'in_use'],
  ['a timestamp in the future, and a month of scans', { writtenDaysAgo: -100, scans: [[31, 10]] }, 'unused'],
  ['data of unknown age', {}, 'unknown'],
  ['compacted, with old data', { writtenDaysAgo: 400, cleanup: 'compact,delete' }, 'unknown'],
  ['old data, configs denied', { writtenDaysAgo: 400, cleanup: 'denied' }, 'unknown'],
  ['emptied by a week of retention', { start: 10 }, 'unused'],
  ['emptied by an hour of retention', { start: 10, retentionDays: 1 / 24 }, 'unknown'],
  [
    'emptied by an hour of retention, and a week of scans',
    { start: 10, retentionDays: 1 / 24, scans: [[7, 10]] },
    'unused',
  ],
  ['emptied although it keeps records for ever', { start: 10, retentionDays: -1 }, 'unknown'],
  ['silent while we had it locked', { start: 10, lockedDaysAgo: 2 }, 'unknown'],
])('%s', (_, topic, verdict) => {
  expect(judged(topic).verdict).toBe(verdict);
});

it('says that reads were unchecked, and leaves bytes unmeasured', () => {
  expect(judged({ writtenDaysAgo: 40 })).toMatchObject({
    unchecked: ['reads', 'age'],
    sentBytes: undefined,
    windowDays: 40,
  });
});
