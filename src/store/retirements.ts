import type { Retirement } from '../model/retirement.ts';
import { Documents } from './documents.ts';

/** By cluster id: the latest retirement of each topic. */
export const storedRetirements = new Documents<Retirement[]>('retirements');
