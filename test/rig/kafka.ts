import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { KafkaAccess } from '../../src/model/kafka-access.ts';
import {
  AUTHORIZER,
  type Listener,
  newClusterId,
  nodeProperties,
  type Properties,
  SECURE_LISTENERS,
  scramFlags,
  securityProperties,
  writeProperties,
} from './broker-config.ts';
import { ensureCertificates } from './certificates.ts';
import { type JavaClients, javaClients } from './clients.ts';
import { ensureKafka, startKafkaClass } from './java.ts';
import type { JavaProcess } from './jvm.ts';
import { freePort } from './ports.ts';

export interface KafkaOptions {
  /** 1 unless given. The first also runs the controller, so stop or kill another one to move leaders. */
  brokers?: number;
  /**
   * Passwords by user name, for PLAIN and both SCRAMs. This opens the secure listeners, which also take the unsigned
   * tokens of `unsignedToken`. `ensureCertificates` gives the files for TLS.
   */
  users?: Record<string, string>;
  authorizer?: boolean;
  properties?: Properties;
  /** Feature levels, such as `{ 'transaction.version': 0 }`. */
  features?: Record<string, number>;
  /** Runs the Prometheus JMX exporter in each broker: with its YAML configuration, or `true` for the usual rules. */
  jmxExporter?: boolean | string;
  /** A fixed plaintext port for the first broker. */
  port?: number;
  /** Benchmarks pass `-XX:TieredStopAtLevel=4` for the optimising compiler. */
  jvmFlags?: string[];
}

export interface Broker {
  nodeId: number;
  logDir: string;
  /** `host:port` of the JMX exporter, if it runs. */
  metricsAddress: string | undefined;
  address(listener?: Listener): string;
  output(): string;
  /** A clean shutdown. */
  stop(): Promise<void>;
  kill(): Promise<void>;
  /** Starts it again, on the same ports and data. */
  start(): Promise<void>;
}

export interface KafkaCluster {
  clusterId: string;
  /** The plaintext listeners, as a value for `--brokers`. */
  bootstrap: string;
  /** The same, for `connectKafka`. */
  access: KafkaAccess;
  /** The first broker's `host:port` for a listener. */
  address(listener: Listener): string;
  brokers: Broker[];
  clients: JavaClients;
  /** Ends every process and removes the data. */
  stop(): Promise<void>;
}

/** The rules for per-topic counters and log sizes that the exporter's example for Kafka gives. */
const USUAL_JMX_RULES = String.raw`
lowercaseOutputName: true
includeObjectNames: ['kafka.server:type=BrokerTopicMetrics,*', 'kafka.log:type=Log,*']
rules:
  - pattern: kafka.(\w+)<type=(.+), name=(.+)PerSec\w*, topic=(.+)><>Count
    name: kafka_$1_$2_$3_total
    type: COUNTER
    labels: { topic: $4 }
  - pattern: kafka.(\w+)<type=(.+), name=(.+)PerSec\w*><>Count
    name: kafka_$1_$2_$3_total
    type: COUNTER
  - pattern: kafka.(\w+)<type=(.+), name=(.+), topic=(.+), partition=(.+)><>Value
    name: kafka_$1_$2_$3
    type: GAUGE
    labels: { topic: $4, partition: $5 }
  - pattern: kafka.(\w+)<type=(.+), name=(.+), topic=(.+)><>Value
    name: kafka_$1_$2_$3
    type: GAUGE
    labels: { topic: $4 }
`;

interface ClusterLayout {
  folder: string;
  clusterId: string;
  controllerPort: number;
  brokerCount: number;
}

/** Starts real Apache Kafka in KRaft mode, on free loopback ports. */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  await ensureKafka();
  const layout: ClusterLayout = {
    folder: await mkdtemp(join(tmpdir(), 'topicwise-kafka-')),
    clusterId: newClusterId(),
    controllerPort: await freePort(),
    brokerCount: options.brokers ?? 1,
  };
  const brokers = await Promise.all(
    Array.from({ length: layout.brokerCount }, (_, index) => prepareBroker(index + 1, layout, options)),
  );
  const addresses = brokers.map((broker) => broker.address());
  const clients = javaClients(addresses.join(','));

  async function stop(): Promise<void> {
    await Promise.all([clients.close(), ...brokers.map((broker) => broker.kill())]);
    await rm(layout.folder, { recursive: true, force: true });
  }

  try {
    await Promise.all(brokers.map((broker) => broker.start()));
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    clusterId: layout.clusterId,
    bootstrap: addresses.join(','),
    access: { brokers: addresses, tls: undefined, sasl: undefined },
    address: (listener) => (brokers[0] as Broker).address(listener),
    brokers,
    clients,
    stop,
  };
}

async function prepareBroker(nodeId: number, cluster: ClusterLayout, options: KafkaOptions): Promise<Broker> {
  const ports = new Map<Listener, number>([['plaintext', (nodeId === 1 && options.port) || (await freePort())]]);
  for (const listener of options.users ? SECURE_LISTENERS : []) ports.set(listener, await freePort());
  const logDir = join(cluster.folder, `data-${nodeId}`);
  const file = join(cluster.folder, `server-${nodeId}.properties`);
  await writeProperties(file, {
    ...nodeProperties({ ...cluster, nodeId, ports, logDir }),
    ...(options.users && securityProperties(options.users, await ensureCertificates())),
    ...(options.authorizer && AUTHORIZER),
    ...options.properties,
  });
  const features = Object.entries(options.features ?? {}).map(([name, level]) => `--feature=${name}=${level}`);
  const args = [file, `--cluster-id=${cluster.clusterId}`, ...features, ...scramFlags(options.users ?? {})];
  const exporter = options.jmxExporter ? await prepareExporter(`${logDir}-jmx.yaml`, options.jmxExporter) : undefined;
  const flags = [...(exporter ? [exporter.flag] : []), ...(options.jvmFlags ?? [])];
  let java: JavaProcess | undefined;

  return {
    nodeId,
    logDir,
    metricsAddress: exporter?.address,
    address(listener = 'plaintext') {
      if (!ports.has(listener)) throw new Error(`The ${listener} listener needs the option "users".`);
      return `127.0.0.1:${ports.get(listener)}`;
    },
    output: () => java?.output() ?? '',
    stop: async () => java?.stop(),
    kill: async () => java?.kill(),
    async start() {
      java = await startKafkaClass('Broker', args, { flags });
      await java.waitForOutput(/Kafka Server started/);
    },
  };
}

async function prepareExporter(file: string, rules: true | string): Promise<{ address: string; flag: string }> {
  await writeFile(file, rules === true ? USUAL_JMX_RULES : rules);
  const address = `127.0.0.1:${await freePort()}`;
  return { address, flag: `-javaagent:${(await ensureKafka()).jmxAgent}=${address}:${file}` };
}

/** An OAUTHBEARER token for `User:<subject>`, in the unsigned form that Kafka's default validator takes. */
export function unsignedToken(subject: string, lifetimeSeconds = 3600): string {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: 'none' }, { sub: subject, iat: now - 1, exp: now + lifetimeSeconds }];
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}
