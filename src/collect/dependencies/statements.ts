import { type Place, statementEdges } from '../../audit/dependencies/statement-edges.ts';
import { attempt, demand, valueIfMeasured } from '../../model/evidence.ts';
import { readStatementInputs, type StatementInput } from '../../sources/confluent/workload-metrics.ts';
import { collectCloudClusters, collectEnvironments, metricsApi } from '../cloud.ts';
import type { Cluster } from '../cluster.ts';
import { judgeStatements } from '../flink/findings.ts';
import { collectComputePools, collectStatements, NO_FLINK, regionOf } from '../flink/statements.ts';
import { collector, type Run } from '../run.ts';
import { sourceGaps } from '../side-sources.ts';
import type { Ties } from './ties.ts';

const collectMeteredInputs = collector(
  async (run, environmentId: string, region: string | undefined): Promise<StatementInput[]> => {
    const pools = valueIfMeasured(await collectComputePools(run, environmentId)) ?? [];
    const ids = pools.filter((pool) => (region ?? pool.region) === pool.region).map(({ id }) => id);
    return valueIfMeasured(await attempt(() => readStatementInputs(demand(metricsApi(run)), ids, run.now()))) ?? [];
  },
);

/** A statement can read any environment's cluster, but only in its own region. */
export async function statementTies(run: Run, cluster: Cluster): Promise<Ties> {
  const { id, environmentId } = cluster;
  const region = regionOf(cluster);
  const [all, metered, environments, siblings] = await Promise.all([
    collectStatements(run),
    environmentId === undefined ? [] : collectMeteredInputs(run, environmentId, region),
    collectEnvironments(run),
    environmentId === undefined ? undefined : collectCloudClusters(run, environmentId),
  ]);
  const listings = all.filter(({ scope }) => mayEqual(scope.region, region));
  const edges = statementEdges({
    statements: listings.flatMap((listing) => valueIfMeasured(listing.statements) ?? []),
    metered,
    idle: (await judgeStatements(run, undefined, listings)).findings.filter(({ verdict }) => verdict === 'unused'),
    catalog: placeOf(environmentId, valueIfMeasured(environments)),
    database: placeOf(id, valueIfMeasured(siblings)),
  });
  const hasOwnKey = listings.some(({ scope }) => mayEqual(scope.environmentId, environmentId));
  const evidence = [...listings.map(({ statements }) => statements), ...(hasOwnKey ? [] : [NO_FLINK])];
  return { edges, gaps: evidence.flatMap((one) => sourceGaps(one, 'Flink', id)) };
}

function mayEqual(a: string | undefined, b: string | undefined): boolean {
  return a === undefined || b === undefined || a === b;
}

function placeOf(ownId: string | undefined, known: { id: string; name: string }[] = []): Place {
  const namesOf = (isOwn: boolean): string[] =>
    known.filter(({ id }) => (id === ownId) === isOwn).flatMap(({ id, name }) => [id, name]);
  return {
    ownNames: new Set(ownId === undefined ? [] : [ownId, ...namesOf(true)]),
    otherNames: new Set(namesOf(false)),
  };
}
