import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ChangeReport } from '../../src/model/plan.ts';
import type { Run } from '../../src/run/run.ts';
import { GiB, Organisation, type SandboxOptions, startSandbox } from '../../src/sandbox/index.ts';
import type { Flags } from '../../src/settings/settings.ts';
import { scratchFolder } from './cli.ts';
import { inRun } from './run.ts';

/** A small organisation with some waste of every kind. */
export function wastefulOrganisation(now?: number) {
  const org = new Organisation({ now });
  const cluster = org.addCluster();
  const registry = org.addRegistry();
  const pool = org.addPool();

  cluster.addTopic('orders', { bytesIn: GiB, bytesOut: GiB, retainedBytes: 7 * GiB });
  cluster.addTopic('orders-v1', { partitions: 3, configs: { 'retention.ms': '-1' }, retainedBytes: 100 * GiB });
  cluster.addTopic('legacy', { retainedBytes: GiB });
  cluster.addGroup('shop', { members: 1, reads: ['orders'] });

  cluster.acls.add({ resourceName: 'orders-v1', principal: 'User:sa-app', operation: 'READ' });
  cluster.acls.add({ resourceName: 'orders-v1', principal: 'User:*', operation: 'DESCRIBE' });
  cluster.acls.add({ resourceName: 'orders-v1', principal: 'User:sa-banned', operation: 'READ', permission: 'DENY' });
  cluster.acls.add({ resourceName: 'orders-', patternType: 'PREFIXED', principal: 'User:sa-team', operation: 'READ' });
  cluster.acls.add({ resourceName: '*', principal: 'User:sa-audit', operation: 'READ' });
  cluster.acls.add({ resourceName: 'legacy', principal: 'User:sa-app', operation: 'WRITE' });
  for (const name of ['orders-v1', 'orders-v1-copy', 'orders-*']) {
    org.roleBindings.add({ principal: 'User:sa-app', role: 'DeveloperRead', crn: cluster.crnOf('topic', name) });
  }

  registry.addSubject('orders-value', [400, 300, 200]);
  registry.addSubject('legacy-value', [400]);
  const [address] = registry.addSubject('address-value', [400]);
  registry.addSchema('gone-value', { references: [{ name: 'Address', subject: address.subject, version: 1 }] });
  registry.configs.set('gone-value', { compatibilityLevel: 'FULL' });

  cluster.addConnector('idle-source', { type: 'source', config: { 'kafka.topic': 'orders' } });
  cluster.addConnector('busy-sink', { records: 1e6, config: { topics: 'orders' } });
  pool.addStatement('idle-insert');
  pool.addStatement('busy-insert', { recordsIn: 1e6, recordsOut: 1e6 });
  return { org, cluster, registry, pool };
}

/** That organisation in a sandbox, with a workspace, for the length of one test. */
export async function openEstate(options: SandboxOptions & { now?: number } = {}) {
  const parts = wastefulOrganisation(options.now);
  // Tests tag `orders-v1`, which has no schema.
  const sandbox = await startSandbox(parts.org, {
    ...options,
    quirks: { catalogNeedsSchema: false, ...options.quirks },
  });
  onTestFinished(() => sandbox.close());
  const folder = scratchFolder();
  const env: Record<string, string | undefined> = { ...sandbox.env(), TOPICWISE_HOME: join(folder, '.topicwise') };
  const ask = <T>(work: (run: Run) => Promise<T>, flags: Flags = {}, signal?: AbortSignal): Promise<T> =>
    inRun({ env, flags, signal, now: () => sandbox.clock.now() }, work);
  return {
    ...parts,
    sandbox,
    folder,
    env,
    /** Runs a workflow with exactly these flags. */
    ask,
    /** Runs a workflow with `--yes`. */
    apply: <T>(work: (run: Run) => Promise<T>, flags: Flags = {}, signal?: AbortSignal): Promise<T> =>
      ask(work, { '--yes': 'true', ...flags }, signal),
    file(name: string, content: string | Buffer): string {
      writeFileSync(join(folder, name), content);
      return join(folder, name);
    },
    state: () => stateOf(parts),
  };
}

export type Estate = Awaited<ReturnType<typeof openEstate>>;

/** All that a change can touch, without what an undo cannot keep: binding ids, statement uids and phases. */
export function stateOf({ org, cluster, registry, pool }: ReturnType<typeof wastefulOrganisation>) {
  const sorted = (rows: unknown[]): string[] => rows.map((row) => JSON.stringify(row)).sort();
  return {
    topics: sorted(
      [...cluster.topics.values()].map(({ name, partitions, configs }) => [name, partitions, [...configs]]),
    ),
    acls: sorted(cluster.acls.list().map((acl) => Object.entries(acl).sort())),
    bindings: sorted(org.roleBindings.list().map(({ principal, role, crn }) => [principal, role, crn])),
    tags: sorted([...registry.catalog.tags].map(([key, tags]) => [key, [...tags]])),
    metadata: sorted([...registry.catalog.metadata].map(([key, types]) => [key, [...types]])),
    schemas: sorted(
      registry
        .versions()
        .map((one) => [one.subject, one.version, one.id, one.schema, one.references ?? [], one.deleted]),
    ),
    subjectSettings: sorted([...registry.configs, ...registry.modes]),
    connectors: sorted([...cluster.connectors.values()].map(({ name, state }) => [name, state])),
    statements: sorted([...pool.statements.values()].map(({ name, sql, principal }) => [name, sql, principal])),
  };
}

/** Each item's status, by name. */
export function statuses({ items }: Pick<ChangeReport, 'items'>): Record<string, string> {
  return Object.fromEntries(items.map(({ name, status }) => [name, status]));
}

/** Everything that a report says about one item, or about all. */
export function said({ items, notes }: ChangeReport, name?: string): string {
  const about = items.filter((item) => item.name === (name ?? item.name));
  const lines = about.flatMap((item) => [
    item.reason,
    item.forced,
    ...item.steps.map((step) => step.description),
    ...item.notes,
  ]);
  return [...lines, ...(name === undefined ? notes : [])].filter(Boolean).join('\n');
}
