import { judgeStatements } from '../../audit/flink/judge-statement.ts';
import { everyCluster } from '../../collect/clusters.ts';
import { statementSnapshot } from '../../collect/flink/snapshot.ts';
import {
  collectComputePools,
  collectStatements,
  flinkScopes,
  NO_FLINK,
  type StatementListing,
} from '../../collect/flink/statements.ts';
import { sourceGaps } from '../../collect/side-sources.ts';
import { unique } from '../../model/collections.ts';
import { UsageError } from '../../model/errors.ts';
import { type Gap, gapsOf, notMeasured, valueIfMeasured } from '../../model/evidence.ts';
import type { StatementFinding } from '../../model/statement.ts';
import { checkWritable, writeOutput } from '../../report/output-file.ts';
import { statementsCsv } from '../../report/workloads-csv.ts';
import type { Run } from '../../run/run.ts';
import { statementListSettings, statementOutputSettings } from '../../settings/flink.ts';
import { generalSettings } from '../../settings/general.ts';
import { storeWatches } from '../../store/watches.ts';
import { type Audit, finishAudit } from '../audit.ts';
import { emptyAudit, failWith, requiring, stampedName } from './support.ts';

export interface StatementReport {
  file: string;
  findings: StatementFinding[];
  gaps: Gap[];
}

/** As `scan` runs it: every configured environment and region, or those of the clusters that `--cluster` names. */
export async function auditFlink(run: Run): Promise<Audit<StatementFinding>> {
  const listings = await chosenListings(run);
  if (listings.length === 0) return emptyAudit('statement', sourceGaps(NO_FLINK, 'Flink'));
  const { poolId, includeStopped } = run.settings.read(statementListSettings);
  const environmentIds = unique(listings.flatMap(({ scope }) => scope.environmentId ?? []));
  const [snapshot, unlisted] = await Promise.all([
    statementSnapshot(run, listings, poolId),
    Promise.all((poolId === undefined ? environmentIds : []).map((id) => unlistedRegionGaps(run, id, listings))),
  ]);
  const isWhole = (id: string): boolean =>
    listings.every(({ scope, statements }) => scope.environmentId !== id || statements.measured);
  const anyAnswered = listings.some(({ statements }) => statements.measured);
  const covered = poolId === undefined ? environmentIds.filter(isWhole) : [];
  const { findings, watches } = judgeStatements(snapshot);
  for (const [id, seen] of watches) {
    const regions = listings.filter(({ scope }) => scope.environmentId === id).map(({ scope }) => `${scope.region}/`);
    const wasListed = (key: string): boolean => covered.includes(id) && regions.some((one) => key.startsWith(one));
    await storeWatches(run.workspace, `statement/${id}`, seen, (key) => !wasListed(key));
  }
  return {
    kind: 'statement',
    findings: findings.filter(({ classification }) => includeStopped || classification !== 'STOPPED'),
    gaps: [...snapshot.gaps, ...unlisted.flat()],
    covered,
    files: (priced) => (anyAnswered ? [{ name: 'idle_flink_statements.csv', content: statementsCsv(priced) }] : []),
  };
}

/** `flink idle`. */
export async function findIdleStatements(run: Run): Promise<StatementReport> {
  const environmentIds = unique((await flinkScopes(run)).flatMap(({ environmentId }) => environmentId ?? []));
  const { file = `${stampedName(run, 'idle_flink_statements', environmentIds)}.csv` } =
    run.settings.read(statementOutputSettings);
  await checkWritable(file);
  const [audit, listings] = await Promise.all([auditFlink(run), chosenListings(run)]);
  if (!listings.some(({ statements }) => statements.measured)) {
    const [unplaced] = listings.flatMap(({ scope }) => (scope.api.measured ? [] : [scope.api]));
    if (unplaced) throw new UsageError(unplaced.detail, unplaced.nextStep);
    failWith(audit.gaps);
  }
  await checkPoolExists(run, listings);
  const { findings, gaps } = await finishAudit(run, { ...audit, files: () => [] });
  await writeOutput(file, statementsCsv(findings));
  return { file, findings, gaps: requiring('Flink', gaps) };
}

async function chosenListings(run: Run): Promise<StatementListing[]> {
  const listings = await collectStatements(run);
  if (!run.settings.read(generalSettings).clusters) return listings;
  const environmentIds = (await everyCluster(run)).map(({ environmentId }) => environmentId);
  return listings.filter(({ scope }) => environmentIds.includes(scope.environmentId));
}

/** A key is for one region, so a pool in another is easily forgotten. */
async function unlistedRegionGaps(run: Run, environmentId: string, listings: StatementListing[]): Promise<Gap[]> {
  const pools = valueIfMeasured(await collectComputePools(run, environmentId)) ?? [];
  const listed = listings.filter(({ scope }) => scope.environmentId === environmentId).map(({ scope }) => scope.region);
  const regions = unique(pools.map(({ region }) => region)).filter((region) => !listed.includes(region));
  if (regions.length === 0 || listed.includes(undefined)) return [];
  const missing = notMeasured(
    'denied',
    `There are compute pools in ${regions.join(', ')}, for which no Flink key is set.`,
    'Give a cluster in that region its own flink.api_key and flink.api_secret in topicwise.yaml.',
  );
  return gapsOf(missing, { subject: 'Flink regions', clusterId: environmentId, required: false });
}

/** A mistyped pool would otherwise read as a pool with nothing idle. */
async function checkPoolExists(run: Run, listings: StatementListing[]): Promise<void> {
  const { poolId } = run.settings.read(statementListSettings);
  if (poolId === undefined) return;
  const statements = listings.flatMap((listing) => valueIfMeasured(listing.statements) ?? []);
  if (statements.some((statement) => statement.poolId === poolId)) return;
  const mayHavePool = async ({ scope }: StatementListing): Promise<boolean> => {
    const pools =
      scope.environmentId === undefined ? [] : valueIfMeasured(await collectComputePools(run, scope.environmentId));
    return pools?.some(({ id, region }) => id === poolId && region === scope.region) ?? true;
  };
  if ((await Promise.all(listings.map(mayHavePool))).includes(true)) return;
  throw new UsageError(
    `There is no compute pool ${poolId} in the configured environment and region.`,
    'Check CONFLUENT_FLINK_COMPUTE_POOL_ID.',
  );
}
