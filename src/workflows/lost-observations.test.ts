import { truncateSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratchFolder } from '../../test/support/cli.ts';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { Workspace } from '../store/workspace.ts';
import { findOrphanedTopics } from './topics/orphaned.ts';

it('offers no new candidate after observations are lost, and keeps those that it had', async () => {
  const org = new Organisation({ now: Date.parse('2026-12-20T10:00:00Z') });
  const cluster = org.addCluster();
  for (const name of ['dead', 'read']) cluster.addTopic(name, { retainedBytes: GiB, ageDays: 100 });
  cluster.addGroup('reader', { members: 1, reads: ['read'] });
  const sandbox = await sandboxFor(org);
  const workspace = new Workspace(scratchFolder());
  const verdicts = async () => {
    const env = { ...sandbox.env(), TOPICWISE_HOME: workspace.folder };
    const flags = { '--out': `${scratchFolder()}/out.csv` };
    const { findings } = await inRun({ env, flags, now: () => sandbox.clock.now() }, findOrphanedTopics);
    return Object.fromEntries(findings.map(({ name, verdict }) => [name, verdict]));
  };
  expect(await verdicts()).toEqual({ dead: 'quiet', read: 'held' });
  cluster.groups.delete('reader');
  truncateSync((await workspace.view()).file(`observations/${cluster.id}`).path, 10);
  expect(await verdicts()).toEqual({ dead: 'quiet', read: 'unknown' });
});
