import type { Watch } from '../model/watch.ts';
import { Documents } from './documents.ts';
import type { Workspace } from './workspace.ts';

/** Keyed `kind/placeId`. Findings leave out stopped statements and soft-deleted versions, which are watched too. */
const storedWatches = new Documents<[key: string, watch: Watch][]>('watches', {
  remedy: 'The watch on its schema versions or statements begins again, so they take longer to become unused.',
});

export async function readWatches(workspace: Workspace, place: string): Promise<Map<string, Watch>> {
  return new Map(await storedWatches.read(workspace, place));
}

/** Replaces these watches. Of the others, those stay whose thing may still exist, since a run can cover a part of a place. */
export async function storeWatches(
  workspace: Workspace,
  place: string,
  watches: ReadonlyMap<string, Watch>,
  mayExist: (key: string) => boolean,
): Promise<void> {
  await storedWatches.update(workspace, place, (earlier = []) =>
    [...new Map([...earlier.filter(([key]) => mayExist(key)), ...watches])].filter(
      ([, { lastLifeAt, silence }]) => lastLifeAt !== undefined || silence,
    ),
  );
}
