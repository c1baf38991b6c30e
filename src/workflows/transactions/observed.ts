import { noClusterFacts } from '../../migrate/transactions/cluster-facts.ts';
import { groupTransactions } from '../../migrate/transactions/grouping.ts';
import { ledgerOf, type ObservedProducer } from '../../migrate/transactions/observed.ts';
import type { TransactionGroups } from '../../model/transactions.ts';
import type { Run } from '../../run/run.ts';
import { storedTransactionGroups } from '../../store/transaction-groups.ts';

/** Groups producers that are described directly, as those of a simulated cluster are, and stores the result. */
export async function storeObservedTransactions(
  run: Run,
  clusterId: string,
  producers: readonly ObservedProducer[],
): Promise<TransactionGroups> {
  const result = groupTransactions(
    ledgerOf(producers, run.now()),
    noClusterFacts(),
    { includeInternalTopics: false, connectOffsetsTopics: [] },
    { clusterId, observedSince: run.startedAt, generatedAt: run.now() },
  );
  await storedTransactionGroups.write(run.workspace, [[clusterId, result]]);
  return result;
}
