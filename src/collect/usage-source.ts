import { type Evidence, mapEvidence, measured, notMeasured } from '../model/evidence.ts';
import { DAY_MS, type Day, dayOf, startOfDay } from '../model/time.ts';
import { collector, type Run } from '../run/run.ts';
import { usageSettings } from '../settings/usage.ts';
import { METRICS_RETENTION_DAYS } from '../sources/confluent/metrics.ts';
import { firstLiveDay, readLastHours, readUsageDays } from '../sources/confluent/metrics-usage.ts';
import type { HttpReader } from '../sources/http/reader.ts';
import { metricsApi } from './cloud.ts';
import type { Cluster } from './cluster.ts';
import { prometheusReader, usesPrometheus } from './usage-prometheus.ts';
import type { UsageReader } from './usage-reader.ts';

export const usageReader = collector((run, cluster: Cluster): Evidence<UsageReader> => {
  if (usesPrometheus(cluster)) return measured(prometheusReader(run, cluster));
  if (cluster.platform === 'confluent')
    return mapEvidence(metricsApi(run), (api) => metricsApiReader(run, cluster, api));
  return notMeasured(
    'not_configured',
    `Cluster ${cluster.name} has no metrics source.`,
    "Set PROMETHEUS_URL to a Prometheus that scrapes its brokers' JMX exporters.",
  );
});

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
