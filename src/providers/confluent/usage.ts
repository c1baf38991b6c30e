import {
  attempt,
  demand,
  type Evidence,
  mapEvidence,
  measured,
  notMeasured,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { DAY_MS, type Day, dayOf, startOfDay } from '../../model/time.ts';
import { collector, type Run } from '../../run/run.ts';
import { usageSettings } from '../../settings/usage.ts';
import { METRICS_RETENTION_DAYS } from '../../sources/confluent/metrics.ts';
import { firstLiveDay, readLastHours, readUsageDays } from '../../sources/confluent/metrics-usage.ts';
import { latestPartitionCount } from '../../sources/confluent/totals.ts';
import type { HttpReader } from '../../sources/http/reader.ts';
import { quoted } from '../../sources/prometheus/client.ts';
import { ConfluentSeries, confluentMetricNames } from '../../sources/prometheus/confluent-series.ts';
import { anyOfNames } from '../../sources/prometheus/spans.ts';
import { lacksMetrics, prometheusOf, prometheusReader } from '../prometheus.ts';
import type { Cluster, UsageReader } from '../provider.ts';
import { metricsApi } from './cloud.ts';

const REQUIRED = ['produced', 'sent'] as const;
const EXPORT = "the Metrics API's export endpoint for it";

export function usesPrometheus({ settings }: Cluster): boolean {
  return settings.read(usageSettings).backend === 'prometheus';
}

export function usage(run: Run, cluster: Cluster): Evidence<UsageReader> {
  if (!usesPrometheus(cluster)) return mapEvidence(metricsApi(run), (api) => metricsApiReader(run, cluster, api));
  const open = (): Promise<Evidence<ConfluentSeries>> => exportedTraffic(run, cluster);
  return measured(
    prometheusReader(run, cluster, { source: 'prometheus', target: EXPORT, picker: 'the cluster id', open }),
  );
}

/** Every live cluster reports it, so it is undefined only where the Metrics API does not show us the cluster. */
export const partitionTotal = collector(
  async (run, { id }: Cluster): Promise<number | undefined> =>
    valueIfMeasured(await attempt(() => latestPartitionCount(demand(metricsApi(run)), id, run.now()))),
);

function metricsApiReader(run: Run, cluster: Cluster, api: HttpReader): UsageReader {
  const { retentionDays } = cluster.settings.read(usageSettings);
  const scope = { clusterId: cluster.id, retentionDays };
  const firstKeptDay = dayOf(run.startedAt - retentionDays * DAY_MS);
  let birth: Promise<Day | undefined> | undefined;
  /** With a long retention, every sync would otherwise ask again for each month before the cluster existed. */
  const firstDayToAsk = async (wanted: Day[]): Promise<Day> => {
    const usuallyKeptFrom = dayOf(run.startedAt - METRICS_RETENTION_DAYS * DAY_MS);
    if (!wanted.some((day) => day >= firstKeptDay && day < usuallyKeptFrom)) return firstKeptDay;
    birth ??= firstLiveDay(api, { ...scope, from: startOfDay(firstKeptDay), now: run.now() });
    return (await birth) ?? firstKeptDay;
  };
  return {
    source: 'metrics_api',
    firstKeptDay,
    whyUncovered: async () =>
      notMeasured(
        'failed',
        `The Metrics API has no recent series for cluster ${cluster.name}.`,
        'Check the cluster id. A new cluster has metrics after about five minutes.',
      ),
    async days(wanted) {
      const firstDay = await firstDayToAsk(wanted);
      const kept = wanted.filter((day) => day >= firstDay);
      const [first, last] = [kept[0], kept.at(-1)];
      if (first === undefined || last === undefined) return [];
      // The day after the last shows which topics went.
      const span = { from: startOfDay(first), until: startOfDay(last) + 2 * DAY_MS, now: run.now() };
      const days = await readUsageDays(api, { ...scope, ...span });
      return days.filter(({ day }) => kept.includes(day));
    },
    since: (from) => readLastHours(api, { ...scope, from, now: run.now() }),
  };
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
  return missing.length === 0 ? measured(series) : lacksMetrics(cluster, missing, EXPORT);
}
