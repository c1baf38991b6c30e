import { attempt, demand, type Evidence, valueIfMeasured } from '../model/evidence.ts';
import type { FetchRates } from '../model/fetch-rates.ts';
import type { Amounts } from '../model/usage.ts';
import { collector, type Run } from '../run/run.ts';
import { readFollowers } from '../sources/kafka/followers.ts';
import { readFetchRates } from '../sources/prometheus/fetch-rates.ts';
import type { JmxSeries } from '../sources/prometheus/jmx-series.ts';
import type { Cluster } from './cluster.ts';
import { overProtocol } from './either-api.ts';
import { jmxSeries, prometheusOf } from './usage-prometheus.ts';
import { usageReader } from './usage-source.ts';

/** Undefined where the brokers' own metrics are not the cluster's source, or have failed as a whole. */
export const collectFetchRates = collector(async (run, cluster: Cluster): Promise<Evidence<FetchRates> | undefined> => {
  const series = await brokerSeries(run, cluster);
  if (!series) return undefined;
  return attempt(async () => {
    const [windows, links] = await Promise.all([
      readFetchRates(prometheusOf(run, cluster), series, run.now()),
      overProtocol(run, cluster, readFollowers),
    ]);
    return { windows, links: demand(links) };
  });
});

/** The bytes that each topic has in tiered storage now. A topic that is absent was not measured. */
export const collectRemoteSizes = collector(async (run, cluster: Cluster): Promise<Amounts | undefined> => {
  const series = await brokerSeries(run, cluster);
  return series && valueIfMeasured(await attempt(() => series.remoteSizes(run.now())));
});

async function brokerSeries(run: Run, cluster: Cluster): Promise<JmxSeries | undefined> {
  if (valueIfMeasured(usageReader(run, cluster))?.source !== 'jmx') return undefined;
  return valueIfMeasured(valueIfMeasured(await attempt(() => jmxSeries(run, cluster))));
}
