import PQueue from 'p-queue';
import { applicationOf } from '../../audit/dependencies/group-edges.ts';
import {
  type RunningServices,
  type StoreGuess,
  serviceEdges,
  storeRoleOf,
} from '../../audit/dependencies/service-edges.ts';
import { demand, gapsOf, valueIfMeasured } from '../../model/evidence.ts';
import { type Group, hasMembers } from '../../model/inventory.ts';
import type { Run } from '../../run/run.ts';
import { readRecords } from '../../sources/kafka/read-records.ts';
import type { Cluster } from '../cluster.ts';
import { connectApis } from '../connectors/connectors.ts';
import { overProtocol } from '../either-api.ts';
import { registryOf } from '../schemas/registries.ts';
import { collectOffsets, collectPolicies } from '../topics.ts';
import type { Ties } from './ties.ts';

const TOPICS_AT_ONCE = 8;
const FIRST_RECORD = { fetchBytes: 4096, byteBudget: 2 ** 20 };
const LONGEST_KEY_READ = 1024;
const STORE_LIKE_NAME = /config|offset|status|schema/i;

/** Connect's and the registry's own topics. Records are read only on a cluster where one of them is seen to run. */
export async function serviceTies(run: Run, cluster: Cluster, topics: string[], groups: Group[]): Promise<Ties> {
  const running = await runningServices(run, cluster, groups);
  const registry = cluster.platform === 'kafka' ? valueIfMeasured(await registryOf(run, cluster)) : undefined;
  if (running.connect.length + running.registry.length === 0 && !registry) return { edges: [], gaps: [] };

  const policies = await collectPolicies(run, cluster);
  const groupIds = new Set(groups.map(({ id }) => id));
  const candidates = topics.filter((topic) => {
    if (topic.startsWith('__') || applicationOf(topic, groupIds) !== undefined) return false;
    // Both services refuse a store that is anything but compacted.
    const policy = valueIfMeasured(policies)?.get(topic);
    return policy ? policy.cleanupPolicy === 'compact' : STORE_LIKE_NAME.test(topic);
  });
  const guesses = new Map(
    await new PQueue({ concurrency: TOPICS_AT_ONCE }).addAll(
      candidates.map(
        (topic) => async (): Promise<[string, StoreGuess]> => [topic, await guessStore(run, cluster, topic)],
      ),
    ),
  );
  // A registry with no group here, such as Redpanda's, runs here if its store is found.
  if (registry && running.registry.length === 0 && [...guesses.values()].includes('schemas'))
    running.registry.push(registry.id);
  return {
    edges: serviceEdges(running, guesses),
    gaps: gapsOf(policies, { subject: 'service topics', clusterId: cluster.id, required: false }),
  };
}

async function runningServices(run: Run, cluster: Cluster, groups: Group[]): Promise<RunningServices> {
  const liveGroups = (protocol: string): string[] =>
    groups.filter((group) => group.protocolType === protocol && hasMembers(group)).map(({ id }) => id);
  const workers = liveGroups('connect');
  const configured = (await connectApis(run, cluster))
    .filter(({ runtime }) => runtime === 'self-managed')
    .map(({ reader }) => new URL(reader.service.url).host);
  return { connect: workers.length > 0 ? workers : configured, registry: liveGroups('sr') };
}

async function guessStore(run: Run, cluster: Cluster, topic: string): Promise<StoreGuess> {
  let guess: StoreGuess = 'unknown';
  await overProtocol(run, cluster, async (kafka) =>
    readRecords(kafka, topic, {
      ...FIRST_RECORD,
      ranges: demand(await collectOffsets(run, cluster)).get(topic) ?? [],
      visit({ key }) {
        guess = storeRoleOf(key?.toString('utf8', 0, LONGEST_KEY_READ) ?? '');
        return 'stop';
      },
    }),
  );
  return guess;
}
