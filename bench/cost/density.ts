import assert from 'node:assert/strict';
import { oneCluster } from '../../src/collect/clusters.ts';
import { collectLoad } from '../../src/collect/migration/load.ts';
import { collectRecentUsage } from '../../src/collect/usage.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../src/model/time.ts';
import { freePort } from '../../test/rig/ports.ts';
import { type BackfilledSeries, type PrometheusServer, startPrometheus } from '../../test/rig/prometheus.ts';
import { inRun } from '../../test/support/run.ts';
import { median, report } from '../support.ts';
import { brokersDay, exportedDay, principalsDay } from './dense-series.ts';

const ROUNDS = 3;
const TARGET = { atMost: 3 };

export interface DenseStore {
  prometheus: PrometheusServer;
  /** Reports the CPU time that some work takes of Prometheus, as a multiple of adding up all of its samples. */
  reportShare(work: () => Promise<unknown>): Promise<void>;
}

/** A real Prometheus with a block for each of the days that end at `until`. */
export async function withDenseStore(
  until: number,
  days: number,
  seriesOf: (from: number) => Iterable<BackfilledSeries>,
  use: (store: DenseStore) => Promise<void>,
): Promise<void> {
  const starts = Array.from({ length: days }, (_, day) => until - (days - day) * DAY_MS);
  // The flag keeps it from merging the blocks while it is being timed.
  const prometheus = await startPrometheus({
    blocks: starts.map(seriesOf),
    flags: ['--storage.tsdb.max-block-duration=2h'],
  });
  const cpuOf = async (work: () => Promise<unknown>): Promise<number> => {
    const before = await prometheus.cpuSeconds();
    await work();
    return (await prometheus.cpuSeconds()) - before;
  };
  const plainSum = async (): Promise<void> => {
    for (const name of await prometheus.metricNames()) {
      for (const from of starts) await prometheus.query(`sum(sum_over_time(${name}[1d]))`, from + DAY_MS - 1);
    }
  };
  const reportShare = async (work: () => Promise<unknown>): Promise<void> => {
    const [plain, ours]: number[][] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      plain.push(await cpuOf(plainSum));
      ours.push(await cpuOf(work));
    }
    report("Prometheus's CPU time for the plain sum", median(plain), 's');
    report('and for our queries', median(ours) / median(plain), 'times that', TARGET);
  };
  await use({ prometheus, reportShare }).finally(() => prometheus.stop());
}

/** Two scrapers of Confluent's export, the JMX exporter, and the load that `migrate assess` reads. */
export async function otherPaths(until: number): Promise<void> {
  const now = () => until + 15 * MINUTE_MS;
  const exported = (url: string) => ({
    METRICS_BACKEND: 'prometheus',
    PROMETHEUS_URL: url,
    CONFLUENT_CLUSTER_ID: 'lkc-1',
    REQUEST_TIMEOUT_SECONDS: '600',
  });
  const readDays = async (env: Record<string, string>, days: number, topics: number): Promise<void> => {
    const usage = await inRun({ env, now }, async (run) => collectRecentUsage(run, await oneCluster(run)));
    const whole = usage.days.filter(({ complete, coverage, unverified }) => complete && coverage > 0.99 && !unverified);
    assert.deepEqual(
      whole.map(({ receivedBytes }) => receivedBytes.filter((bytes) => bytes > 0).length),
      Array(days).fill(topics),
    );
  };

  console.log('  2,000 topics x 1 day, from two scrapers that each miss minutes');
  await withDenseStore(
    until,
    1,
    (from) => exportedDay(from, 2000, 2),
    ({ prometheus, reportShare }) => reportShare(() => readDays(exported(prometheus.url), 1, 2000)),
  );

  console.log('  JMX: 200 topics on 3 brokers x 4 days, every 30 s, with one restart');
  const brokers = { KAFKA_BROKERS: `127.0.0.1:${await freePort()}`, RATE_LIMIT_MAX_RETRIES: '0' };
  await withDenseStore(
    until,
    4,
    (from) => brokersDay(from, 200, until - 30 * HOUR_MS),
    ({ prometheus, reportShare }) =>
      reportShare(() => readDays({ ...brokers, PROMETHEUS_URL: prometheus.url }, 4, 200)),
  );

  console.log('  migrate assess: 100 principals x 7 days, every 30 s');
  await withDenseStore(
    until,
    7,
    (from) => principalsDay(from, 100),
    ({ prometheus, reportShare }) =>
      reportShare(async () => {
        const load = await inRun({ env: exported(prometheus.url), now }, async (run) =>
          collectLoad(run, await oneCluster(run)),
        );
        assert.deepEqual([load.principals.size, load.hours.length], [100, 7 * 24]);
      }),
  );
}
