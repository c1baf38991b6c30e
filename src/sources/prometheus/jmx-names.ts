import type { MetricNameOverrides, SeriesName } from '../../settings/usage.ts';
import type { Prometheus } from './client.ts';
import { anyOfNames, selectorOf } from './spans.ts';

/** Controllers report the metadata log as if it were a topic. */
const REAL_TOPICS = 'topic!="",topic!="__cluster_metadata"';

type Measure = 'produced' | 'sent' | 'fetches' | 'retained' | 'remote';

interface Spelling extends SeriesName {
  /** Where the whole broker's counter has a name of its own. */
  brokerMetric?: string;
}

/** The label matchers of one measure's series. */
export interface BrokerSeries {
  ofTopics: string;
  ofBrokers: string;
}

/** A measure is absent where this Prometheus has it under no known name. */
export type JmxNames = Partial<Record<Measure, BrokerSeries>>;

const TOPIC_METRICS = 'kafka_server_brokertopicmetrics';

function counterSpellings(bean: string): Spelling[] {
  const name = bean.toLowerCase();
  return [
    // The exporter's example rules, and Strimzi's.
    { metric: `${TOPIC_METRICS}_${name}_total` },
    // Confluent's, without and with the suffix that the exporter gives a rule of type COUNTER.
    { metric: `${TOPIC_METRICS}_${name}persec` },
    { metric: `${TOPIC_METRICS}_${name}persec_total` },
    // Bitnami's.
    { metric: `${TOPIC_METRICS}_${name}persec_count`, brokerMetric: `${TOPIC_METRICS}_total_${name}persec_count` },
    // MSK's.
    { metric: 'kafka_server_BrokerTopicMetrics_Count', matchers: `name="${bean}PerSec"` },
  ];
}

const USUAL: Record<Measure, Spelling[]> = {
  produced: counterSpellings('BytesIn'),
  sent: counterSpellings('BytesOut'),
  fetches: counterSpellings('TotalFetchRequests'),
  retained: [{ metric: 'kafka_log_log_size' }, { metric: 'kafka_log_Log_Value', matchers: 'name="Size"' }],
  remote: [
    { metric: `${TOPIC_METRICS}_remotelogsizebytes` },
    { metric: 'kafka_server_BrokerTopicMetrics_Value', matchers: 'name="RemoteLogSizeBytes"' },
    { metric: 'kafka_server_BrokerTopicAggregatedMetrics_Value', matchers: 'name="RemoteLogSizeBytes"' },
  ],
};

function spellingsOf(overrides: MetricNameOverrides = {}): Record<Measure, Spelling[]> {
  const chosen = (measure: Measure, given: SeriesName | undefined): Spelling[] => {
    if (!given) return USUAL[measure];
    // A bare name that several measures share keeps the label that tells them apart.
    return [{ ...USUAL[measure].find(({ metric }) => metric === given.metric), ...given }];
  };
  return {
    ...USUAL,
    produced: chosen('produced', overrides.topic_bytes_in),
    sent: chosen('sent', overrides.topic_bytes_out),
    retained: chosen('retained', overrides.topic_retained_bytes),
  };
}

/** For a message. */
export function namesLookedFor(measure: Measure, overrides: MetricNameOverrides | undefined): string[] {
  return spellingsOf(overrides)[measure].map(({ metric, matchers }) =>
    matchers ? selectorOf(metric, matchers) : metric,
  );
}

/** Finds each measure's name. Where the rule file has changed, the name that is scraped now wins. */
export async function findJmxNames(
  prometheus: Prometheus,
  overrides: MetricNameOverrides | undefined,
  clusterMatchers: string | undefined,
  recent: { from: number; until: number },
): Promise<JmxNames> {
  const spellings = spellingsOf(overrides);
  const all = Object.values(spellings).flatMap((list) => list.map(({ metric }) => metric));
  const any = selectorOf('', anyOfNames(all), clusterMatchers);
  const [current, ever] = await Promise.all([prometheus.metricNames(any, recent), prometheus.metricNames(any)]);
  const names: JmxNames = {};
  for (const [measure, list] of Object.entries(spellings) as [Measure, Spelling[]][]) {
    const found =
      list.find(({ metric }) => current.includes(metric)) ?? list.find(({ metric }) => ever.includes(metric));
    if (!found) continue;
    const matchersOf = (metric: string, topics: string): string =>
      [`__name__="${metric}"`, found.matchers ?? [], clusterMatchers ?? [], topics].flat().join(',');
    names[measure] = {
      ofTopics: matchersOf(found.metric, REAL_TOPICS),
      ofBrokers: matchersOf(found.brokerMetric ?? found.metric, 'topic=""'),
    };
  }
  return names;
}
