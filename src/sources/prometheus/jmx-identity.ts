import { groupBy, unique } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import type { Topic } from '../../model/inventory.ts';
import type { Amounts } from '../../model/usage.ts';
import { plural, someOf } from '../../text/format.ts';
import { type Prometheus, quoted, type Sample, type Span } from './client.ts';
import { amountsBy, window } from './spans.ts';

/** JMX series do not say which cluster they are from. These are the labels that people add to say so. */
const CLUSTER_LABELS = [
  'cluster',
  'cluster_id',
  'cluster_name',
  'kafka_cluster',
  'kafka_cluster_name',
  'strimzi_io_cluster',
  'namespace',
  'env',
];

export const SET_SELECTOR =
  'Set PROMETHEUS_SELECTOR, or metrics.prometheus.selector for the cluster in topicwise.yaml, to the labels of its brokers';

/** Throws if a label sorts the brokers behind these series into different sets. */
export async function refuseMixedClusters(
  prometheus: Prometheus,
  series: string,
  { from, until }: Span,
  brokerCount: number | undefined,
): Promise<void> {
  const labels = [...CLUSTER_LABELS, 'job'];
  const query = `group by (instance, ${labels.join(', ')}) (last_over_time(${window(series, until - from)}))`;
  const targets = await prometheus.instant(query, until);
  const instances = instancesOf(targets).length;
  if (instances === 0) return;
  // A job for each broker is one cluster still, and so are two jobs that scrape the same brokers.
  const suspects = instances <= (brokerCount ?? 1) ? CLUSTER_LABELS : labels;
  for (const label of suspects) {
    const byValue = groupBy(targets, (target) => target.labels[label] ?? '');
    if ([...byValue.values()].some((group) => instancesOf(group).length === instances)) continue;
    const values = [...byValue.keys()].sort().map((value) => `${label}=${quoted(value)}`);
    throw new SourceError(
      'failed',
      `Prometheus holds the series of more than one Kafka cluster: ${someOf(values)}.`,
      `${SET_SELECTOR}, such as ${values.at(-1)}.`,
    );
  }
}

export interface ScrapedLogs {
  brokerCount: number;
  /** By topic label. */
  replicas: Amounts;
}

/** The logs that Prometheus sees now. */
export async function readScrapedLogs(prometheus: Prometheus, logSizes: string, now: number): Promise<ScrapedLogs> {
  const [targets, replicaCounts] = await Promise.all([
    prometheus.instant(`group by (instance) (${logSizes})`, now),
    prometheus.instant(`count by (topic) (group by (topic, partition, instance) (${logSizes}))`, now),
  ]);
  return { brokerCount: targets.length, replicas: amountsBy('topic', replicaCounts) };
}

/** Throws unless those logs are the replicas of this cluster, on all of its brokers and no others. */
export function refuseOtherCluster(
  { brokerCount, replicas }: ScrapedLogs,
  live: { topics: Topic[]; brokerCount: number },
): void {
  if (brokerCount === 0) return;
  const topics = live.topics.filter(({ internal }) => !internal);
  const known = topics.filter(({ name }) => replicas.has(name));
  const scraped = `Prometheus scrapes ${plural(brokerCount, 'broker')}, and the cluster has ${live.brokerCount}.`;
  if (brokerCount > live.brokerCount) throw new SourceError('failed', scraped, `${SET_SELECTOR}.`);
  if (known.length < topics.length / 2) {
    const message = `Prometheus knows ${known.length} of the cluster's ${plural(topics.length, 'topic')}, so it seems to watch another cluster.`;
    throw new SourceError('failed', message, `${SET_SELECTOR}, or correct PROMETHEUS_URL.`);
  }
  const lacksReplicas = ({ name, partitionCount, replicationFactor = 1 }: Topic): boolean =>
    (replicas.get(name) ?? 0) < partitionCount * replicationFactor;
  if (brokerCount < live.brokerCount && topics.some(lacksReplicas)) {
    throw new SourceError('cut_off', scraped, 'Have Prometheus scrape the JMX exporter of every broker.');
  }
}

function instancesOf(targets: Sample[]): string[] {
  return unique(targets.map(({ labels }) => labels.instance ?? '')).sort();
}
