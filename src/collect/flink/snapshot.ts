import type { StatementActivity, StatementFacts, StatementSnapshot } from '../../audit/flink/judge-statement.ts';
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
import { isFinished, type Statement, statementKey } from '../../model/statement.ts';
import { DAY_MS, HOUR_MS } from '../../model/time.ts';
import type { Watch } from '../../model/watch.ts';
import { metricsApi } from '../../providers/confluent/cloud.ts';
import { collector, type Run } from '../../run/run.ts';
import { statementRuleSettings } from '../../settings/flink.ts';
import { usageSettings } from '../../settings/usage.ts';
import { METRICS_RETENTION_DAYS, type MetricPoint } from '../../sources/confluent/metrics.ts';
import {
  type Histories,
  type PoolMetric,
  readPoolMetric,
  readStatementHistories,
} from '../../sources/confluent/workload-metrics.ts';
import { readWatches } from '../../store/watches.ts';
import { sourceGaps } from '../side-sources.ts';
import { listingGaps, type StatementListing } from './statements.ts';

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

const collectHistories = collector(
  (run, poolId: string): Promise<Evidence<Histories>> =>
    attempt(() =>
      readStatementHistories(demand(metricsApi(run)), poolId, {
        ...run.settings.read(usageSettings),
        now: run.startedAt,
      }),
    ),
);

/** The listed statements, finished ones included, or those of one pool. It stores nothing. */
export async function statementSnapshot(
  run: Run,
  listings: StatementListing[],
  onlyPoolId?: string,
): Promise<StatementSnapshot & { gaps: Gap[] }> {
  const statements = listings.flatMap((listing) => valueIfMeasured(listing.statements) ?? []);
  const pools = [...groupBy(statements, ({ poolId }) => poolId)].filter(([id]) => (onlyPoolId ?? id) === id);
  const read = await Promise.all(pools.map(([id, ofPool]) => readPool(run, id, ofPool)));
  return {
    statements: read.flatMap(({ facts }) => facts),
    window: windowOf(run),
    rules: { ...run.settings.read(statementRuleSettings), ...run.settings.read(usageSettings) },
    gaps: [...listings.flatMap(listingGaps), ...read.flatMap(({ gaps }) => gaps)],
  };
}

const collectWatches = collector(
  (run, environmentId: string): Promise<Map<string, Watch>> => readWatches(run.workspace, `statement/${environmentId}`),
);

async function readPool(
  run: Run,
  poolId: string | undefined,
  statements: Statement[],
): Promise<{ facts: StatementFacts[]; gaps: Gap[] }> {
  const runs = statements.some(({ phase }) => !isFinished(phase));
  const pool = runs && poolId !== undefined ? await collectPoolActivity(run, poolId) : undefined;
  const { recordsThreshold } = run.settings.read(statementRuleSettings);
  const cycleStart = run.startedAt - run.settings.read(usageSettings).cycleDays * DAY_MS;
  // Earlier days cannot change the verdict on one that works now, or that ended before the cycle began.
  const needsHistory = ({ name, phase, updatedAt = Infinity }: Statement): boolean => {
    if (isFinished(phase)) return updatedAt > cycleStart;
    const figures = valueIfMeasured(pool)?.of(name);
    return figures !== undefined && Math.max(figures.recordsIn, figures.recordsOut) <= recordsThreshold;
  };
  const asking = new Set(statements.filter(needsHistory));
  const histories = asking.size > 0 && poolId !== undefined ? await collectHistories(run, poolId) : undefined;
  const facts = statements.map(async (statement) => ({
    statement,
    activity: pool && mapEvidence(pool, ({ of }) => of(statement.name)),
    measuredSince: valueIfMeasured(pool)?.from ?? windowOf(run).from,
    history:
      histories && asking.has(statement)
        ? mapEvidence(histories, ({ byName }) => byName.get(statement.name))
        : undefined,
    earlier: (await collectWatches(run, statement.environmentId)).get(statementKey(statement)),
  }));
  return {
    facts: await Promise.all(facts),
    gaps:
      pool?.measured === false
        ? gapsOf(pool, { subject: 'Flink metrics', clusterId: poolId, required: true })
        : histories
          ? sourceGaps(histories, 'Flink metrics', poolId)
          : [],
  };
}
