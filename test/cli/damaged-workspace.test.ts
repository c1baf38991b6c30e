import { existsSync, readdirSync, readFileSync, rmSync, statSync, truncateSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { GiB, Organisation } from '../../src/sandbox/index.ts';
import { storedFindings } from '../../src/store/findings.ts';
import { storedRetirements } from '../../src/store/retirements.ts';
import { Workspace } from '../../src/store/workspace.ts';
import { silentLog } from '../../src/text/log.ts';
import { readView } from '../../src/views/index.ts';
import { retirementStatus } from '../../src/workflows/changes/index.ts';
import { showCost } from '../../src/workflows/cost/index.ts';
import { scan } from '../../src/workflows/scan.ts';
import { scratchFolder } from '../support/cli.ts';
import { inRun } from '../support/run.ts';
import { sandboxFor } from '../support/sandbox-client.ts';

const truncate = (path) => truncateSync(path, Math.floor(statSync(path).size / 2));

async function scanned() {
  const org = new Organisation({ now: Date.parse('2026-12-20T10:00:00Z') });
  const cluster = org.addCluster();
  cluster.addTopic('orders', { bytesIn: GiB, bytesOut: GiB, retainedBytes: 3 * GiB });
  cluster.addTopic('old', { retainedBytes: GiB });
  org.bill.lines.push({ day: '2026-12-17', lineType: 'KAFKA_STORAGE', amount: 100, resourceId: cluster.id });
  const sandbox = await sandboxFor(org);
  const workspace = new Workspace(scratchFolder());
  const warnings = [];
  const run = (work) =>
    inRun(
      {
        env: { ...sandbox.env(), TOPICWISE_HOME: workspace.folder },
        flags: { '--out-dir': scratchFolder() },
        log: { ...silentLog, warn: (text) => warnings.push(text) },
        now: () => sandbox.clock.now(),
      },
      work,
    );
  await run(scan);
  const pathOf = async (prefix) => (await workspace.view()).files(prefix)[0].path;
  const verdicts = async () => {
    const { findings } = await storedFindings.read(workspace, `topic/${cluster.id}`);
    return Object.fromEntries(findings.map(({ name, verdict }) => [name, verdict]));
  };
  return { cluster, sandbox, workspace, warnings, run, pathOf, verdicts };
}

describe.each([
  ['truncated', truncate],
  ['missing', rmSync],
])('a %s file', (how, damage) => {
  it.each([
    'findings/topic/',
    'findings/connector/',
    'observations/',
    'scan/',
    'cost/index/',
    'cost/labels',
    'cost/split/lines/',
    'cost/split/topic-months/',
  ])('of %s is set aside and made again, with one warning', async (prefix) => {
    const { workspace, warnings, run, pathOf, verdicts } = await scanned();
    const state = async () => [await verdicts(), await run((one) => showCost(one, 'topic'))];
    const [before, path] = [await state(), await pathOf(prefix)];
    damage(path);
    await run(scan);
    expect(await state()).toEqual(before);
    await run(scan);
    expect(warnings.filter((text) => text.includes('set aside'))).toEqual([expect.stringContaining(prefix)]);
    expect(existsSync(join(workspace.folder, 'damaged', basename(path)))).toBe(how === 'truncated');
  });

  it.each(['findings/topic/', 'cost/split/topic-days/'])(
    'of %s leaves the dashboard open, and it writes nothing',
    async (prefix) => {
      const { workspace, warnings, run, pathOf } = await scanned();
      damage(await pathOf(prefix));
      const listing = () => readdirSync(workspace.folder, { recursive: true });
      const before = listing();
      await run((one) => readView(one, 'overview'));
      expect([warnings.at(-1), listing()]).toEqual([expect.stringContaining(prefix), before]);
    },
  );

  it.each([
    ['cost/bill/', scan],
    ['cost/ledger/', scan],
    ['usage/', scan],
    ['retirements/', retirementStatus],
  ])('of %s is an error that names it, and is never dropped', async (prefix, command) => {
    const { cluster, workspace, run, pathOf } = await scanned();
    await storedRetirements.write(workspace, [[cluster.id, []]]);
    const path = await pathOf(prefix);
    damage(path);
    const bytes = () => existsSync(path) && readFileSync(path);
    const before = bytes();
    const error = await run(command).catch((thrown) => thrown);
    expect(`${error.message} ${error.nextStep}`).toContain(path);
    expect(error.nextStep).toContain('from a backup');
    expect([await pathOf(prefix), bytes()]).toEqual([path, before]);
  });
});
