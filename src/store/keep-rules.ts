import type { KeepRule } from '../settings/keep.ts';
import { Documents } from './documents.ts';

/** A settings file that a cluster was audited with. */
export interface KeepSource {
  file: string;
  /** The entries of `clusters:` that led to the cluster. */
  entries: string[];
  /** As they stood then, for a run that cannot read the file. */
  rules: KeepRule[];
  /** The folders and states in which it said that the cluster's topics are declared. */
  declarations?: string[];
}

/** By cluster id. */
export const storedKeepSources = new Documents<KeepSource[]>('keep', {
  remedy: 'Run `topicwise scan` beside the settings file, so that its keep rules hold from other folders again.',
});
