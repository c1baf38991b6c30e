import type { FetchRate } from '../../model/fetch-rates.ts';
import { HOUR_MS } from '../../model/time.ts';
import type { Amounts } from '../../model/usage.ts';
import type { Prometheus } from './client.ts';
import type { JmxSeries } from './jmx-series.ts';
import { amountsBy, STEP_MS, selectorOf, window } from './spans.ts';

/** The earlier ones serve for a topic that was sampled or backed up just now. */
const HOURS_AGO = [0, 1, 2];

/** Each topic's fetches in five minutes that end now, and in two earlier such windows. Those without samples are left out. */
export async function readFetchRates(
  prometheus: Prometheus,
  series: JmxSeries,
  now: number,
): Promise<Map<string, FetchRate>[]> {
  const windows = await Promise.all(HOURS_AGO.map((hours) => readWindow(prometheus, series, now - hours * HOUR_MS)));
  return windows.filter((rates) => rates !== undefined);
}

async function readWindow(
  prometheus: Prometheus,
  { names, labels }: JmxSeries,
  at: number,
): Promise<Map<string, FetchRate> | undefined> {
  const over = (reduction: string, matchers: string): string =>
    `${reduction}(${window(selectorOf('', matchers), STEP_MS)})`;
  const byTopic = async (query: string): Promise<Amounts> =>
    labels.byTopic(
      amountsBy('topic', await prometheus.instant(`sum by (topic) (max by (topic, instance) (${query}))`, at)),
    );
  const { sent, fetches } = names;
  const isNew = `${over('count_over_time', sent.ofTopics)} < ignoring (topic) group_left ${over('count_over_time', sent.ofBrokers)}`;
  const [scrapes, fetched, moved, rates] = await Promise.all([
    prometheus.instant(
      `max(${over('count_over_time', sent.ofBrokers)} or ${over('count_over_time', sent.ofTopics)}) > 1`,
      at,
    ),
    // Kafka creates this counter at a client's first fetch, even an empty one, and never for a follower.
    byTopic(over('count_over_time', sent.ofTopics)),
    byTopic(`${over('changes', sent.ofTopics)} > 0 or (${over('max_over_time', sent.ofTopics)} > 0 and ${isNew})`),
    // A slope, unlike `rate`, is also right for a series that is younger than the window. A reset makes it infinite.
    fetches && byTopic(`${over('deriv', fetches.ofTopics)} / (${over('resets', fetches.ofTopics)} == bool 0)`),
  ]);
  if (scrapes.length === 0) return undefined;
  return new Map(
    [...fetched.keys(), ...(rates?.keys() ?? [])].map((topic) => {
      const perSecond = rates?.get(topic);
      const rate = { perSecond: Number.isFinite(perSecond) ? perSecond : undefined, hadClient: fetched.has(topic) };
      return [topic, { ...rate, sentBytes: moved.has(topic) }];
    }),
  );
}
