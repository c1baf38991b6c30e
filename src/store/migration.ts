import type { Assessment } from '../model/assessment.ts';
import type { StoredWavePlan } from '../model/waves.ts';
import { Documents } from './documents.ts';

/** By cluster id: the latest result of `migrate assess`. */
export const storedAssessments = new Documents<Assessment>('assessment');

/** By cluster id: the latest result of `migrate waves`. */
export const storedWavePlans = new Documents<StoredWavePlan>('waves');
