import type { ClusterPlace, OwnerRecords, OwnerTerms, SourceHistory } from '../model/owner-sources.ts';
import { Documents } from './documents.ts';
import type { Workspace, WorkspaceView } from './workspace.ts';

const HISTORY_KIND = 'owners/history';

/** By `historyKey`. No service can say who owned a topic last month, so these are never dropped. */
export const storedOwnerHistories = new Documents<SourceHistory>(HISTORY_KIND);
/** Under the key `current`. It remembers clusters that no longer exist. */
export const storedPlaces = new Documents<ClusterPlace[]>('owners/places');

export function historyKey({ source, clusterId }: Pick<SourceHistory, 'source' | 'clusterId'>): string {
  return `${source}/${clusterId}`;
}

/** With the histories of the sources that are in use. */
export async function readOwnerRecords(
  workspace: Workspace,
  view: WorkspaceView,
  { sources }: OwnerTerms,
): Promise<OwnerRecords> {
  const keys = (sources?.order ?? [])
    .flatMap((source) => view.files(`${HISTORY_KIND}/${source}/`))
    .map(({ name }) => name.slice(HISTORY_KIND.length + 1));
  const [places = [], histories] = await Promise.all([
    storedPlaces.read(workspace, 'current', view),
    Promise.all(keys.sort().map((key) => storedOwnerHistories.read(workspace, key, view))),
  ]);
  return { places, histories: histories.filter((history) => history !== undefined) };
}
