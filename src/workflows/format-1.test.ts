import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { storeSample } from '../store/observations.ts';
import { storedOwnReads } from '../store/own-reads.ts';
import { storedTransactionGroups, storedTransactionWatches } from '../store/transaction-groups.ts';
import { readUsage } from '../store/usage.ts';
import { readView } from '../views/index.ts';
import { changeHistory, retirementStatus, undoRun } from './changes/index.ts';
import { showCost } from './cost/index.ts';

// test/fixtures/workspace-1 is what users of format 1 have on disk. Never regenerate it: migrate instead.
const WRITTEN_AT = Date.parse('2026-12-20T12:00:00Z');

function inCopy(work, { env = {}, flags = {} } = {}) {
  const folder = scratchFolder();
  cpSync('test/fixtures/workspace-1', join(folder, 'workspace'), { recursive: true });
  writeFileSync(join(folder, 'topicwise.yaml'), 'teams:\n  - { team: Checkout, topics: "orders*" }\n');
  const places = { TOPICWISE_HOME: join(folder, 'workspace'), CONFIG_FILE: join(folder, 'topicwise.yaml') };
  return inRun({ env: { ...env, ...places }, flags, now: () => WRITTEN_AT + 60_000 }, work);
}

it('opens its cost, and splits it again from its bill and usage', async () => {
  const amounts = async (run) =>
    Object.fromEntries((await showCost(run, 'topic')).items.map(({ name, amount }) => [name, amount]));
  expect(await inCopy(amounts)).toMatchObject({ orders: 600_000, 'orders-v1': 200_000, __UNATTRIBUTED__: 24_690 });
  expect(await inCopy(amounts, { env: { COST_EXCLUDE_TOPIC_PATTERNS: 'orders-v1' } })).not.toHaveProperty('orders-v1');
});

it('opens its usage, observations and own reads', async () => {
  await inCopy(async ({ workspace }) => {
    const days = [];
    for await (const day of readUsage(workspace, 'lkc-1', '2026-12-14', '2026-12-19')) days.push(day);
    expect(days.map(({ topics, receivedBytes }) => receivedBytes[topics.indexOf('orders')])).toEqual(
      Array(6).fill(3 * GiB),
    );
    const { commits } = await storeSample(workspace, 'lkc-1', { at: WRITTEN_AT + 1 });
    expect(commits.get('shipping').get('orders').stillSince).toBe(WRITTEN_AT);
    expect(await storedOwnReads.read(workspace, 'lkc-1')).toMatchObject([{ topic: 'orders-v1', bytes: 100 }]);
  });
});

it('opens its findings, plans and transactions', async () => {
  await inCopy(async (run) => {
    const shown = async (view, parameters) => JSON.stringify(await readView(run, view, parameters));
    expect(await shown('topic', { cluster: 'lkc-1', topic: 'orders-v1' })).toMatch(/"verdict":"quiet".*Checkout/);
    expect(await shown('findings', { list: 'group' })).toContain('shipping');
    expect(await shown('findings', { list: 'schema' })).toContain('orders-value');
    expect(await shown('migration', { cluster: 'lkc-1' })).toContain('sa-1');
    expect(await shown('waves', { cluster: 'lkc-1' })).toContain('"orders"');
    expect(await storedTransactionGroups.readAll(run.workspace)).toMatchObject([
      { groups: [{ topics: ['credits', 'debits'] }] },
    ]);
    expect(JSON.stringify(await storedTransactionWatches.readAll(run.workspace))).toContain('ledger');
  });
});

it('opens its journal and retirements, and can still undo', async () => {
  expect((await inCopy(changeHistory)).map(({ command }) => command).sort()).toEqual(['retire start', 'topics delete']);
  expect(JSON.stringify(await inCopy(retirementStatus))).toMatch(/orders-v1.*notice/);

  const org = new Organisation({ now: WRITTEN_AT });
  const cluster = org.addCluster();
  await inCopy((run) => undoRun(run, undefined), { env: (await sandboxFor(org)).env(), flags: { '--yes': true } });
  expect(cluster.topic('scratch').configs.get('retention.ms')).toBe('1000');
});
