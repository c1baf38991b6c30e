import {
  type Counter,
  noObservations,
  type Observations,
  observe,
  type Sample,
  type TopicObservation,
} from '../model/observations.ts';
import { Documents } from './documents.ts';
import type { Workspace } from './workspace.ts';

interface StoredObservations extends Omit<Observations, 'topics' | 'commits'> {
  topics: [string, TopicObservation][];
  commits: [string, [string, Counter][]][];
}

const storedObservations = new Documents<StoredObservations>('observations');

/** Adds the sample to what is stored, and gives the result. */
export async function storeSample(workspace: Workspace, clusterId: string, sample: Sample): Promise<Observations> {
  let known = noObservations();
  await storedObservations.update(workspace, clusterId, (stored) => {
    known = revived(stored);
    observe(known, sample);
    return {
      ...known,
      topics: [...known.topics],
      commits: [...known.commits].map(([id, counters]) => [id, [...counters]]),
    };
  });
  return known;
}

function revived(stored: StoredObservations | undefined): Observations {
  if (!stored) return noObservations();
  const commits = new Map(stored.commits.map(([id, counters]) => [id, new Map(counters)]));
  return { ...stored, topics: new Map(stored.topics), commits };
}
