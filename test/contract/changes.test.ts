import { expect, test } from 'vitest';
import * as changes from '../../src/workflows/changes/index.ts';
import { openEstate } from '../support/estate.ts';
import { AS_SPECIFIED, unexplained } from './exceptions.ts';
import { departuresIn } from './specs.ts';

test('every change, and its undo, is sent as the specs say', async () => {
  const { apply, cluster, pool, sandbox } = await openEstate({ logBodies: true, quirks: AS_SPECIFIED });
  pool.addStatement('paused');
  cluster.addConnector('forgotten', { config: { topics: 'orders', 'kafka.auth.mode': 'SERVICE_ACCOUNT' } });
  const topics = { '--topics': 'orders-v1,legacy' };
  const reports = [
    await apply(changes.tagTopics, topics),
    await apply(changes.tagTopics, { ...topics, '--owner': 'platform' }),
    await apply(changes.tagSchemas, { '--schemas': 'orders-value:1' }),
    await apply(changes.denyTopics, { ...topics, '--all-principals': 'true' }),
    await apply(changes.revokeTopics, topics),
    await apply(changes.deleteTopics, { ...topics, '--include-quiet': 'true', '--discard-data': 'true' }),
    await apply(changes.deleteSchemas, {
      '--schemas': 'address-value:1,gone-value:1',
      '--permanent': 'true',
      '--include-quiet': 'true',
    }),
    await apply(changes.pauseConnectors, { '--connectors': 'idle-source' }),
    await apply(changes.deleteConnectors, { '--connectors': 'forgotten', '--include-quiet': 'true' }),
    await apply(changes.deleteStatements, { '--statements': 'paused', '--stop-only': 'true' }),
    await apply(changes.deleteStatements, {
      '--statements': 'idle-insert',
      '--include-quiet': 'true',
      '--discard-data': 'true',
    }),
  ];
  for (const { runId } of reports.toReversed()) reports.push(await apply((run) => changes.undoRun(run, String(runId))));

  expect(reports.flatMap(({ items }) => items).filter(({ status }) => status !== 'done')).toEqual([]);
  const ofTheAudits = /^\/v2\/metrics|consumer-groups/;
  const requests = sandbox.requests.filter(({ path }) => !ofTheAudits.test(path));
  expect(unexplained(departuresIn(requests))).toEqual([]);
});
