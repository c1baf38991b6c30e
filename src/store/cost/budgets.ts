import type { Budgets } from '../../model/outlook.ts';
import { Documents } from '../documents.ts';

/** Under the key `current`. */
export const storedBudgets = new Documents<Budgets>('cost/budgets', {
  remedy: 'The next scan or `topicwise cost sync` takes the budgets from the settings file again.',
});
