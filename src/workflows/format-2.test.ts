import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { wastefulOrganisation } from '../../test/support/estate.ts';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { readView } from '../views/index.ts';
import { changeHistory, retirementStatus, undoRun } from './changes/index.ts';
import { closingHistory } from './cost/close.ts';
import { showCost } from './cost/index.ts';

// test/fixtures/workspace-2 is what users of format 2 have on disk. Never regenerate it: migrate instead.
// Its bill has $100 in November, which was closed and then credited $25, and $60 in December.
const WRITTEN_AT = Date.parse('2026-12-20T12:00:00Z');

function inCopy(work, { env = {}, flags = {} } = {}) {
  const folder = scratchFolder();
  cpSync('test/fixtures/workspace-2', join(folder, 'workspace'), { recursive: true });
  writeFileSync(join(folder, 'topicwise.yaml'), 'teams:\n  - { team: Renamed, topics: "orders*" }\n');
  const places = { TOPICWISE_HOME: join(folder, 'workspace'), CONFIG_FILE: join(folder, 'topicwise.yaml') };
  return inRun({ env: { ...env, ...places }, flags, now: () => WRITTEN_AT + 60_000 }, work);
}

it('keeps its closed month, and splits the open one and its adjustment again', async () => {
  await inCopy(async (run) => {
    const dollars = async (from, to) =>
      Object.fromEntries(
        (await showCost(run, 'team', { from, to })).totals.map(({ key, amount }) => [key, amount / 10_000]),
      );
    expect(await dollars('2026-11-01', '2026-11-30')).toEqual({ Checkout: 100, unowned: 0 });
    expect(await dollars('2026-12-01', '2026-12-31')).toEqual({ Renamed: 35, unowned: 0 });
    expect(await closingHistory(run)).toMatchObject([{ action: 'close', month: '2026-11', actor: 'user@host' }]);
  });
});

it('opens its findings and savings', async () => {
  await inCopy(async (run) => {
    const shown = async (view, parameters) => JSON.stringify(await readView(run, view, parameters));
    expect(await shown('topic', { cluster: 'lkc-1', topic: 'orders-v1' })).toContain('"verdict":"quiet"');
    expect(await shown('findings', { list: 'statement' })).toContain('idle-insert');
    expect(await shown('realised-savings')).toContain('idle-source');
  });
});

it('opens its journal and retirements, and can still undo', async () => {
  expect((await inCopy(changeHistory)).map(({ command }) => command).sort()).toEqual([
    'connectors delete',
    'retire start',
  ]);
  expect(JSON.stringify(await inCopy(retirementStatus))).toMatch(/orders-v1.*notice/);

  const { org, cluster } = wastefulOrganisation(WRITTEN_AT);
  cluster.connectors.delete('idle-source');
  const secrets = join(scratchFolder(), 'secrets.json');
  writeFileSync(secrets, JSON.stringify({ 'idle-source': { 'kafka.api.key': 'key', 'kafka.api.secret': 'secret' } }));
  const flags = { '--yes': true, '--secrets-file': secrets };
  await inCopy((run) => undoRun(run, undefined), { env: (await sandboxFor(org)).env(), flags });
  expect([...cluster.connectors.keys()]).toContain('idle-source');
});
