import { SourceError, UsageError } from '../model/errors.ts';
import { type Evidence, measured, type NotMeasured, notMeasured, valueIfMeasured } from '../model/evidence.ts';
import type { HttpCredentials } from '../model/http-access.ts';
import { DAY_MS, type Day, dayOf, HOUR_MS, startOfDay } from '../model/time.ts';
import { activityOf, type UsageDay, usageDayOf } from '../model/usage.ts';
import { collector, type Run } from '../run/run.ts';
import type { ValuesOf } from '../settings/setting.ts';
import { usageSettings } from '../settings/usage.ts';
import { METRICS_DELAY_MS } from '../sources/confluent/metrics-usage.ts';
import { Prometheus, quoted } from '../sources/prometheus/client.ts';
import { ConfluentSeries, confluentMetricNames } from '../sources/prometheus/confluent-series.ts';
import { readScrapedLogs, refuseOtherCluster, SET_SELECTOR } from '../sources/prometheus/jmx-identity.ts';
import { findJmxNames, namesLookedFor } from '../sources/prometheus/jmx-names.ts';
import { JmxSeries } from '../sources/prometheus/jmx-series.ts';
import {
  alignedSpan,
  anyOfNames,
  type ClusterSeries,
  type SpanUsage,
  sinceFirstSeries,
} from '../sources/prometheus/spans.ts';
import { TopicLabels } from '../sources/prometheus/topic-labels.ts';
import type { Cluster } from './cluster.ts';
import { allKnownClusters } from './clusters.ts';
import { kafkaConnection } from './kafka.ts';
import type { UsageReader } from './usage-reader.ts';

const REQUIRED = ['produced', 'sent'] as const;
const SCRAPED = { prometheus: "the Metrics API's export endpoint for it", jmx: "its brokers' JMX exporters" };

/** A self-managed cluster is not looked for at the default address unless the user asks for Prometheus. */
export function usesPrometheus({ platform, settings }: Cluster): boolean {
  if (settings.read(usageSettings).backend === 'prometheus') return true;
  return platform === 'kafka' && settings.isSet(usageSettings.fields.prometheusUrl);
}

export function prometheusReader(run: Run, cluster: Cluster): UsageReader {
  const source = cluster.platform === 'confluent' ? 'prometheus' : 'jmx';
  const prometheus = prometheusOf(run, cluster);
  const open = (): Promise<Evidence<ClusterSeries>> =>
    source === 'jmx' ? jmxSeries(run, cluster) : exportedTraffic(run, cluster);
  /** The latest reading that lacked traffic which the brokers had counted. */
  let shortfall: { day: Day; how: string } | undefined;
  const noteShortfall = (day: Day, how: string | undefined): void => {
    if (how !== undefined && day >= (shortfall?.day ?? day)) shortfall = { day, how };
  };
  const readDay = async (series: ClusterSeries, day: Day): Promise<UsageDay | undefined> => {
    const [from, now] = [startOfDay(day), run.now()];
    const usage = from < now ? await series.usage(alignedSpan(from, Math.min(from + DAY_MS, now))) : undefined;
    noteShortfall(day, usage?.unexplained);
    return usage && dayOfSpan({ clusterId: cluster.id, day, source }, usage, now);
  };
  return {
    source,
    firstKeptDay: dayOf(0),
    async whyUncovered() {
      const series = await open();
      if (!series.measured) return series;
      if (!shortfall) {
        const setting = source === 'jmx' ? 'PROMETHEUS_SELECTOR' : 'the cluster id';
        const nextStep = `Check that it scrapes ${SCRAPED[source]}, and check ${setting}.`;
        return notMeasured('failed', `Prometheus has no recent series for cluster ${cluster.name}.`, nextStep);
      }
      return notMeasured(
        'cut_off',
        `Prometheus lacks traffic of cluster ${cluster.name}: on ${shortfall.day}, ${shortfall.how}.`,
        "Have the exporter's rules and the scrape keep BytesInPerSec and BytesOutPerSec for every topic.",
      );
    },
    async days(wanted) {
      const series = await open();
      if (!series.measured) return [];
      const candidates = await sinceFirstSeries(prometheus, series.value.anySeries, wanted);
      const days = await Promise.all(candidates.map((day) => readDay(series.value, day)));
      return days.filter((day) => day !== undefined);
    },
    async since(from) {
      const series = await open();
      if (!series.measured) return { coverage: 0, topics: new Map() };
      const span = alignedSpan(from, run.now());
      const { sampledMs, sent, records, unexplained } = await series.value.activity(span);
      noteShortfall(dayOf(run.now()), unexplained);
      const dueMs = Math.max(1, run.now() - METRICS_DELAY_MS - span.from);
      return { coverage: unexplained ? 0 : Math.min(1, sampledMs / dueMs), topics: activityOf(sent, records) };
    },
  };
}

/** A day that lacks traffic can show use. It covers nothing, and stays incomplete so that it is read again. */
function dayOfSpan(facts: Pick<UsageDay, 'clusterId' | 'day' | 'source'>, usage: SpanUsage, now: number): UsageDay {
  const { sampledMs, amounts, unexplained, unverified } = usage;
  const complete = !unexplained && startOfDay(facts.day) + DAY_MS + METRICS_DELAY_MS <= now;
  const coverage = unexplained ? 0 : sampledMs / DAY_MS;
  const day = usageDayOf({ ...facts, complete, part: complete ? undefined : 'start', coverage }, amounts);
  return unverified ? { ...day, unverified } : day;
}

/** The series that the Metrics API's export endpoint gave for a Confluent Cloud cluster. */
export const exportedSeries = collector(async (run, cluster: Cluster): Promise<{ series: ConfluentSeries }> => {
  const { metricNames, prometheusSelector } = cluster.settings.read(usageSettings);
  const prometheus = prometheusOf(run, cluster);
  const names = confluentMetricNames(metricNames);
  const scraped = await prometheus.metricNames(`{${anyOfNames(Object.values(names).map(({ metric }) => metric))}}`);
  const matchers = [`kafka_id=${quoted(cluster.id)}`, prometheusSelector ?? []].flat().join(',');
  return { series: new ConfluentSeries(prometheus, names, new Set(scraped), matchers) };
});

async function exportedTraffic(run: Run, cluster: Cluster): Promise<Evidence<ConfluentSeries>> {
  const { series } = await exportedSeries(run, cluster);
  const names = confluentMetricNames(cluster.settings.read(usageSettings).metricNames);
  const missing = REQUIRED.filter((measure) => !series.has(measure)).map((measure) => names[measure].metric);
  return missing.length === 0 ? measured(series) : lacksMetrics(cluster, missing, SCRAPED.prometheus);
}

export const jmxSeries = collector(async (run, cluster: Cluster): Promise<Evidence<JmxSeries>> => {
  const { metricNames, prometheusSelector } = cluster.settings.read(usageSettings);
  const prometheus = prometheusOf(run, cluster);
  const [names, kafka, topics] = await Promise.all([
    findJmxNames(prometheus, metricNames, prometheusSelector, { from: run.now() - HOUR_MS, until: run.now() }),
    kafkaConnection(run, cluster),
    import('./topics.ts').then(({ collectTopics }) => collectTopics(run, cluster)),
  ]);
  const { produced, sent, retained } = names;
  if (!produced || !sent) {
    const missing = namesLookedFor(produced ? 'sent' : 'produced', metricNames);
    const lacking = lacksMetrics(cluster, missing, SCRAPED.jmx);
    const isMeantForIt = prometheusSelector !== undefined || !(await servesOnlyTheCloud(prometheus));
    return isMeantForIt ? lacking : { ...lacking, cause: 'not_configured' };
  }
  await refuseSharedSeries(run, cluster);
  const brokerCount = kafka.measured ? kafka.value.brokers.size : undefined;
  const logs = retained && topics.measured && (await readScrapedLogs(prometheus, `{${retained.ofTopics}}`, run.now()));
  const topicNames = valueIfMeasured(topics)?.map(({ name }) => name) ?? [];
  const labels = new TopicLabels(topicNames, logs ? logs.replicas.keys() : []);
  if (logs && brokerCount !== undefined) {
    refuseOtherCluster(
      { ...logs, replicas: labels.byTopic(logs.replicas, logs.replicas) },
      { topics: topics.value, brokerCount },
    );
  }
  return measured(new JmxSeries(prometheus, { ...names, produced, sent }, labels, brokerCount));
});

/** In a mixed fleet, PROMETHEUS_URL may be set for Confluent's export alone. The other clusters are judged by offsets. */
async function servesOnlyTheCloud(prometheus: Prometheus): Promise<boolean> {
  const names = await prometheus.metricNames('{__name__=~"confluent_kafka_server_.+|(?i).*brokertopic.*"}');
  return names.length > 0 && names.every((name) => name.startsWith('confluent_'));
}

async function refuseSharedSeries(run: Run, cluster: Cluster): Promise<void> {
  const addressOf = ({ settings }: Cluster): string => {
    const { prometheusUrl, prometheusTenant, prometheusSelector } = settings.read(usageSettings);
    return JSON.stringify([prometheusUrl, prometheusTenant, prometheusSelector]);
  };
  const twin = (await allKnownClusters(run)).find(
    (other) =>
      other.id !== cluster.id &&
      other.platform === 'kafka' &&
      usesPrometheus(other) &&
      addressOf(other) === addressOf(cluster),
  );
  if (!twin) return;
  const message = `Clusters ${cluster.name} and ${twin.name} would read the same series from Prometheus.`;
  throw new SourceError('failed', message, `${SET_SELECTOR}.`);
}

function lacksMetrics(cluster: Cluster, names: string[], scraped: string): NotMeasured {
  return notMeasured(
    'failed',
    `Prometheus has no metric named ${names.join(' or ')}, so the traffic of cluster ${cluster.name} is not known.`,
    `Have it scrape ${scraped}, or give your names under cost.metric_name_overrides.`,
  );
}

export function prometheusOf(run: Run, cluster: Cluster): Prometheus {
  const values = cluster.settings.read(usageSettings);
  const credentialSettings = 'PROMETHEUS_USERNAME and PROMETHEUS_PASSWORD, or PROMETHEUS_BEARER_TOKEN';
  return new Prometheus(
    run.http.reader({
      name: 'Prometheus',
      url: values.prometheusUrl,
      credentials: credentialsOf(values),
      headers: values.prometheusTenant === undefined ? undefined : { 'x-scope-orgid': values.prometheusTenant },
      urlSetting: 'PROMETHEUS_URL',
      credentialSettings,
      whenDenied: `Check ${credentialSettings}.`,
    }),
  );
}

function credentialsOf(values: ValuesOf<typeof usageSettings>): HttpCredentials | undefined {
  const { prometheusUsername: key, prometheusPassword: secret, prometheusToken: token } = values;
  if (key === undefined && secret === undefined) return token === undefined ? undefined : { token };
  if (key !== undefined && secret !== undefined && token === undefined) return { key, secret };
  throw new UsageError(
    'The credentials for Prometheus are incomplete, or of two kinds.',
    'Set PROMETHEUS_USERNAME with PROMETHEUS_PASSWORD, or PROMETHEUS_BEARER_TOKEN alone.',
  );
}
