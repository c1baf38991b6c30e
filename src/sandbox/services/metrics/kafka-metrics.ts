import { DAY, type Span } from '../../state/clock.ts';
import type { Client, Cluster } from '../../state/cluster.ts';
import { offsetsAt } from '../../state/group.ts';
import type { Topic } from '../../state/topic.ts';
import { amountIn, type Flow, KiB, MiB, scaled } from '../../state/traffic.ts';
import { spanOf } from '../../state/world.ts';
import { counter, gauge, type Metric, type Series, type SeriesRequest } from './series.ts';

type ClusterSeries = (cluster: Cluster, request: SeriesRequest) => Series[];

function metric(name: string, kind: Metric['kind'], labels: string[], seriesOf: ClusterSeries): Metric {
  return {
    name: `io.confluent.kafka.server/${name}`,
    resourceType: 'kafka',
    kind,
    unit: name.endsWith('bytes') ? 'By' : '1',
    labels,
    sumOnly: name === 'retained_bytes',
    resources: (org) =>
      org.clusters.map((cluster) => ({
        id: cluster.id,
        crn: cluster.crn,
        series: (request) => seriesOf(cluster, request),
      })),
  };
}

/** A topic is one series, unless the query asks for partitions. */
function byPartition(series: Series, partitions: number, request: SeriesRequest): Series[] {
  if (!request.labels.has('metric.partition')) return [series];
  return Array.from({ length: partitions }, (_, partition) => ({
    labels: { ...series.labels, 'metric.partition': String(partition) },
    alive: series.alive,
    valueIn: (from, until) => (series.valueIn(from, until) ?? 0) / partitions,
  }));
}

function topicCounter(name: string, flowOf: (topic: Topic) => Flow): Metric {
  return metric(name, 'counter', ['topic', 'partition'], (cluster, request) =>
    cluster.everyTopicEver().flatMap((topic) => {
      const series = counter({ 'metric.topic': topic.name }, spanOf(topic), flowOf(topic));
      return byPartition(series, topic.partitions, request);
    }),
  );
}

function produced(topic: Topic): Flow {
  return topic.mirroredBy ? 0 : topic.bytesIn;
}

const retainedBytes: ClusterSeries = (cluster, request) =>
  cluster
    .everyTopicEver()
    .filter((topic) => topic.retainedBytes !== 0 || request.quirks.emptyTopicsReportSize)
    .flatMap((topic) => {
      const series = gauge({ 'metric.topic': topic.name }, spanOf(topic), topic.retainedBytes);
      return byPartition(series, topic.partitions, request);
    });

const mirroredBytes: ClusterSeries = (cluster) =>
  cluster.everyTopicEver().flatMap((topic) => {
    if (!topic.mirroredBy) return [];
    return counter({ 'metric.topic': topic.name, 'metric.link_name': topic.mirroredBy }, spanOf(topic), topic.bytesIn);
  });

const mirrorLag: ClusterSeries = (cluster) =>
  [...cluster.links.values()].flatMap(({ name, mirrors }) =>
    mirrors.flatMap(({ topic: topicName, lag }) => {
      const topic = cluster.topics.get(topicName);
      return topic?.mirroredBy
        ? gauge({ 'metric.topic': topicName, 'metric.link_name': name }, spanOf(topic), lag)
        : [];
    }),
  );

const consumerLag: ClusterSeries = (cluster, request) =>
  [...cluster.groups.values()]
    .filter((group) => group.members > 0)
    .flatMap((group) =>
      [...group.positions].flatMap(([name, position]) => {
        const topic = cluster.topics.get(name);
        if (!topic) return [];
        const valueIn = (from: number, until: number): number => {
          const { committed, end } = offsetsAt(topic, position, (from + until) / 2);
          return Math.max(0, end - committed) * topic.partitions;
        };
        const labels = { 'metric.consumer_group_id': group.id, 'metric.topic': name };
        return byPartition({ labels, alive: spanOf(topic), valueIn }, topic.partitions, request);
      }),
    );

/** Requests and responses carry protocol overhead that topic metrics leave out. */
const PRODUCE_OVERHEAD = 1.03;
const FETCH_OVERHEAD = 1.07;
const BYTES_PER_REQUEST = 32 * KiB;

interface Load extends Client {
  type: 'Produce' | 'Fetch';
  alive: Span;
}

function topicLoads(topic: Topic): Load[] {
  const { producer, consumers, bytesIn, bytesOut, partitions } = topic;
  const alive = spanOf(topic);
  const loads: Load[] = [];
  if (producer && produced(topic) !== 0) {
    const requestBytes = scaled(bytesIn, PRODUCE_OVERHEAD);
    const requests = scaled(bytesIn, 1 / BYTES_PER_REQUEST);
    loads.push({ principal: producer, type: 'Produce', alive, requestBytes, requests, connections: partitions });
  }
  for (const principal of bytesOut === 0 ? [] : consumers) {
    const responseBytes = scaled(bytesOut, FETCH_OVERHEAD / consumers.length);
    const requests = scaled(responseBytes, 1 / BYTES_PER_REQUEST);
    loads.push({ principal, type: 'Fetch', alive, responseBytes, requests, connections: partitions });
  }
  return loads;
}

function clientLoads(cluster: Cluster, { responseBytes, ...client }: Client): Load[] {
  const alive = spanOf(cluster);
  return [
    { ...client, type: 'Produce', alive },
    { principal: client.principal, responseBytes, type: 'Fetch', alive },
  ];
}

function byPrincipal(field: Exclude<keyof Client, 'principal'>): ClusterSeries {
  return (cluster, { org }) =>
    [
      ...cluster.everyTopicEver().flatMap(topicLoads),
      ...cluster.clients.flatMap((client) => clientLoads(cluster, client)),
    ].flatMap((load) => {
      const labels = {
        'metric.principal_id': load.principal,
        'metric.principal_name': org.serviceAccounts.get(load.principal)?.name ?? load.principal,
        'metric.type': load.type,
      };
      if (field === 'connections') return load.connections ? gauge(labels, load.alive, load.connections) : [];
      const flow = load[field];
      return flow ? counter(labels, load.alive, flow) : [];
    });
}

/** A gauge that is there for as long as the cluster is, and adds up something about its topics while they exist. */
function clusterTotal(
  cluster: Cluster,
  shareOf: (topic: Topic, from: number, until: number, bucketMs: number) => number,
): Series[] {
  const lives = cluster.everyTopicEver().map((topic) => ({ topic, alive: spanOf(topic) }));
  const valueIn = (start: number, end: number): number => {
    let total = 0;
    for (const { topic, alive } of lives) {
      const from = Math.max(alive.from, start);
      const until = Math.min(alive.until, end);
      if (from < until) total += shareOf(topic, from, until, end - start);
    }
    return total;
  };
  return [{ labels: {}, alive: spanOf(cluster), valueIn }];
}

const partitionCount: ClusterSeries = (cluster) =>
  clusterTotal(cluster, (topic, from, until, bucketMs) => (topic.partitions * (until - from)) / bucketMs);

const CKU_INGRESS_PER_DAY = 60 * MiB * 86_400;

const clusterLoad: ClusterSeries = (cluster) => {
  if (cluster.kind !== 'Dedicated') return [];
  const capacityPerMs = (cluster.units * CKU_INGRESS_PER_DAY) / DAY;
  return clusterTotal(
    cluster,
    (topic, from, until, bucketMs) => amountIn(topic.bytesIn, from, until) / bucketMs / capacityPerMs,
  );
};

function units(dedicated: boolean): ClusterSeries {
  return (cluster) => ((cluster.kind === 'Dedicated') === dedicated ? [gauge({}, spanOf(cluster), cluster.units)] : []);
}

const PRINCIPAL_LABELS = ['type', 'principal_id', 'principal_name'];

export const KAFKA_METRICS: Metric[] = [
  topicCounter('received_bytes', produced),
  topicCounter('sent_bytes', (topic) => topic.bytesOut),
  topicCounter('received_records', (topic) => scaled(produced(topic), 1 / topic.recordBytes)),
  topicCounter('sent_records', (topic) => scaled(topic.bytesOut, 1 / topic.recordBytes)),
  metric('retained_bytes', 'gauge', ['topic', 'partition'], retainedBytes),
  metric('cluster_link_mirror_topic_bytes', 'counter', ['link_name', 'topic'], mirroredBytes),
  metric('cluster_link_mirror_topic_offset_lag', 'gauge', ['link_name', 'topic'], mirrorLag),
  metric('consumer_lag_offsets', 'gauge', ['consumer_group_id', 'topic', 'partition'], consumerLag),
  metric('request_bytes', 'counter', PRINCIPAL_LABELS, byPrincipal('requestBytes')),
  metric('response_bytes', 'counter', PRINCIPAL_LABELS, byPrincipal('responseBytes')),
  metric('request_count', 'counter', ['type', 'principal_id'], byPrincipal('requests')),
  metric('active_connection_count', 'gauge', ['principal_id'], byPrincipal('connections')),
  metric('partition_count', 'gauge', [], partitionCount),
  metric('cluster_load_percent', 'gauge', [], clusterLoad),
  metric('dedicated_cku_count', 'gauge', [], units(true)),
  metric('elastic_cku_count', 'gauge', [], units(false)),
];
