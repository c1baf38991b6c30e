import type { Assessment } from '../model/assessment.ts';
import type { StoredWavePlan } from '../model/waves.ts';
import { Documents } from './documents.ts';
import { assessmentFromFormat1, wavePlanFromFormat1 } from './format-1.ts';

/** By cluster id: the latest result of `migrate assess`. */
export const storedAssessments = new Documents<Assessment>('assessment', {
  remedy: '`topicwise migrate assess` makes it again.',
  fromFormat1: assessmentFromFormat1,
});

/** By cluster id: the latest result of `migrate waves`. */
export const storedWavePlans = new Documents<StoredWavePlan>('waves', {
  remedy: '`topicwise migrate waves` makes it again.',
  fromFormat1: wavePlanFromFormat1,
});
