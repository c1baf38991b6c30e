import type { Evidence } from '../../model/evidence.ts';
import type { TopicPolicy } from '../../model/inventory.ts';
import type { SchemaVersion } from '../../model/schema.ts';
import type { RecordIds } from './record-ids.ts';

/** What became of a subject's topic on one cluster. */
export type TopicFate =
  | { state: 'present'; policy: TopicPolicy | undefined }
  | { state: 'absent' }
  /** It is not in the cluster's list, but our key may just not see it. */
  | { state: 'unlisted' }
  /** The cluster gave no list. */
  | { state: 'unseen' };

export interface ClusterView {
  id: string;
  /** The topics that the user says are deleted there, or about to be. */
  deletedTopics: ReadonlySet<string>;
  fateOf(topic: string): TopicFate;
  /** By topic, the topics here that may be its mirrors, whose records carry the same ids. */
  copies: ReadonlyMap<string, string[]>;
  /** For the topics that `--verify-records` tried to read. */
  records: ReadonlyMap<string, Evidence<RecordIds>>;
}

export interface SchemaSnapshot {
  registryId: string;
  scannedAt: number;
  /** The time from which ages are counted. */
  now: number;
  /** All of them, since a referrer can be any subject. */
  versions: SchemaVersion[];
  /** The clusters known to share the registry. */
  clusters: ClusterView[];
  /** Why others may share it too. Undefined where none can. */
  doubtAboutClusters: string | undefined;
}
