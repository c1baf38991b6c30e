import { join } from 'node:path';
import { DAY_MS } from '../../src/model/time.ts';
import { GiB, MiB, rhythm, type Sandbox, startSandbox } from '../../src/sandbox/index.ts';
import { storeObservedTransactions } from '../../src/workflows/transactions/index.ts';
import { scratchFolder } from './cli.ts';
import { runLine } from './in-process.ts';
import { inRun } from './run.ts';
import { everyClusterEnv } from './simulated.ts';
import { smallEstate } from './small-estate.ts';

/** Names that would do harm if anything took them for markup, SQL, a formula or a key of an object. */
export const AWKWARD = {
  group: '</script><img src=x onerror="document.title=1">`ticks`',
  connector: '=1+1,"quoted" & <b>bold</b>',
  team: "R&D '); -- <i>#?/%",
  topic: '__proto__',
  sql: "INSERT INTO a SELECT '<script>document.title=1</script>' FROM b;",
};

export const CONNECTOR_SECRET = 'connector-password-8841';
export const UNUSED_ON_EDGE = 55;

export interface ScannedEstate {
  sandbox: Sandbox;
  /** Holds the workspace too. */
  env: Record<string, string>;
  report: string;
  core: string;
  edge: string;
}

/** Two clusters with two months of bills, scanned, with a retirement under way and a migration planned. */
export async function scannedEstate(): Promise<ScannedEstate> {
  const org = smallEstate();
  const [core] = org.clusters;
  const edge = org.addCluster({ name: 'edge' });
  edge.addTopic('clicks', { bytesIn: rhythm(40 * GiB), bytesOut: 90 * GiB, retainedBytes: 300 * GiB });
  edge.addTopic('constructor', { bytesIn: GiB });
  edge.addTopic(AWKWARD.topic, { bytesIn: GiB });
  for (let index = 0; index < UNUSED_ON_EDGE; index++)
    edge.addTopic(`old-${index}`, { retainedBytes: (index + 1) * 500 * MiB });
  core.addGroup(AWKWARD.group, { reads: ['topic-b'] });
  core.addConnector(AWKWARD.connector, {
    type: 'source',
    config: { 'kafka.topic': 'gone', password: CONNECTOR_SECRET },
  });
  org.pools[0].addStatement('markup-job', { sql: AWKWARD.sql });

  const sandbox = await startSandbox(org, { metricsRetentionDays: 65 });
  const folder = scratchFolder();
  const teams = [
    { team: 'Shop', topics: ['orders', 'topic-*', 'customers'] },
    { team: AWKWARD.team, topics: ['clicks', 'old-*'] },
  ];
  const env = {
    ...everyClusterEnv(sandbox, { teams, metrics: { retention_days: 65 }, cost: { shared_cost: 'proportional' } }),
    TOPICWISE_HOME: join(folder, 'workspace'),
  };
  const options = { env, now: () => sandbox.clock.now() };

  sandbox.clock.advance(-8 * DAY_MS);
  await runLine(`groups health --out ${folder}`, options);
  sandbox.clock.advance(8 * DAY_MS);
  await runLine(`retire start --cluster ${edge.id} --topics old-0 --manual-notice --yes`, options);
  const ledger = {
    transactionalId: 'ledger',
    topics: ['only-written', 'customers'],
    consumed: { group: 'shop', topics: ['orders'] },
  };
  await inRun(options, (run) => storeObservedTransactions(run, core.id, [ledger]));
  await runLine(`migrate assess --cluster ${core.id} --out ${join(folder, 'workloads.csv')}`, options);
  await runLine(`migrate waves --cluster ${core.id} --out ${join(folder, 'waves')}`, options);
  await runLine(`scan --out ${folder}`, options);
  return { sandbox, env, report: join(folder, 'report.html'), core: core.id, edge: edge.id };
}
