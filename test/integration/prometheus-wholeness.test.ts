import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { oneCluster } from '../../src/collect/clusters.ts';
import { collectRecentUsage } from '../../src/collect/usage.ts';
import { addDays, DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/model/time.ts';
import { type UsageDay, usageDayOf } from '../../src/model/usage.ts';
import { storeUsage } from '../../src/store/usage.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { freePort } from '../rig/ports.ts';
import { type BackfilledSeries, everyStep, type PrometheusServer, startPrometheus } from '../rig/prometheus.ts';
import { scratchFolder } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import {
  always,
  byTopic,
  counting,
  DAY,
  hour,
  minutes,
  NOW,
  received,
  type Samples,
  START,
  settingsFile,
} from './prometheus/support.ts';

const IN = 'kafka_server_brokertopicmetrics_bytesin_total';
const OUT = 'kafka_server_brokertopicmetrics_bytesout_total';

/** A broker whose totals are what its topics' counters gained, as Kafka's are. `hidden` topics count, and are not scraped. */
function broker(
  cluster: string,
  written: Record<string, Samples>,
  {
    instance = 'b1',
    scrapes = always(0),
    hidden = [] as string[],
    restartAt = 0,
    sizes = {} as Record<string, Samples>,
  } = {},
): BackfilledSeries[] {
  const series = (name: string, samples: Samples, labels = {}) => ({
    name,
    labels: { cluster, instance, ...labels },
    samples,
  });
  const counters = Object.values(written).map((samples) => new Map(samples));
  let [total, previous] = [0, 0];
  const totals = scrapes.map(([at]): [number, number] => {
    const restarted = at >= restartAt && previous < restartAt;
    if (restarted) total = 0;
    for (const counter of counters)
      total += counter.has(at) ? (counter.get(at) ?? 0) - (restarted ? 0 : (counter.get(previous) ?? 0)) : 0;
    previous = at;
    return [at, total];
  });
  return [
    series(IN, totals),
    series(OUT, scrapes),
    ...Object.entries(written).flatMap(([topic, samples]) =>
      hidden.includes(topic) ? [] : series(IN, samples, { topic }),
    ),
    ...Object.entries(sizes).map(([topic, samples]) =>
      series('kafka_log_log_size', samples, { topic, partition: '0' }),
    ),
  ];
}

const steady = always(counting(10, START));
const except = (from: number, until: number, value: (at: number) => number) =>
  always((at) => (at >= from && at < until ? undefined : value(at)));
const RESTART = hour(12) + 2 * MINUTE_MS;
const afterRestart = (at: number) => (at < hour(12) ? counting(10, START)(at) : 10 + (at - RESTART) / 6000);
const history = (value: Parameters<typeof everyStep>[3]) => everyStep(START - 60 * DAY_MS, NOW, 5 * MINUTE_MS, value);
const MANY = Array.from({ length: 40 }, (_, index) => `many.${index}`);

const SERIES = [
  ...broker('totals-only', { orders: steady }, { hidden: ['orders'], sizes: { orders: always(1) } }),
  ...broker('allow-list', { orders: steady, clicks: steady }, { hidden: ['clicks'] }),
  ...broker(
    'same-again',
    { steady: except(hour(12), RESTART, afterRestart), beat: except(hour(12), hour(15), () => 70) },
    { scrapes: except(hour(12), RESTART, () => 0), restartAt: RESTART },
  ),
  ...broker('leader-moved', {
    steady,
    beat: except(hour(3), hour(4), () => 70),
    blip: minutes(hour(5), hour(5) + MINUTE_MS, 9),
  }),
  ...broker(
    'new-pod',
    { steady: minutes(hour(-1), hour(12), counting(10, START)) },
    { scrapes: minutes(hour(-1), hour(12), 0) },
  ),
  ...broker('new-pod', { beat: minutes(RESTART, NOW, 70) }, { instance: 'b2', scrapes: minutes(RESTART, NOW, 0) }),
  ...broker(
    'lost-write',
    { steady },
    { sizes: { beat: always((at) => (at < hour(7) ? 500 : 570)), still: always(500) } },
  ),
  ...broker(
    'outage',
    { beat: except(hour(-0.5), hour(1), (at) => (at < START ? 70 : 140)) },
    { scrapes: except(hour(-0.5), hour(1), () => 0) },
  ).map((one) =>
    one.name === IN && !one.labels.topic
      ? { ...one, samples: except(hour(-0.5), hour(1), (at) => (at < START ? 70 : 140)) }
      : one,
  ),
  ...broker('many', Object.fromEntries(MANY.map((topic) => [topic, except(hour(12), RESTART, afterRestart)])), {
    scrapes: except(hour(12), RESTART, () => 0),
    restartAt: RESTART,
  }),
  ...broker('rates', { orders: always((at) => 10.25 + (at % 7) / 3) }),
  ...broker('tiered', { steady }, { sizes: { archive: always(100) } }),
  {
    name: 'kafka_server_brokertopicmetrics_remotelogsizebytes',
    labels: { cluster: 'tiered', instance: 'b1', topic: 'archive' },
    samples: always(29_000),
  },
  ...broker('long', { monthly: history((at) => (at < START - 40 * DAY_MS ? 5 : 12)) }, { scrapes: history(0) }),
  ...broker(
    'renamed',
    { pay_ments_v1: steady, plain: steady },
    { sizes: { pay_ments_v1: always(8), plain: always(1) } },
  ),
  ...broker('no-totals', { steady }).filter(({ name, labels }) => name === OUT || labels.topic),
  {
    name: 'broker_bytes',
    labels: { cluster: 'own-names', instance: 'b1', topic: 'orders', way: 'in' },
    samples: steady,
  },
  {
    name: 'broker_bytes',
    labels: { cluster: 'own-names', instance: 'b1', topic: 'orders', way: 'out' },
    samples: always(counting(1, START)),
  },
];

let prometheus: PrometheusServer;
let closedPort: string;

beforeAll(async () => {
  closedPort = `127.0.0.1:${await freePort()}`;
  prometheus = await startPrometheus({ series: SERIES });
});
afterAll(() => prometheus.stop());

function envOf(cluster: string, settings = {}) {
  return {
    PROMETHEUS_URL: prometheus.url,
    PROMETHEUS_SELECTOR: `cluster="${cluster}"`,
    RATE_LIMIT_MAX_RETRIES: '0',
    TOPICWISE_HOME: scratchFolder(),
    CONFIG_FILE: settingsFile({ kafka: { brokers: closedPort }, ...settings }),
  };
}

async function usageWith(env: Record<string, string>, now = () => NOW) {
  const usage = await inRun({ env, now }, async (run) => collectRecentUsage(run, await oneCluster(run)));
  return { ...usage, day: usage.days.find(({ day }) => day === DAY) as UsageDay };
}

/** Stands before the real Prometheus, notes each query, and may change the replies. */
async function relay(change: (reply: object, form: URLSearchParams) => object = (reply) => reply) {
  const forms: URLSearchParams[] = [];
  const server = createServer(async (request, response) => {
    const form = new URLSearchParams(await text(request));
    const reply = await fetch(
      prometheus.url + request.url,
      request.method === 'POST' ? { method: 'POST', body: form } : {},
    );
    if (form.has('query')) forms.push(form);
    response.end(JSON.stringify(change((await reply.json()) as object, form)));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, forms };
}

describe("series that do not explain the brokers' totals", () => {
  it.each([
    ['totals-only', '0 B'],
    ['allow-list', '1.2 KiB'],
  ])('leave the traffic unknown: %s', async (cluster, explained) => {
    const { source, day } = await usageWith(envOf(cluster));
    expect(source).toMatchObject({ cause: 'cut_off', detail: expect.stringContaining(`explain ${explained} of it`) });
    expect(day).toMatchObject({ complete: false, coverage: 0 });
  });

  it('prove nothing where there are no totals', async () => {
    const { source, day } = await usageWith(envOf('no-totals'));
    expect([source.measured, day.unverified, received(day)]).toEqual([true, true, { steady: 14_400 }]);
  });

  it("are refused where they are a meter's rates", async () => {
    expect((await usageWith(envOf('rates'))).source).toMatchObject({ detail: expect.stringContaining('are rates') });
  });
});

describe('a trickle', () => {
  it.each([
    ['a counter that is as high after a restart as before', 'same-again', { beat: 70, steady: 14_380 }],
    ['counters that go and come back with the leadership', 'leader-moved', { beat: 70, blip: 9, steady: 14_400 }],
    ['a write before the first scrape of a pod with a new address', 'new-pod', { beat: 70, steady: 7200 }],
    ['a write that only the size of the log shows', 'lost-write', { beat: 70, steady: 14_400, still: 0 }],
    ['a write while nothing was scraped', 'outage', { beat: 70 }],
    ['a restart under many topics', 'many', Object.fromEntries(MANY.map((topic) => [topic, 14_380]))],
  ])('is counted: %s', async (_, cluster, bytes) => {
    const { day, source } = await usageWith(envOf(cluster));
    expect(received(day)).toEqual(bytes);
    expect([source.measured, day.complete, day.unverified]).toEqual([true, true, undefined]);
  });
});

describe('a partial answer', () => {
  it.each([
    ['Thanos', { warnings: ['receive series from store-1: rpc error: code = Unavailable'] }],
    ['Cortex', { warnings: ['query result may contain partial data'] }],
    ['VictoriaMetrics', { isPartial: true }],
  ])('of %s is not stored, and the day is read again later', async (_, marks) => {
    const env = envOf('leader-moved');
    const { url, forms } = await relay((reply, form) =>
      form.get('query')?.includes('topic!=""') ? { ...reply, data: { result: [] }, ...marks } : reply,
    );
    expect(await usageWith({ ...env, PROMETHEUS_URL: url })).toMatchObject({ days: [], source: { cause: 'cut_off' } });
    expect(Object.fromEntries(forms[0])).toMatchObject({ partial_response: 'false', deny_partial_response: '1' });
    expect(received((await usageWith(env)).day).steady).toBe(14_400);
  });

  it('that carries no mark is caught by the totals', async () => {
    const env = envOf('leader-moved');
    const { url } = await relay((reply, form) =>
      form.get('query')?.includes('topic!=""') ? { ...reply, data: { result: [] } } : reply,
    );
    expect((await usageWith({ ...env, PROMETHEUS_URL: url })).source).toMatchObject({ cause: 'cut_off' });
    expect(received((await usageWith(env)).day).steady).toBe(14_400);
  });
});

describe('history', () => {
  it('is fetched back beyond the cycle by the first run, and by no later one', async () => {
    const env = envOf('long');
    const { days } = await usageWith(env);
    const whole = days.filter(({ complete, coverage, unverified }) => complete && coverage === 1 && !unverified);
    expect(whole).toHaveLength(47);
    expect(whole.flatMap((day) => (received(day).monthly ? [[day.day, received(day).monthly]] : []))).toEqual([
      [addDays(DAY, -40), 7],
    ]);
    const { url, forms } = await relay();
    await usageWith({ ...env, PROMETHEUS_URL: url });
    const times = forms.map((form) => Date.parse(form.get('time') ?? form.get('end') ?? ''));
    expect(Math.min(...times)).toBeGreaterThan(NOW - 3 * HOUR_MS);
  });

  it('that was stored unchecked is read again, and proves nothing where it has expired', async () => {
    const env = envOf('leader-moved');
    const expired = addDays(DAY, -20);
    await inRun({ env }, async (run) => {
      const { id: clusterId } = await oneCluster(run);
      const zeros = { produced: new Map([['steady', 0]]), sent: new Map(), retained: new Map() };
      await storeUsage(
        run.workspace,
        [expired, DAY].map((day) => usageDayOf({ clusterId, day, source: 'jmx', complete: true, coverage: 1 }, zeros)),
      );
    });
    const manifest = join(env.TOPICWISE_HOME, 'manifest.json');
    writeFileSync(
      manifest,
      JSON.stringify(
        JSON.parse(readFileSync(manifest, 'utf8'), (key, value) => (key === 'checked' ? undefined : value)),
      ),
    );
    const { days, day } = await usageWith(env);
    expect(days[0]).toMatchObject({ day: expired, unverified: true });
    expect([received(day).steady, day.unverified]).toEqual([14_400, undefined]);
  });
});

describe('names', () => {
  it('that are not known leave the traffic unknown, with those that were looked for', async () => {
    const { source } = await usageWith(envOf('own-names'));
    expect(source).toMatchObject({
      cause: 'failed',
      detail: expect.stringMatching(/bytesin_total.*name="BytesInPerSec"/),
    });
  });

  it('can be given as selectors', async () => {
    const overrides = { topic_bytes_in: 'broker_bytes{way="in"}', topic_bytes_out: 'broker_bytes{way="out"}' };
    const { day } = await usageWith(envOf('own-names', { cost: { metric_name_overrides: overrides } }));
    expect([received(day), byTopic(day, day.sentBytes)]).toEqual([{ orders: 14_400 }, { orders: 1440 }]);
  });
});

it('counts tiered bytes as stored, and not as on disk', async () => {
  const { day } = await usageWith(envOf('tiered'));
  expect([byTopic(day, day.retainedBytes).archive, byTopic(day, day.diskBytes).archive]).toEqual([29_100, 100]);
});

const METER = 'kafka.server<type=(BrokerTopicMetrics), name=(\\w+)';
const LOG = 'kafka.log<type=(Log), name=(\\w+), topic=(.+), partition=(.+)><>Value';
const LOG_SIZES = { pattern: LOG, name: 'kafka_log_$1_$2', labels: { topic: '$3', partition: '$4' } };

/** Rules that give the names which each of these rule files gives. */
const RULE_FILES = {
  Confluent: {
    lowercaseOutputName: true,
    rules: [
      { pattern: `${METER}, topic=(.+)><>Count`, name: 'kafka_server_$1_$2', labels: { topic: '$3' } },
      { pattern: `${METER}><>Count`, name: 'kafka_server_$1_$2' },
      LOG_SIZES,
    ],
  },
  Bitnami: {
    lowercaseOutputName: true,
    rules: [
      {
        pattern: `${METER}, topic=(.+)><>(Count|OneMinuteRate)`,
        name: 'kafka_server_$1_$2_$4',
        labels: { topic: '$3' },
      },
      { pattern: `${METER}><>(Count|OneMinuteRate)`, name: 'kafka_server_$1_total_$2_$3' },
      LOG_SIZES,
    ],
  },
  // The exporter's format where no rule is given.
  MSK: {},
};

describe.each(Object.entries(RULE_FILES))("a real broker under %s's names", (name, rules) => {
  let kafka: KafkaCluster;
  let live: PrometheusServer;

  beforeAll(async () => {
    const includeObjectNames = ['kafka.server:type=BrokerTopicMetrics,*', 'kafka.log:type=Log,*'];
    kafka = await startKafka({ jmxExporter: JSON.stringify({ includeObjectNames, ...rules }) });
    live = await startPrometheus({ scrape: { kafka: [kafka.brokers[0].metricsAddress as string] } });
    await kafka.clients.createTopics(['Pay-ments.v1', 'plain']);
  });
  afterAll(() => Promise.all([live?.stop(), kafka?.stop()]));

  const reaching = () => ({ kafka: { brokers: kafka.bootstrap, tls: false } });

  it('is measured with no setting, and reads are not taken for writes', async () => {
    const patiently = { timeout: 120_000, interval: 500 };
    await vi.waitUntil(async () => (await live.query('count({topic="plain"})')).length > 0, patiently);
    await kafka.clients.produce([{ topic: 'plain', value: 'x'.repeat(5000) }]);
    await kafka.clients.readTopic('plain');
    await kafka.clients.readTopic('plain');
    const bare = { cost: { metric_name_overrides: { topic_bytes_in: 'kafka_server_BrokerTopicMetrics_Count' } } };
    for (const settings of name === 'MSK' ? [{}, bare] : [{}]) {
      await vi.waitFor(async () => {
        const env = { PROMETHEUS_URL: live.url, CONFIG_FILE: settingsFile({ ...reaching(), ...settings }) };
        const { days, source } = await usageWith(env, Date.now);
        const today = days.at(-1) as UsageDay;
        const stored = (
          await live.query('{__name__=~"(?i)kafka_log_log_(size|value)",name=~"Size|",topic="plain"}')
        )[0];
        expect([source.measured, today.unverified, stored > 5000]).toEqual([true, undefined, true]);
        expect([received(today), byTopic(today, today.sentBytes).plain]).toEqual([
          { 'Pay-ments.v1': 0, plain: stored },
          2 * stored,
        ]);
      }, patiently);
    }
  });

  if (name === 'Confluent') {
    it('gives a rewritten label to its topic, or says that it cannot tell', async () => {
      const { day } = await usageWith(envOf('renamed', reaching()));
      expect(received(day)).toEqual({ 'Pay-ments.v1': 14_400, plain: 14_400 });
      await kafka.clients.createTopics(['pay.ments-v1']);
      expect((await usageWith(envOf('renamed', reaching()))).source).toMatchObject({
        detail: expect.stringContaining('may belong to any of Pay-ments.v1, pay.ments-v1'),
      });
    });
  }
});
