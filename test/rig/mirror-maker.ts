import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type Properties, writeProperties } from './broker-config.ts';
import { cachedFolder, runProgram } from './cache.ts';
import { type ConnectWorker, startConnect } from './connect.ts';
import { ensureKafka } from './java.ts';
import { type JavaProcess, spawnJvm } from './jvm.ts';
import type { KafkaCluster } from './kafka.ts';

export interface MirrorSpec {
  /** Its alias is `source`, so the copy of `orders` is `source.orders`. */
  source: KafkaCluster;
  target: KafkaCluster;
  /** MirrorMaker's own keys, such as `topics`. */
  config?: Record<string, string>;
}

const POM = fileURLToPath(new URL('mirror-pom.xml', import.meta.url));
const BYTES = 'org.apache.kafka.connect.converters.ByteArrayConverter';

const FOR_ONE_BROKER = {
  'replication.factor': '1',
  'offset-syncs.topic.replication.factor': '1',
  'checkpoints.topic.replication.factor': '1',
  'heartbeats.topic.replication.factor': '1',
  'refresh.topics.interval.seconds': '2',
  'sync.topic.acls.enabled': 'false',
};

async function startMirrorClass(mainClass: string, args: string[]): Promise<JavaProcess> {
  const copy = ['-q', '-B', '-f', POM, 'dependency:copy-dependencies', '-DincludeScope=runtime'];
  const jars = await cachedFolder('mirror-jars', [await readFile(POM)], (draft) =>
    runProgram('mvn', [...copy, `-DoutputDirectory=${draft}`]),
  );
  // The rig's own jar comes last on its class path, and has the launcher.
  const launcher = (await ensureKafka()).classPath.slice(-1);
  return spawnJvm({ classPath: [join(jars, '*'), ...launcher], mainClass, args, flags: [] });
}

/** As `startConnect`, and the worker has MirrorMaker's connectors too. */
export function startMirrorWorker(target: KafkaCluster, properties?: Properties): Promise<ConnectWorker> {
  return startConnect(target, properties, startMirrorClass);
}

/** Adds the connectors `mirror-source` and `mirror-checkpoint` to such a worker. */
export async function addMirrorConnectors(worker: ConnectWorker, { source, target, config }: MirrorSpec) {
  for (const role of ['Source', 'Checkpoint']) {
    await worker.addConnector(`mirror-${role.toLowerCase()}`, {
      'connector.class': `org.apache.kafka.connect.mirror.Mirror${role}Connector`,
      'source.cluster.alias': 'source',
      'source.cluster.bootstrap.servers': source.bootstrap,
      'target.cluster.alias': 'target',
      'target.cluster.bootstrap.servers': target.bootstrap,
      'key.converter': BYTES,
      'value.converter': BYTES,
      ...FOR_ONE_BROKER,
      ...config,
    });
  }
}

/** Starts MirrorMaker 2 as its own process, which has no REST API. Wait for the copies that you expect. */
export async function startMirrorMaker({ source, target, config }: MirrorSpec) {
  const folder = await mkdtemp(join(tmpdir(), 'topicwise-mirror-'));
  const file = join(folder, 'mm2.properties');
  await writeProperties(file, {
    clusters: 'source,target',
    'source.bootstrap.servers': source.bootstrap,
    'target.bootstrap.servers': target.bootstrap,
    'source->target.enabled': 'true',
    'config.storage.replication.factor': 1,
    'offset.storage.replication.factor': 1,
    'offset.storage.partitions': 1,
    'status.storage.replication.factor': 1,
    'status.storage.partitions': 1,
    'plugin.discovery': 'service_load',
    ...FOR_ONE_BROKER,
    ...config,
  });
  const java = await startMirrorClass('org.apache.kafka.connect.mirror.MirrorMaker', [file]);
  return {
    output: java.output,
    async stop(): Promise<void> {
      await java.kill();
      await rm(folder, { recursive: true, force: true });
    },
  };
}
