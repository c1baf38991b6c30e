import { isCandidate } from '../model/finding.ts';
import type { LostHistory } from '../model/lost-history.ts';
import {
  type Counter,
  noObservations,
  type Observations,
  observe,
  type Sample,
  type TopicObservation,
} from '../model/observations.ts';
import { Documents } from './documents.ts';
import { storedFindings } from './findings.ts';
import type { StoredFile, Workspace } from './workspace.ts';

interface StoredObservations extends Omit<Observations, 'topics' | 'commits'> {
  topics: [string, TopicObservation][];
  commits: [string, [string, Counter][]][];
}

const storedObservations = new Documents<StoredObservations>('observations', {
  remedy: 'Watching starts again, and whatever was not a candidate cannot become one for a whole cycle.',
});

/** Adds the sample to what is stored, and gives the result. */
export async function storeSample(workspace: Workspace, clusterId: string, sample: Sample): Promise<Observations> {
  let known = noObservations();
  await storedObservations.update(workspace, clusterId, async (stored, lostFile) => {
    known = revived(stored);
    if (lostFile) Object.assign(known, { lost: await lostHistory(workspace, clusterId, lostFile, sample.at) });
    observe(known, sample);
    return {
      ...known,
      topics: [...known.topics],
      commits: [...known.commits].map(([id, counters]) => [id, [...counters]]),
    };
  });
  return known;
}

async function lostHistory(
  workspace: Workspace,
  clusterId: string,
  file: StoredFile,
  at: number,
): Promise<LostHistory> {
  const view = await workspace.view();
  const candidatesOf = async (kind: string): Promise<string[]> => {
    const key = `${kind}/${clusterId}`;
    if ((view.file(`findings/${key}`)?.writtenAt ?? 0) < file.writtenAt) return [];
    const { findings = [] } = (await storedFindings.read(workspace, key, view)) ?? {};
    return findings.filter(isCandidate).map(({ name }) => name);
  };
  return { at, candidates: { topic: await candidatesOf('topic'), group: await candidatesOf('group') } };
}

function revived(stored: StoredObservations | undefined): Observations {
  if (!stored) return noObservations();
  const commits = new Map(stored.commits.map(([id, counters]) => [id, new Map(counters)]));
  return { ...stored, topics: new Map(stored.topics), commits };
}
