import { z } from 'zod';
import { SettingGroup } from './setting.ts';
import { choice, integer, scalar, structure, text, url } from './types.ts';

const MATCHER = String.raw`\s*[a-zA-Z_]\w*\s*(?:=~|!~|!=|=)\s*"(?:[^"\\\n]|\\.)*"\s*`;
const MATCHERS = new RegExp(`^${MATCHER}(?:,${MATCHER})*$`);

const labelMatchers = scalar('matchers', 'label matchers such as cluster="prod",env=~"eu-.*"', (value) => {
  const bare = value.trim().replace(/^\{(.*)\}$/s, '$1');
  return MATCHERS.test(bare) ? bare.trim() : undefined;
});

/** A metric, and the labels that pick one measure from it. */
export interface SeriesName {
  metric: string;
  matchers?: string;
}

const SELECTOR = new RegExp(String.raw`^\s*([a-zA-Z_:][\w:]*)\s*(?:\{(${MATCHER}(?:,${MATCHER})*)\})?\s*$`);

const metricName = z
  .string()
  .regex(SELECTOR, 'expected a Prometheus metric name, or a selector such as bytes{name="BytesInPerSec"}')
  .transform((given): SeriesName => {
    const [, metric = '', matchers] = SELECTOR.exec(given) ?? [];
    return matchers === undefined ? { metric } : { metric, matchers: matchers.trim() };
  })
  .optional();

const metricNames = z.strictObject({
  topic_bytes_in: metricName,
  topic_bytes_out: metricName,
  topic_retained_bytes: metricName,
  principal_bytes_in: metricName,
  principal_bytes_out: metricName,
});

export type MetricNameOverrides = z.infer<typeof metricNames>;

export const usageSettings = new SettingGroup('Metrics', {
  observationDays: {
    env: 'OBSERVATION_DAYS',
    yaml: 'metrics.observation_days',
    type: integer({ min: 1, max: 366 }),
    default: 7,
    help: 'Days of metrics to judge by.',
  },
  cycleDays: {
    env: 'CYCLE_DAYS',
    yaml: 'cycle_days',
    type: integer({ min: 1, max: 400 }),
    default: 45,
    help: 'How many days of silence prove that something is unused. Make it longer than the gap between two runs of your rarest job.',
  },
  backend: {
    env: 'METRICS_BACKEND',
    yaml: 'metrics.backend',
    type: choice('api', 'prometheus'),
    default: 'api',
    help: "Where a Confluent Cloud cluster's traffic comes from: the Metrics API, or a Prometheus that scrapes it.",
  },
  retentionDays: {
    env: 'METRICS_RETENTION_DAYS',
    yaml: 'metrics.retention_days',
    type: integer({ min: 2, max: 366 }),
    default: 7,
    help: 'How many days the Metrics API keeps for your account.',
  },
  prometheusUrl: {
    env: 'PROMETHEUS_URL',
    yaml: 'metrics.prometheus.url',
    type: url,
    default: 'http://localhost:9090',
    help: "The base URL of Prometheus. Setting it gives a self-managed cluster the JMX exporter's counters.",
  },
  prometheusUsername: {
    env: 'PROMETHEUS_USERNAME',
    yaml: 'metrics.prometheus.username',
    type: text(),
    help: 'The user for basic authentication.',
  },
  prometheusPassword: {
    env: 'PROMETHEUS_PASSWORD',
    yaml: 'metrics.prometheus.password',
    type: text(),
    secret: true,
    help: 'Its password.',
  },
  prometheusToken: {
    env: 'PROMETHEUS_BEARER_TOKEN',
    yaml: 'metrics.prometheus.bearer_token',
    type: text(),
    secret: true,
    help: 'A bearer token, in place of a user and password.',
  },
  prometheusTenant: {
    env: 'PROMETHEUS_TENANT',
    yaml: 'metrics.prometheus.tenant',
    type: scalar('id', 'a tenant id', (value) => (/^[\w!.*'()|-]+$/.test(value) ? value : undefined)),
    help: 'The tenant of Mimir or Cortex, sent as X-Scope-OrgID.',
  },
  prometheusSelector: {
    env: 'PROMETHEUS_SELECTOR',
    yaml: 'metrics.prometheus.selector',
    type: labelMatchers,
    ofOneCluster: true,
    help: 'The labels that pick out the series of this cluster, such as cluster="prod".',
  },
  metricNames: {
    yaml: 'cost.metric_name_overrides',
    type: structure('names', metricNames),
    help: 'Other Prometheus names or selectors for topic_bytes_in, topic_bytes_out, topic_retained_bytes, principal_bytes_in and principal_bytes_out.',
  },
});
