import { strictEqual } from 'node:assert';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from 'undici';
import { GiB, Organisation, startSandbox } from '../src/sandbox/index.ts';
import { scratchFolder } from '../test/support/cli.ts';
import { report, timeTopicwise } from './support.ts';

const TOPICS = 1000;
const LATENCY_MS = 50;

const org = new Organisation();
const cluster = org.addCluster();
const registry = org.addRegistry();
const names = Array.from({ length: TOPICS }, (_, index) => `old-${index}`);
cluster.addTopic('orders', { bytesIn: GiB, retainedBytes: GiB });
for (const name of names) {
  cluster.addTopic(name, { retainedBytes: GiB, configs: { 'retention.ms': '-1' } });
  cluster.acls.add({ resourceName: name, principal: 'User:sa-app' });
}

const sandbox = await startSandbox(org, { latencyMs: LATENCY_MS, quirks: { catalogNeedsSchema: false } });
const [env, cwd] = [sandbox.env(), scratchFolder()];
writeFileSync(join(cwd, 'topics.txt'), names.join('\n'));

async function measure(command: string, ...flags: string[]) {
  sandbox.requests.length = 0;
  const timing = await timeTopicwise(['topics', command, '--input-file', 'topics.txt', ...flags], { env, cwd });
  report(`topics ${command}`, timing.seconds, 's');
  report('  its CPU time', timing.cpuSeconds, 's');
  return timing;
}

/** The same calls one after another, with no recheck, no journal and no process to start. */
async function deleteOneAtATime() {
  for (const name of names) cluster.addTopic(name);
  const headers = { authorization: `Basic ${btoa(`${env.CONFLUENT_API_KEY}:${env.CONFLUENT_API_SECRET}`)}` };
  const startedAt = performance.now();
  for (const name of names) {
    const url = `${env.CONFLUENT_REST_ENDPOINT}/kafka/v3/clusters/${cluster.id}/topics/${name}`;
    strictEqual((await request(url, { method: 'DELETE', headers })).statusCode, 204);
  }
  return (performance.now() - startedAt) / 1000;
}

try {
  console.log(`${TOPICS} topics over REST, at ${LATENCY_MS} ms a request`);
  await measure('tag');
  strictEqual(registry.catalog.metadata.size, TOPICS);
  report('  its requests', sandbox.requests.length, 'in all', { atMost: TOPICS / 20 });

  await measure('deny', '--all-principals', '--yes');
  strictEqual(cluster.acls.list().length, 3 * TOPICS);
  report('  its writes', sandbox.writes().length, 'in all', { atMost: TOPICS / 20 });

  await measure('revoke', '--yes');
  strictEqual(cluster.acls.list().length, 2 * TOPICS);
  const listings = sandbox.requests.filter(({ method, path }) => method === 'GET' && path.endsWith('/acls'));
  // One each for topics, groups and the cluster, however many topics there are.
  report('  its ACL listings', listings.length, 'in all', { atMost: 3 });

  const { seconds } = await measure('delete', '--include-quiet', '--discard-data', '--yes');
  strictEqual(cluster.topics.size, 1);
  const serialSeconds = await deleteOneAtATime();
  report('One DELETE at a time', serialSeconds, 's');
  report('topics delete against that', serialSeconds / seconds, 'times as fast', { atLeast: 8 });
} finally {
  await sandbox.close();
}
