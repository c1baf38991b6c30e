import { expect, it } from 'vitest';
import { inRun } from '../../test/support/run.ts';
import { sandboxFor } from '../../test/support/sandbox-client.ts';
import { everyClusterEnv } from '../../test/support/simulated.ts';
import { sumOf } from '../model/collections.ts';
import { checkOf, judge } from '../model/finding.ts';
import { GiB, Organisation } from '../sandbox/index.ts';
import { storedFindings } from '../store/findings.ts';
import { syncCost } from '../workflows/cost/index.ts';
import { renderMetrics } from './metrics.ts';

it('adds teams past the fiftieth into one series, escapes their names, and gives no zero for what is unknown', async () => {
  const org = new Organisation();
  const cluster = org.addCluster();
  const teams = Array.from({ length: 60 }, (_, index) => ({ team: `"team" ${index}`, topics: [`topic-${index}`] }));
  for (const [index, { topics }] of teams.entries()) cluster.addTopic(topics[0], { bytesIn: (index + 1) * GiB });

  const text = await inRun({ env: everyClusterEnv(await sandboxFor(org), { teams }) }, async (run) => {
    await syncCost(run);
    return renderMetrics(run, { nextAt: undefined, running: false, failure: undefined });
  });
  const values = (name) =>
    [...text.matchAll(new RegExp(`^topicwise_${name}\\b.* (\\S+)$`, 'gm'))].map(([, value]) => Number(value));
  expect(values('team_cost_dollars')).toHaveLength(51);
  expect(sumOf(values('team_cost_dollars'), Number)).toBeCloseTo(values('billed_dollars')[0], 6);
  expect(text).toContain('{team="\\"team\\" 59"}');
  expect(['findings', 'monthly_saving_dollars', 'last_scan_timestamp_seconds'].flatMap(values)).toEqual([]);
});

it('gives the time of the oldest findings, and no saving of 0 where nothing could be judged', async () => {
  const unknown = {
    kind: 'topic',
    clusterId: 'c',
    name: 'a',
    ...judge([checkOf('traffic')('missing', 'Unseen.')]),
  } as const;
  const text = await inRun({}, async (run) => {
    await storedFindings.write(run.workspace, [
      ['topic/c', { kind: 'topic', clusterId: 'c', scannedAt: 9000, findings: [unknown] }],
      ['group/c', { kind: 'group', clusterId: 'c', scannedAt: 2000, findings: [] }],
    ]);
    return renderMetrics(run, { nextAt: undefined, running: false, failure: undefined });
  });
  expect(text.match(/^topicwise_(oldest|monthly).*/gm)).toEqual([
    'topicwise_monthly_saving_dollars{kind="group"} 0',
    'topicwise_oldest_findings_timestamp_seconds 2',
  ]);
});
