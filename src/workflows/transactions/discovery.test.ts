import { expect, test } from 'vitest';
import { feed, transaction } from '../../../test/support/transaction-log.ts';
import { noClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import { Ledger } from '../../migrate/transactions/ledger.ts';
import { gapsOf, notMeasured } from '../../model/evidence.ts';
import { migrationYaml } from '../../report/transactions/migration-yaml.ts';
import type { TransactionOptions } from '../../settings/transactions.ts';
import { conclude } from './discovery.ts';

const NO_LAG = { max: 0, final: 0 };

function concludeWith(collected) {
  return conclude(
    {
      ledger: feed(new Ledger(), transaction('app', 0, ['a'])),
      facts: noClusterFacts(),
      observation: { clusterId: 'c', observedSince: 0, generatedAt: 0 },
      reading: { windowMs: 0, intervalMs: 0, sources: [], earlierRecords: 0, stateLag: NO_LAG, offsetsLag: NO_LAG },
      lostRecords: 0,
      damage: [],
      offsetsLog: undefined,
      gaps: [],
      ...collected,
    },
    { includeInternalTopics: false } as TransactionOptions,
  );
}

test('the file names an optional check that failed', () => {
  const gaps = gapsOf(notMeasured('failed', 'No answer.', 'Try again.'), { subject: 'topics', required: false });
  expect(migrationYaml(concludeWith({ gaps }))).toContain('Could not check topics: No answer.');
});

test.each([
  ['denied', ['a']],
  ['failed', []],
] as const)('an offsets log that is %s leaves the individual topics %j', (cause, individualTopics) => {
  const { result } = concludeWith({ offsetsLog: notMeasured(cause, 'It could not be read.', 'Try again.') });
  expect(result.individualTopics).toEqual(individualTopics);
});
