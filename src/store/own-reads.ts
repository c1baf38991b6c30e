import type { OwnRead } from '../model/own-read.ts';
import { DAY_MS } from '../model/time.ts';
import { Documents } from './documents.ts';
import type { Workspace } from './workspace.ts';

const KEPT_MS = 400 * DAY_MS;

/** By cluster id: the records that Topicwise itself fetched, which later verdicts leave out of a topic's traffic. */
export const storedOwnReads = new Documents<OwnRead[]>('own-reads', {
  remedy: 'Records that Topicwise itself has fetched so far now count as use.',
});

export async function noteOwnReads(
  workspace: Workspace,
  clusterId: string,
  at: number,
  bytesByTopic: Iterable<[topic: string, bytes: number]>,
  sentBefore?: ReadonlyMap<string, number>,
): Promise<void> {
  const reads = [...bytesByTopic]
    .filter(([, bytes]) => bytes > 0)
    .map(([topic, bytes]) => ({ at, topic, bytes, sentBefore: sentBefore?.get(topic) }));
  if (reads.length === 0) return;
  await storedOwnReads.update(workspace, clusterId, (earlier = []) => [
    ...earlier.filter((read) => read.at > at - KEPT_MS),
    ...reads,
  ]);
}
