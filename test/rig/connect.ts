import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Properties, writeProperties } from './broker-config.ts';
import { startKafkaClass } from './java.ts';
import type { JavaProcess } from './jvm.ts';
import type { KafkaCluster } from './kafka.ts';
import { freePort } from './ports.ts';

export interface ConnectWorker {
  url: string;
  /** A scratch folder for the file connectors, removed on `stop`. */
  folder: string;
  /** Creates the connector, or replaces its config. */
  addConnector(name: string, config: Record<string, string>): Promise<void>;
  output(): string;
  stop(): Promise<void>;
}

/**
 * Starts a distributed Connect worker in group `connect-cluster`, with the topics `connect-offsets`, `connect-configs`
 * and `connect-status`. It has `org.apache.kafka.connect.file.FileStreamSourceConnector` and its sink.
 */
export async function startConnect(
  kafka: KafkaCluster,
  properties: Properties = {},
  startClass: (mainClass: string, args: string[]) => Promise<JavaProcess> = startKafkaClass,
): Promise<ConnectWorker> {
  const folder = await mkdtemp(join(tmpdir(), 'topicwise-connect-'));
  const url = `http://127.0.0.1:${await freePort()}`;
  const file = join(folder, 'worker.properties');
  await writeProperties(file, {
    'bootstrap.servers': kafka.bootstrap,
    'group.id': 'connect-cluster',
    listeners: url,
    'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
    'offset.storage.topic': 'connect-offsets',
    'offset.storage.partitions': 1,
    'offset.storage.replication.factor': 1,
    'config.storage.topic': 'connect-configs',
    'config.storage.replication.factor': 1,
    'status.storage.topic': 'connect-status',
    'status.storage.partitions': 1,
    'status.storage.replication.factor': 1,
    'offset.flush.interval.ms': 500,
    // The default scans every class in every jar.
    'plugin.discovery': 'service_load',
    ...properties,
  });
  const java = await startClass('org.apache.kafka.connect.cli.ConnectDistributed', [file]);

  async function stop(): Promise<void> {
    await java.kill();
    await rm(folder, { recursive: true, force: true });
  }

  async function addConnector(name: string, config: Record<string, string>): Promise<void> {
    const request = { method: 'PUT', headers: { 'content-type': 'application/json' }, body: JSON.stringify(config) };
    const reply = await fetch(`${url}/connectors/${encodeURIComponent(name)}/config`, request);
    if (!reply.ok) throw new Error(`${reply.status} ${await reply.text()}`);
  }

  while (!(await isHealthy(url))) {
    if (java.child.exitCode !== null) {
      await stop();
      throw new Error(`Connect ended while starting:\n${java.output()}`);
    }
    await sleep(250);
  }
  return { url, folder, addConnector, output: java.output, stop };
}

function isHealthy(url: string): Promise<boolean> {
  return fetch(`${url}/health`, { signal: AbortSignal.timeout(15_000) }).then(
    (response) => response.ok,
    () => false,
  );
}
