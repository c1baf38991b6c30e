import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { oneCluster } from '../../src/collect/clusters.ts';
import { demand } from '../../src/model/evidence.ts';
import { judgeClusterTopics } from '../../src/workflows/topics/audit.ts';
import { jarOf, startJava } from '../rig/java.ts';
import { type KafkaCluster, startKafka } from '../rig/kafka.ts';
import { type PrometheusServer, startPrometheus } from '../rig/prometheus.ts';
import { inRun } from '../support/run.ts';
import { settingsFile } from './prometheus/support.ts';

const PATIENTLY = { timeout: 120_000, interval: 2000 };
const workload = (name: string) => new URL(`workloads/${name}.java`, import.meta.url);

const scraping = (kafka: KafkaCluster) =>
  startPrometheus({
    scrape: { kafka: kafka.brokers.map(({ metricsAddress }) => metricsAddress as string) },
    intervalSeconds: 3,
  });

async function findingsOf(kafka: KafkaCluster, prometheus?: PrometheusServer) {
  const env = {
    CONFIG_FILE: settingsFile({ kafka: { brokers: kafka.bootstrap, tls: false } }),
    ...(prometheus && { PROMETHEUS_URL: prometheus.url }),
  };
  const { findings } = demand(await inRun({ env }, async (run) => judgeClusterTopics(run, await oneCluster(run))));
  return Object.fromEntries(findings.map((finding) => [finding.name, finding]));
}

describe('readers with no group that wait on topics without writes', () => {
  const AWAITED = ['alone-awaited', 'copied-awaited', 'wide-awaited'];
  const OTHERS = ['alone-idle', 'alone-left', 'copied-idle', 'copied-left', 'wide-idle'];
  let kafka: KafkaCluster;
  let prometheus: PrometheusServer;
  let reader: Awaited<ReturnType<typeof startJava>>;

  beforeAll(async () => {
    kafka = await startKafka({ brokers: 2, jmxExporter: true });
    await kafka.clients.createTopics(
      [...AWAITED, ...OTHERS].map((name) => ({
        name,
        partitions: name.startsWith('wide') ? 6 : 2,
        replicationFactor: name.startsWith('alone') ? 1 : 2,
      })),
    );
    const left = await startJava(workload('WaitingReader'), [kafka.bootstrap, 'alone-left', 'copied-left']);
    reader = await startJava(workload('WaitingReader'), [kafka.bootstrap, ...AWAITED]);
    await Promise.all([left, reader].map((one) => one.waitForOutput(/waiting/)));
    await left.kill();
    prometheus = await scraping(kafka);
  });
  afterAll(() => Promise.all([reader?.kill(), prometheus?.stop(), kafka?.stop()]));

  it('hold them, and neither followers nor a reader that has left do', async () => {
    await vi.waitFor(async () => {
      const findings = await findingsOf(kafka, prometheus);
      const outcomeOf = (name: string) => findings[name].checks.find((check) => check.name === 'fetches')?.outcome;
      expect([...AWAITED, ...OTHERS].map(outcomeOf)).toEqual([
        ...AWAITED.map(() => 'hold'),
        ...OTHERS.map(() => undefined),
      ]);
      expect(findings['copied-awaited']).toMatchObject({
        verdict: 'held',
        reason: expect.stringContaining('A reader is waiting'),
      });
    }, PATIENTLY);
    expect(await prometheus.query('sum(kafka_server_brokertopicmetrics_bytesout_total{topic="copied-left"})')).toEqual([
      0,
    ]);
  });
});

describe('a topic in tiered storage', () => {
  let kafka: KafkaCluster;
  let prometheus: PrometheusServer;

  beforeAll(async () => {
    const properties = {
      'remote.log.storage.system.enable': true,
      'remote.log.storage.manager.class.name': 'DiscardingTier',
      'remote.log.storage.manager.class.path': await jarOf(workload('DiscardingTier')),
      'remote.log.metadata.manager.listener.name': 'PLAINTEXT',
      'rlmm.config.remote.log.metadata.topic.replication.factor': 1,
      'rlmm.config.remote.log.metadata.topic.num.partitions': 1,
      'remote.log.manager.task.interval.ms': 500,
      'log.retention.check.interval.ms': 500,
      'log.initial.task.delay.ms': 0,
    };
    kafka = await startKafka({ jmxExporter: true, properties });
    prometheus = await scraping(kafka);
  });
  afterAll(() => Promise.all([prometheus?.stop(), kafka?.stop()]));

  it('has the size of both tiers, or none where the remote one is not known', async () => {
    const configs = { 'remote.storage.enable': 'true', 'local.retention.ms': 1, 'retention.ms': -1 };
    await kafka.clients.createTopics([{ name: 'archive', configs }]);
    await kafka.clients.produce([{ topic: 'archive', value: 'x'.repeat(50_000) }]);
    await vi.waitFor(async () => {
      const [written] = await prometheus.query('kafka_server_brokertopicmetrics_bytesin_total{topic="archive"}');
      expect([written > 50_000, await prometheus.query('kafka_log_log_size{topic="archive"}')]).toEqual([true, [0]]);
      expect((await findingsOf(kafka, prometheus)).archive.retainedBytes).toBe(written);
    }, PATIENTLY);
    expect((await findingsOf(kafka)).archive.retainedBytes).toBeUndefined();
  });
});
