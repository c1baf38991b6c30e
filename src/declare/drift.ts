import { compareText } from '../model/collections.ts';
import type { Declaration, Declarations, Drift } from '../model/declaration.ts';
import { isInternalTopic, type Topic, type TopicPolicy } from '../model/inventory.ts';
import { declarationsByTopic, doubtsAbout } from './proposals.ts';

export interface LiveSide {
  clusterId: string;
  topics: Topic[];
  /** The key is shown to see every topic. */
  isWhole: boolean;
  /** What is set on each topic itself. A topic whose configs could not be read is absent. */
  overrides: ReadonlyMap<string, ReadonlyMap<string, string>>;
  policies: ReadonlyMap<string, TopicPolicy>;
}

/** The configs whose value in force is known. Providers set others by themselves, which is no drift. */
const POLICY_KEYS = {
  'cleanup.policy': 'cleanupPolicy',
  'retention.ms': 'retentionMs',
  'retention.bytes': 'retentionBytes',
} as const;

type Difference = Pick<Drift, 'setting' | 'declared' | 'live'>;

/** What one side lacks counts only where that side is shown to be whole. Files keep their absolute paths. */
export function findDrift(declared: Declarations, live: LiveSide): Drift[] {
  const { clusterId } = live;
  const byTopic = declarationsByTopic(declared);
  const topics = new Map(live.topics.map((topic) => [topic.name, topic]));
  const drift: Drift[] = [];
  for (const [topic, all] of byTopic) {
    const certain = all.filter(({ assumed }) => !assumed);
    const [declaration] = certain;
    if (topic === undefined || !declaration) continue;
    const { file, line, controller } = declaration;
    const [about, found] = [{ clusterId, topic, declaredIn: { file, line, controller } }, topics.get(topic)];
    if (!found && live.isWhole) drift.push({ kind: 'absent', ...about });
    // Of two declarations, nothing says which one is applied.
    for (const difference of found && all.length === 1 ? differences(declaration, found, live) : [])
      drift.push({ kind: 'differs', ...about, ...difference });
  }
  if (doubtsAbout(declared).length === 0) {
    for (const { name, internal } of live.topics)
      if (!internal && !isInternalTopic(name) && !byTopic.has(name))
        drift.push({ kind: 'undeclared', clusterId, topic: name });
  }
  return drift.sort((a, b) => compareText(a.kind, b.kind) || compareText(a.topic, b.topic));
}

function differences({ partitions, configs, configsAreAll }: Declaration, topic: Topic, live: LiveSide): Difference[] {
  const [overrides, policy] = [live.overrides.get(topic.name), live.policies.get(topic.name)];
  const inForce = new Map([
    ...(policy ? Object.entries(POLICY_KEYS).map(([key, field]) => [key, String(policy[field])] as const) : []),
    ...(overrides ?? []),
  ]);
  const changed = Object.entries(configs).flatMap(([setting, declared]): Difference[] => {
    const value = inForce.get(setting);
    return declared === null || value === undefined || isSame(declared, value)
      ? []
      : [{ setting, declared, live: value }];
  });
  const added = Object.keys(configsAreAll ? POLICY_KEYS : {})
    .filter((setting) => !(setting in configs) && overrides?.has(setting))
    .map((setting) => ({ setting, live: overrides?.get(setting) }));
  const resized = partitions !== undefined && partitions !== topic.partitionCount;
  return [
    ...(resized ? [{ setting: 'partitions', declared: String(partitions), live: String(topic.partitionCount) }] : []),
    ...changed,
    ...added,
  ];
}

/** Kafka rewrites `1.0` and `True`, and a list has no order. */
function isSame(a: string, b: string): boolean {
  const plain = (value: string): string =>
    value
      .toLowerCase()
      .split(',')
      .map((part) => part.trim())
      .map((part) => (part !== '' && Number.isFinite(Number(part)) ? String(Number(part)) : part))
      .sort()
      .join();
  return plain(a) === plain(b);
}
