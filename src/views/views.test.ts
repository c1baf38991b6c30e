import { expect, it } from 'vitest';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { everyClusterEnv } from '../../test/support/simulated.ts';
import type { FindingKind, Verdict } from '../model/finding.ts';
import { DAY_MS } from '../model/time.ts';
import type { Run } from '../run/run.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { storedFindings } from '../store/findings.ts';
import { storedWavePlans } from '../store/migration.ts';
import { syncCost } from '../workflows/cost/index.ts';
import { storeObservedTransactions } from '../workflows/transactions/index.ts';
import { readView } from './catalog.ts';

function storeAudit(run: Run, kind: FindingKind, scannedAt: number, owners: Record<string, string | undefined> = {}) {
  const judged = { kind, clusterId: 'c', verdict: 'unused' as Verdict, reason: '', checks: [], unchecked: [] };
  const findings = Object.entries(owners).map(([name, owner]) => ({
    ...judged,
    name,
    owner,
    scannedAt,
    dependants: [],
  }));
  return storedFindings.write(run.workspace, [[`${kind}/c`, { kind, clusterId: 'c', scannedAt, findings }]]);
}

async function withBill<T>(read: (run: Run) => Promise<T>, { withMetrics = true } = {}): Promise<T> {
  const org = new Organisation({ now: Date.UTC(2026, 5, 4, 12) });
  org.addCluster().addTopic('busy', { bytesIn: GiB, retainedBytes: GiB });
  const sandbox = await sandboxFor(org);
  if (!withMetrics) sandbox.faults.add({ service: 'metrics', fault: 'forbidden', times: Infinity });
  return inRun({ env: everyClusterEnv(sandbox, {}), now: () => sandbox.clock.now() }, async (run) => {
    await syncCost(run);
    return read(run);
  });
}

it('one fresh audit does not make the findings of a month ago look fresh', async () => {
  await inRun({}, async (run) => {
    const since = run.now() - 30 * DAY_MS;
    await storeAudit(run, 'schema', since);
    await storeAudit(run, 'topic', run.now());
    expect((await readView(run, 'estate')).stale).toEqual({ clusterNames: ['c'], since });
  });
});

it('the waste of `unowned` is found under that name, as its statement links to it', async () => {
  await inRun({}, async (run) => {
    await storeAudit(run, 'topic', run.now(), { claimed: 'Shop', stray: undefined });
    expect((await readView(run, 'waste')).owners).toEqual(['Shop', 'unowned']);
    const { rows } = await readView(run, 'findings', { list: 'topic', owner: 'unowned' });
    expect(rows.map(({ name }) => name)).toEqual(['stray']);
  });
});

it('with a bill and no audit, teams have no count of unused items', async () => {
  const { teams } = await withBill((run) => readView(run, 'teams'));
  expect(new Set(teams.map(({ unusedCount }) => unusedCount))).toEqual(new Set([undefined]));
});

it('says so where only a part of the month before is billed', async () => {
  await withBill(async (run) => {
    const [may, june] = await Promise.all(['2026-05', '2026-06'].map((month) => readView(run, 'teams', { month })));
    expect(may.summary.billedDays).toBeGreaterThan(0);
    expect([may.previousBilledDays, june.previousBilledDays]).toEqual([undefined, may.summary.billedDays]);
  });
});

it('counts zombies only where traffic was measured', async () => {
  expect((await withBill((run) => readView(run, 'waste'))).zombies).toEqual({ count: 0, storageCost: 0 });
  expect((await withBill((run) => readView(run, 'waste'), { withMetrics: false })).zombies).toBeUndefined();
});

it.each(['migration', 'transaction-groups', 'waves'] as const)(
  '%s of a cluster with none is not an empty list',
  async (view) => {
    await expect(inRun({}, (run) => readView(run, view, { cluster: 'typo' }))).rejects.toMatchObject({
      message: expect.stringContaining('typo'),
      nextStep: expect.stringContaining('topicwise migrate'),
    });
  },
);

it('warns of unknown inputs, and of waves that split a group which was found since', async () => {
  await inRun({}, async (run) => {
    const waves = [['a'], ['b', 'c', 'd']].map((topics) => ({ topics }));
    const plan = { clusterId: 'c', plannedAt: 0, waves, leftBehind: [], unresolved: [] };
    await storedWavePlans.write(run.workspace, [['c', plan as never]]);
    await storeObservedTransactions(run, 'c', [
      { transactionalId: 'split', topics: ['a', 'b'] },
      { transactionalId: 'whole', topics: ['c', 'd'], consumed: { group: 'g', topics: [] } },
    ]);
    const view = await readView(run, 'migration');
    expect(view.waves.unresolved).toEqual([expect.stringMatching(/^These waves split group-1\. /)]);
    expect(view.transactions.doubts).toEqual([expect.stringContaining('The inputs of 1 application (whole)')]);
  });
});
