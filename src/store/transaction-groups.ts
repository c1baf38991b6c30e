import type { TransactionGroups } from '../model/transactions.ts';
import { Documents } from './documents.ts';

/** By cluster id: the latest result of `migrate transactions`. */
export const storedTransactionGroups = new Documents<TransactionGroups>('transaction-groups');
