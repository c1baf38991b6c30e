import type { Advice } from '../model/advice.ts';
import { Documents } from './documents.ts';

export interface StoredAdvice {
  clusterId: string;
  advisedAt: number;
  advice: Advice[];
}

/** The latest advice, keyed by cluster or environment. A run that could not see one leaves its advice as it was. */
export const storedAdvice = new Documents<StoredAdvice>('advice', { remedy: '`topicwise advise` makes it again.' });
