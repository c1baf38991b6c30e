import { valueIfMeasured } from '../model/evidence.ts';
import type { OwnRead } from '../model/snapshot.ts';
import type { Run } from '../run/run.ts';
import { storedOwnReads } from '../store/own-reads.ts';
import type { Cluster } from './cluster.ts';
import { kafkaConnection } from './kafka.ts';

/** Ask after the usage is in: a quick scrape can already show what this very run has fetched. */
export async function readOwnReads(run: Run, cluster: Cluster): Promise<OwnRead[]> {
  const stored = (await storedOwnReads.read(run.workspace, cluster.id)) ?? [];
  const unnoted = valueIfMeasured(await kafkaConnection(run, cluster))?.fetchedBytes ?? [];
  return [...stored, ...[...unnoted].map(([topic, bytes]) => ({ at: run.now(), topic, bytes }))];
}
