import { z } from 'zod';
import type { Mirror, TableflowTopic } from '../../model/replication.ts';
import { HOUR_MS } from '../../model/time.ts';
import type { HttpReader } from '../http/reader.ts';
import { cloudList } from './cloud-list.ts';
import { queryMetric } from './metrics.ts';

const optionalText = z.string().nullish();
const linkRow = z.object({ link_name: z.string(), source_cluster_id: optionalText, remote_cluster_id: optionalText });
const mirrorRow = z.object({
  link_name: z.string(),
  mirror_topic_name: z.string(),
  source_topic_name: z.string(),
  mirror_status: z.string(),
});
const errorHandling = z.object({ mode: z.string(), target: optionalText });
const tableflowRow = z.object({
  spec: z.object({ display_name: z.string(), config: z.object({ error_handling: errorHandling.nullish() }).nullish() }),
});

/** The mirror topics on a cluster. A source cluster cannot tell which of its topics are mirrored. */
export async function listMirrors(rest: HttpReader, clusterId: string): Promise<Mirror[]> {
  const whenDenied = "Give the cluster key's account Describe on the cluster, or the CloudClusterAdmin role.";
  const list = async <T>(path: string, row: z.ZodType<T>): Promise<T[]> =>
    (await rest.get(path, { schema: z.object({ data: z.array(row) }), whenDenied })).data;
  const links = await list('/links', linkRow);
  if (links.length === 0) return [];
  const sources = new Map(links.map((link) => [link.link_name, link.source_cluster_id || link.remote_cluster_id]));
  return (await list('/links/-/mirrors', mirrorRow)).map((row) => ({
    link: row.link_name,
    sourceClusterId: sources.get(row.link_name) || undefined,
    sourceTopic: row.source_topic_name,
    clusterId,
    topic: row.mirror_topic_name,
    status: row.mirror_status,
  }));
}

/** For clusters whose links we may not list. This gauge is there for a silent mirror too, but names no source. */
export async function findMirrorsInMetrics(metrics: HttpReader, clusterIds: string[], now: number): Promise<Mirror[]> {
  const label = 'resource.kafka.id';
  const { series } = await queryMetric(metrics, {
    metric: 'io.confluent.kafka.server/cluster_link_mirror_topic_offset_lag',
    anyOf: { label, values: clusterIds },
    groupBy: [label, 'metric.link_name', 'metric.topic'],
    granularity: 'PT1H',
    from: now - HOUR_MS,
    now,
  });
  return series.map(({ labels: [clusterId = '', link = '', topic = ''] }) => ({
    link,
    sourceClusterId: undefined,
    sourceTopic: undefined,
    clusterId,
    topic,
    status: 'ACTIVE',
  }));
}

export async function listTableflowTopics(
  tableflow: HttpReader,
  environmentId: string,
  clusterId: string,
): Promise<TableflowTopic[]> {
  const rows = await cloudList(tableflow, '/tableflow/v1/tableflow-topics', tableflowRow, {
    query: { environment: environmentId, 'spec.kafka_cluster': clusterId },
  });
  return rows.map(({ spec }) => {
    const handling = spec.config?.error_handling;
    return {
      topic: spec.display_name,
      deadLetterTopic: handling?.mode === 'LOG' ? handling.target || 'error_log' : undefined,
    };
  });
}
