import PQueue from 'p-queue';
import { RecordIds } from '../../audit/schemas/record-ids.ts';
import { type Evidence, type Gap, gapsOf, notMeasured } from '../../model/evidence.ts';
import { formatBytes, plural, someOf } from '../../model/format.ts';
import { collector, type Run } from '../../run/run.ts';
import { schemaEvidenceSettings } from '../../settings/schemas.ts';
import { readRecords } from '../../sources/kafka/read-records.ts';
import type { Cluster } from '../cluster.ts';
import { overProtocol } from '../either-api.ts';

const TOPICS_AT_ONCE = 4;

export interface RecordScans {
  records: Map<string, Evidence<RecordIds>>;
  gaps: Gap[];
}

const collectRecordIds = collector(
  (run, cluster: Cluster, topic: string): Promise<Evidence<RecordIds>> =>
    overProtocol(run, cluster, async (kafka) => {
      const ids = new RecordIds();
      const { reachedEnd } = await readRecords(kafka, topic, {
        byteBudget: cluster.settings.read(schemaEvidenceSettings).verifyMaxBytes,
        visit({ key, value, headers }) {
          ids.addPayload(key);
          ids.addPayload(value);
          for (const header of headers) ids.addHeader(header.key.toString(), header.value);
          return ids.isFull ? 'stop' : 'continue';
        },
      });
      ids.reachedEnd = reachedEnd && !ids.isFull;
      return ids;
    }),
);

/** Reads these topics to see which schemas their records name. The user asked for it, so any shortfall is required. */
export async function scanRecords(run: Run, cluster: Cluster, topics: string[]): Promise<RecordScans> {
  let done = 0;
  const scans = await new PQueue({ concurrency: TOPICS_AT_ONCE }).addAll(
    topics.map((topic) => async (): Promise<[string, Evidence<RecordIds>]> => {
      const ids = await collectRecordIds(run, cluster, topic);
      run.log.progress(`Topics read on ${cluster.name}`, ++done, topics.length);
      return [topic, ids];
    }),
  );
  const cutShort = scans.filter(([, ids]) => ids.measured && !ids.value.reachedEnd).map(([topic]) => topic);
  const budget = formatBytes(cluster.settings.read(schemaEvidenceSettings).verifyMaxBytes);
  const overBudget = notMeasured(
    'cut_off',
    `${plural(cutShort.length, 'topic')} could not be read to the end within ${budget}, or had an open transaction: ${someOf(cutShort)}.`,
    'Raise --verify-max-bytes, or run again.',
  );
  const shortfalls = [scans.find(([, ids]) => !ids.measured)?.[1] ?? [], cutShort.length > 0 ? overBudget : []].flat();
  return {
    records: new Map(scans),
    gaps: shortfalls.flatMap((one) => gapsOf(one, { subject: 'records', clusterId: cluster.id, required: true })),
  };
}
