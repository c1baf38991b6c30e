import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCsv, scratchFolder } from '../support/cli.ts';
import { runLine } from '../support/in-process.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { smallEstate } from '../support/small-estate.ts';

/** The opposite of the sandbox's usual guess, wherever Confluent Cloud's behaviour is unconfirmed. */
const quirks = {
  emptyListsAreNull: false,
  largestCloudPage: 1,
  expiredMetrics: 'less-data',
  partialBuckets: 'whole',
  silentSeries: 'zero',
  emptyTopicsReportSize: true,
  billShape: 'legacy',
  stableBillIds: true,
  billedReplicas: 1,
  developerReadSeesConfigs: true,
  developerReadDescribesCluster: true,
  hiddenGroupStatus: 403,
  aclPrincipalPrefix: 'User',
  roleBindingsMatchPartially: false,
  largestSchemaPage: 3,
  schemaTimestamps: 'nowhere',
  unknownEntity: 'fails-item',
  largestCatalogBatch: 1,
  catalogNeedsSchema: false,
  connectorTypeUnknown: false,
  pausedConnectorsAreBilled: false,
} as const;

const readings = { usual: {}, reversed: quirks };

test.each([
  ['usual', 'admin'],
  ['usual', 'minimum'],
  ['reversed', 'admin'],
  ['reversed', 'minimum'],
] as const)('with the %s guesses, a first scan as %s finds the same topics', async (reading, roles) => {
  const sandbox = await sandboxFor(smallEstate(), { quirks: readings[reading] });
  const folder = join(scratchFolder(), 'report');
  const { gaps } = await runLine(`scan --out "${folder}"`, { env: sandbox.env(undefined, roles) });

  expect(gaps.filter(({ required }) => required)).toEqual([]);
  const quiet = readCsv(folder, 'orphaned_topics.csv').filter(({ verdict }) => verdict === 'quiet');
  // The least roles have no Tableflow key, so the topic that it holds is quiet with Tableflow unchecked.
  const unchecked = roles === 'minimum' ? ['materialised'] : [];
  expect(quiet.map((row) => row.topic_name).sort()).toEqual([...unchecked, 'topic-a', 'topic-b', 'topic-c']);
});

test.each([
  ['usual', 'partial', ['topic-a']],
  ['reversed', 'done', ['topic-a', 'topic-b']],
] as const)(
  'with the %s guesses, a revoke takes only its own grants, and a tag skips what the catalog lacks',
  async (reading, expected, tagged) => {
    const sandbox = await sandboxFor(smallEstate(), { quirks: readings[reading] });
    const { clusters, roleBindings, environment } = sandbox.org;
    await runLine('topics revoke --topics topic-a --yes', { env: sandbox.env() });
    expect(clusters[0].acls.list().map(({ resourceName }) => resourceName)).toEqual(['topic-b', 'topic-c']);
    expect(roleBindings.list().map(({ id }) => id)).toEqual(['rb-2', 'rb-3']);

    const { outcome } = await runLine('topics tag --topics topic-a,topic-b', { env: sandbox.env() });
    expect(outcome).toBe(expected);
    expect([...environment.registry.catalog.tags.keys()]).toEqual(
      tagged.map((name) => `kafka_topic lsrc-1:lkc-1:${name}`),
    );
  },
);
