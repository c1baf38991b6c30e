import { SourceError, UsageError } from '../model/errors.ts';
import { type NotMeasured, notMeasured } from '../model/evidence.ts';
import type { HttpCredentials } from '../model/http-access.ts';
import { DAY_MS, type Day, dayOf, startOfDay } from '../model/time.ts';
import { activityOf, type UsageDay, type UsageSource, usageDayOf } from '../model/usage.ts';
import { collector, type Run } from '../run/run.ts';
import type { ValuesOf } from '../settings/setting.ts';
import { usageSettings } from '../settings/usage.ts';
import { METRICS_DELAY_MS } from '../sources/confluent/metrics-usage.ts';
import { Prometheus, quoted } from '../sources/prometheus/client.ts';
import { ConfluentSeries, confluentMetricNames } from '../sources/prometheus/confluent-series.ts';
import { refuseOtherCluster, SET_SELECTOR } from '../sources/prometheus/jmx-identity.ts';
import { JmxSeries, jmxMetricNames, logSizesOf } from '../sources/prometheus/jmx-series.ts';
import { alignedSpan, anyOfNames, type ClusterSeries, sinceFirstSeries } from '../sources/prometheus/spans.ts';
import type { Cluster } from './cluster.ts';
import { allKnownClusters } from './clusters.ts';
import { kafkaConnection } from './kafka.ts';
import type { UsageReader } from './usage-source.ts';

/** The cluster's series, and the required metrics that this Prometheus has never seen. */
interface Opened<Series = ClusterSeries> {
  series: Series;
  missing: string[];
}

/** A self-managed cluster is not looked for at the default address unless the user asks for Prometheus. */
export function usesPrometheus({ platform, settings }: Cluster): boolean {
  if (settings.read(usageSettings).backend === 'prometheus') return true;
  return platform === 'kafka' && settings.isSet(usageSettings.fields.prometheusUrl);
}

export function prometheusReader(run: Run, cluster: Cluster): UsageReader {
  const source = cluster.platform === 'confluent' ? 'prometheus' : 'jmx';
  const prometheus = prometheusOf(run, cluster);
  return {
    source,
    firstKeptDay: dayOf(0),
    whyUncovered: async () => whyUncovered(cluster, await openSeries(run, cluster)),
    async days(wanted) {
      const { series, missing } = await openSeries(run, cluster);
      if (missing.length > 0) return [];
      const candidates = await sinceFirstSeries(prometheus, series.anySeries, wanted);
      const days = await Promise.all(candidates.map((day) => readDay(series, cluster.id, source, day, run.now())));
      return days.filter((day) => day !== undefined);
    },
    async since(from) {
      const { series, missing } = await openSeries(run, cluster);
      if (missing.length > 0) return { coverage: 0, topics: new Map() };
      const span = alignedSpan(from, run.now());
      const { sampledMs, sent, records } = await series.activity(span);
      const dueMs = Math.max(1, run.now() - METRICS_DELAY_MS - span.from);
      return { coverage: Math.min(1, sampledMs / dueMs), topics: activityOf(sent, records) };
    },
  };
}

async function readDay(
  series: ClusterSeries,
  clusterId: string,
  source: UsageSource,
  day: Day,
  now: number,
): Promise<UsageDay | undefined> {
  const [from, until] = [startOfDay(day), startOfDay(day) + DAY_MS];
  const usage = from < now ? await series.usage(alignedSpan(from, Math.min(until, now))) : undefined;
  if (!usage) return undefined;
  const complete = until + METRICS_DELAY_MS <= now;
  const { sampledMs, amounts } = usage;
  const part = complete ? undefined : 'start';
  return usageDayOf({ clusterId, day, source, complete, part, coverage: sampledMs / DAY_MS }, amounts);
}

/** The series that the Metrics API's export endpoint gave for a Confluent Cloud cluster. */
export const exportedSeries = collector(async (run, cluster: Cluster): Promise<Opened<ConfluentSeries>> => {
  const { metricNames, prometheusSelector } = cluster.settings.read(usageSettings);
  const prometheus = prometheusOf(run, cluster);
  const names = confluentMetricNames(metricNames);
  const scraped = await scrapedOf(prometheus, names);
  const matchers = [`kafka_id=${quoted(cluster.id)}`, prometheusSelector ?? []].flat().join(',');
  return opened(new ConfluentSeries(prometheus, names, scraped, matchers), scraped);
});

function openSeries(run: Run, cluster: Cluster): Promise<Opened> {
  return cluster.platform === 'confluent' ? exportedSeries(run, cluster) : jmxSeries(run, cluster);
}

async function scrapedOf(prometheus: Prometheus, names: object): Promise<Set<string>> {
  return new Set(await prometheus.metricNames(`{${anyOfNames(Object.values(names))}}`));
}

function opened<Series extends ClusterSeries>(series: Series, scraped: Set<string>): Opened<Series> {
  return { series, missing: series.required.filter((name) => !scraped.has(name)) };
}

const jmxSeries = collector(async (run, cluster: Cluster): Promise<Opened> => {
  const { metricNames, prometheusSelector } = cluster.settings.read(usageSettings);
  const prometheus = prometheusOf(run, cluster);
  const names = jmxMetricNames(metricNames);
  const [scraped, kafka, topics] = await Promise.all([
    scrapedOf(prometheus, names),
    kafkaConnection(run, cluster),
    import('./topics.ts').then(({ collectTopics }) => collectTopics(run, cluster)),
  ]);
  const brokerCount = kafka.measured ? kafka.value.brokers.size : undefined;
  const result = opened(new JmxSeries(prometheus, names, prometheusSelector, brokerCount), scraped);
  if (result.missing.length > 0) return result;
  await refuseSharedSeries(run, cluster);
  if (brokerCount !== undefined && topics.measured) {
    const live = { topics: topics.value, brokerCount };
    await refuseOtherCluster(prometheus, logSizesOf(names, prometheusSelector), live, run.now());
  }
  return result;
});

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

function whyUncovered(cluster: Cluster, { series, missing }: Opened): NotMeasured {
  const confluent = cluster.platform === 'confluent';
  const scrape = confluent ? "the Metrics API's export endpoint for it" : "its brokers' JMX exporters";
  if (missing.length > 0) {
    // One Prometheus often serves a mixed fleet. A self-managed cluster that it knows nothing of is judged by offsets.
    const nothingExported = !confluent && missing.length === series.required.length;
    return notMeasured(
      nothingExported ? 'not_configured' : 'failed',
      `Prometheus has no metric named ${missing.join(' or ')}, so the traffic of cluster ${cluster.name} is not known.`,
      `Have it scrape ${scrape}, or give your names under cost.metric_name_overrides.`,
    );
  }
  return notMeasured(
    'failed',
    `Prometheus has no recent series for cluster ${cluster.name}.`,
    `Check that it scrapes ${scrape}, and check ${confluent ? 'the cluster id' : 'PROMETHEUS_SELECTOR'}.`,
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
