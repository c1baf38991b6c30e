import { expect, test } from 'vitest';
import { feed, transaction } from '../../../test/support/transaction-log.ts';
import { noClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { notMeasured } from '../../model/evidence.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import { conclude } from './discovery.ts';

const NO_LAG = { max: 0, final: 0 };

test.each([
  ['denied', ['a']],
  ['failed', []],
] as const)('an offsets log that is %s leaves the individual topics %j', (cause, individualTopics) => {
  const { result } = conclude(
    {
      ledger: feed(new Ledger(), transaction('app', 0, ['a'])),
      facts: noClusterFacts(),
      observation: { clusterId: 'c', observedSince: 0, generatedAt: 0 },
      reading: { windowMs: 0, intervalMs: 0, sources: [], earlierRecords: 0, stateLag: NO_LAG, offsetsLag: NO_LAG },
      lostRecords: 0,
      damage: [],
      offsetsLog: notMeasured(cause, 'It could not be read.', 'Try again.'),
      gaps: [],
    },
    { includeInternalTopics: false } as TransactionOptions,
  );
  expect(result.individualTopics).toEqual(individualTopics);
});
