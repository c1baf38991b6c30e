import type { TransactionWatch } from '../model/transaction-watch.ts';
import type { TransactionGroups } from '../model/transactions.ts';
import { Documents } from './documents.ts';

/** By cluster id: the latest result of `migrate transactions`. */
export const storedTransactionGroups = new Documents<TransactionGroups>('transaction-groups', {
  remedy: '`topicwise migrate transactions` makes it again.',
});

/** By cluster id and the name of the transaction log. */
export const storedTransactionWatches = new Documents<TransactionWatch>('transaction-watch');
