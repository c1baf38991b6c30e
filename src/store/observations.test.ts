import { truncateSync } from 'node:fs';
import { afterEach, expect, it, vi } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { lostHistoryChecks } from '../model/lost-history.ts';
import { DAY_MS } from '../model/time.ts';
import { storedFindings } from './findings.ts';
import { storeSample } from './observations.ts';
import { Workspace } from './workspace.ts';

const CYCLE_MS = 45 * DAY_MS;
const findings = [
  { name: 'monthly', verdict: 'held' },
  { name: 'dead', verdict: 'quiet' },
];

afterEach(() => vi.useRealTimers());

it.each([
  { steps: ['sample', 'audit'], doubted: ['monthly', 'new'] },
  { steps: ['audit', 'sample'], doubted: ['monthly', 'dead', 'new'] },
  { steps: ['sample'], doubted: ['monthly', 'dead', 'new'] },
])('doubts $doubted for a cycle when observations are lost after $steps', async ({ steps, doubted }) => {
  const workspace = new Workspace(scratchFolder());
  vi.useFakeTimers({ toFake: ['Date'] });
  for (const step of steps) {
    vi.setSystemTime(Date.now() + 1000);
    if (step === 'sample') await storeSample(workspace, 'lkc-1', { at: 1 });
    else await storedFindings.write(workspace, [['topic/lkc-1', { findings }]]);
  }
  truncateSync((await workspace.view()).file('observations/lkc-1').path, 10);
  await storeSample(workspace, 'lkc-1', { at: DAY_MS });
  const { lost } = await storeSample(workspace, 'lkc-1', { at: 2 * DAY_MS });
  const doubtedAt = (now) =>
    ['monthly', 'dead', 'new'].filter((name) => lostHistoryChecks(lost, 'topic', now, CYCLE_MS)(name).length > 0);
  expect([doubtedAt(CYCLE_MS), doubtedAt(DAY_MS + CYCLE_MS)]).toEqual([doubted, []]);
});
