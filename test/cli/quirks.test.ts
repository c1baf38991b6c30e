import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readCsv, scratchFolder } from '../support/cli.ts';
import { runLine } from '../support/in-process.ts';
import { sandboxFor } from '../support/sandbox-client.ts';
import { smallEstate } from '../support/small-estate.ts';

/** The opposite of the sandbox's usual guess, wherever Confluent Cloud's behaviour is unconfirmed. */
const quirks = {
  emptyListsAreNull: true,
  largestCloudPage: 1,
  expiredMetrics: 'refused',
  partialBuckets: 'whole',
  silentSeries: 'zero',
  billShape: 'legacy',
  stableBillIds: false,
  billedReplicas: 1,
  developerReadSeesConfigs: false,
  developerReadDescribesCluster: true,
  denyOverridesRoles: false,
  aclPrincipalPrefix: 'UserV2',
  roleBindingsMatchPartially: false,
  largestSchemaPage: 3,
  schemaTimestamps: 'nowhere',
  softDeletedSchemasCount: false,
  largestCatalogBatch: 1,
  catalogNeedsSchema: true,
  businessMetadataNeedsAdvanced: false,
  connectorTypeUnknown: true,
  pausedConnectorsAreBilled: false,
} as const;

test.each(['admin', 'minimum'] as const)(
  'with the guesses reversed, a scan as %s finds the same topics',
  async (roles) => {
    const sandbox = await sandboxFor(smallEstate(), { quirks });
    const folder = join(scratchFolder(), 'report');
    const { gaps } = await runLine(`scan --out "${folder}"`, { env: sandbox.env(undefined, roles) });

    expect(gaps.filter(({ required }) => required)).toEqual([]);
    const unused = readCsv(folder, 'orphaned_topics.csv').filter(({ verdict }) => verdict === 'unused');
    expect(unused.map((row) => row.topic_name).sort()).toEqual(['topic-a', 'topic-b', 'topic-c']);
  },
);

test('with the guesses reversed, a revoke takes only its own grants, and a tag skips what the catalog lacks', async () => {
  const sandbox = await sandboxFor(smallEstate(), { quirks });
  const { clusters, roleBindings, environment } = sandbox.org;
  await runLine('topics revoke --topics topic-a --yes', { env: sandbox.env() });
  expect(clusters[0].acls.list().map(({ resourceName }) => resourceName)).toEqual(['topic-b', 'topic-c']);
  expect(roleBindings.list().map(({ id }) => id)).toEqual(['rb-2', 'rb-3']);

  const { outcome } = await runLine('topics tag --topics topic-a,topic-b', { env: sandbox.env() });
  expect([outcome, ...environment.registry.catalog.tags.keys()]).toEqual([
    'partial',
    'kafka_topic lsrc-1:lkc-1:topic-a',
  ]);
});
