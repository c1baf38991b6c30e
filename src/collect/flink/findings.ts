import { judgeStatement, type StatementActivity } from '../../audit/flink/judge-statement.ts';
import { groupBy, sumOf } from '../../model/collections.ts';
import { SourceError } from '../../model/errors.ts';
import {
  attempt,
  demand,
  type Evidence,
  type Gap,
  gapsOf,
  mapEvidence,
  valueIfMeasured,
} from '../../model/evidence.ts';
import { isFinished, type Statement, type StatementFinding } from '../../model/statement.ts';
import { HOUR_MS } from '../../model/time.ts';
import { collector, type Run } from '../../run/run.ts';
import { statementRuleSettings } from '../../settings/flink.ts';
import { METRICS_RETENTION_DAYS, type MetricPoint } from '../../sources/confluent/metrics.ts';
import { type PoolMetric, readPoolMetric } from '../../sources/confluent/workload-metrics.ts';
import { metricsApi } from '../cloud.ts';
import { collectStatements, listingGaps, type StatementListing } from './statements.ts';

export interface StatementJudgement {
  findings: StatementFinding[];
  gaps: Gap[];
}

interface PoolActivity {
  from: number;
  of(statementName: string): StatementActivity;
}

function windowOf(run: Run): { from: number; to: number } {
  const hours = Math.min(run.settings.read(statementRuleSettings).observationHours, METRICS_RETENTION_DAYS * 24);
  return { from: run.startedAt - hours * HOUR_MS, to: run.startedAt };
}

const collectPoolActivity = collector(
  (run, poolId: string): Promise<Evidence<PoolActivity>> =>
    attempt(async () => {
      const read = (name: string): Promise<PoolMetric> =>
        readPoolMetric(demand(metricsApi(run)), poolId, name, windowOf(run));
      const readIfOffered = async (name: string): Promise<PoolMetric | undefined> =>
        valueIfMeasured(await attempt(() => read(name)));
      const metrics = await Promise.all([
        read('num_records_in'),
        read('num_records_out'),
        read('pending_records'),
        readIfOffered('statement_utilization/current_cfus'),
        readIfOffered('statement_utilization/cfu_minutes_consumed'),
      ]);
      if (!metrics.some(hasPoints) && !hasPoints(await readIfOffered('compute_pool_utilization/current_cfus'))) {
        const nextStep =
          "Check that the Cloud key's account has MetricsViewer on its environment, and run again later.";
        throw new SourceError('cut_off', `The Metrics API has nothing for pool ${poolId}.`, nextStep);
      }
      const [recordsIn, recordsOut, pending, cfus, cfuMinutes] = metrics;
      return {
        from: Math.max(recordsIn.from, recordsOut.from),
        of(name) {
          const [levels, minutes] = [cfus?.points.get(name), cfuMinutes?.points.get(name)];
          const busyAt = (levels ?? minutes ?? []).filter(({ value }) => value > 0).map(({ at }) => at);
          return {
            recordsIn: total(recordsIn.points.get(name)),
            recordsOut: total(recordsOut.points.get(name)),
            pendingRecords: peak(pending.points.get(name)),
            maxCfus: levels && peak(levels),
            cfuMinutes: minutes && total(minutes),
            firstBusyAt: busyAt.length === 0 ? undefined : Math.min(...busyAt),
          };
        },
      };
    }),
);

function hasPoints(metric: PoolMetric | undefined): boolean {
  return [...(metric?.points.values() ?? [])].some((points) => points.length > 0);
}

function total(points: MetricPoint[] = []): number {
  return sumOf(points, ({ value }) => value);
}

function peak(points: MetricPoint[] = []): number {
  return points.reduce((most, { value }) => Math.max(most, value), 0);
}

/** Judges every listed statement, finished ones included, or those of one pool or of some regions. It stores nothing. */
export async function judgeStatements(
  run: Run,
  onlyPoolId?: string,
  onlyListings?: StatementListing[],
): Promise<StatementJudgement> {
  const listings = onlyListings ?? (await collectStatements(run));
  const statements = listings.flatMap((listing) => valueIfMeasured(listing.statements) ?? []);
  const pools = [...groupBy(statements, ({ poolId }) => poolId)].filter(([id]) => (onlyPoolId ?? id) === id);
  const judged = await Promise.all(pools.map(([id, ofPool]) => judgePool(run, id, ofPool)));
  return {
    findings: judged.flatMap(({ findings }) => findings),
    gaps: [...listings.flatMap(listingGaps), ...judged.flatMap(({ gaps }) => gaps)],
  };
}

async function judgePool(run: Run, poolId: string | undefined, statements: Statement[]): Promise<StatementJudgement> {
  const running = statements.find(({ phase }) => !isFinished(phase));
  const pool = running && poolId !== undefined ? await collectPoolActivity(run, poolId) : undefined;
  const asked = windowOf(run);
  const criteria = {
    window: asked,
    measuredSince: valueIfMeasured(pool)?.from ?? asked.from,
    recordsThreshold: run.settings.read(statementRuleSettings).recordsThreshold,
  };
  return {
    findings: statements.map((one) =>
      judgeStatement(one, pool && mapEvidence(pool, ({ of }) => of(one.name)), criteria),
    ),
    gaps: pool ? gapsOf(pool, { subject: 'Flink metrics', clusterId: poolId, required: true }) : [],
  };
}
