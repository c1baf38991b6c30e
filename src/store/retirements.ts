import type { Retirement } from '../model/retirement.ts';
import { Documents } from './documents.ts';
import type { Workspace } from './workspace.ts';

/** By cluster id: the latest retirement of each topic. */
export const storedRetirements = new Documents<Retirement[]>('retirements');

/** Keeps what a run has seen of the retirements that it did not move. A look changes no cluster, so it is not journalled. */
export async function storeLooks(workspace: Workspace, clusterId: string, looked: Retirement[]): Promise<void> {
  const byTopic = new Map(looked.map((retirement) => [retirement.topic, retirement]));
  await storedRetirements.update(workspace, clusterId, (stored = []) =>
    stored.map((one) => {
      const seen = byTopic.get(one.topic);
      const isUnmoved = seen?.firstRunId === one.firstRunId && seen.stage === one.stage;
      return isUnmoved ? { ...one, watch: seen.watch, flaw: seen.flaw } : one;
    }),
  );
}
