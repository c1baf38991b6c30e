import {
  type Connector,
  type ConnectorClass,
  type ConnectorFinding,
  type ConnectorMark,
  capturesChanges,
  principalOf,
} from '../../model/connector.ts';
import { type Evidence, valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf, judge } from '../../model/finding.ts';
import { formatSpan, plural } from '../../model/format.ts';
import { DAY_MS } from '../../model/time.ts';

export interface ConnectorFacts {
  connector: Connector;
  cluster: { id: string; name: string; environmentId: string | undefined };
  /** Undefined where no metrics cover it. */
  activity:
    | {
        records: number;
        windowDays: number;
        /** The first day on which the metrics show that it exists. Undefined where they show none. */
        existsSince: number | undefined;
      }
    | undefined;
  /** Undefined where they were not asked for. */
  offsets: Evidence<{ digest: string; empty: boolean }> | undefined;
  earlier: ConnectorMark | undefined;
  now: number;
}

interface Outcome {
  classification: ConnectorClass;
  checks: Check[];
  idleRuns: number;
}

/** As for topics, six whole days stand for a week. */
const SHORTEST_SILENCE_MS = 6 * DAY_MS;
const STARTING_STATES = ['PROVISIONING', 'NONE', 'UNASSIGNED', 'RESTARTING', 'UNKNOWN'];
const CDC_WARNING =
  "Warning: it follows a database's log. Pausing it, or deleting it and leaving its replication slot, can fill the source's disk.";

const statusCheck = checkOf('status');
const metricsCheck = checkOf('metrics');
const offsetsCheck = checkOf('offsets');

export function hasFailed({ state, taskStates }: Connector): boolean {
  return state === 'FAILED' || (taskStates.length > 0 && taskStates.every((task) => task === 'FAILED'));
}

export function judgeConnector(given: ConnectorFacts, thresholdRuns: number): ConnectorFinding {
  const { connector, cluster, activity, now } = given;
  // A new connector under an old name starts afresh.
  const earlier = given.earlier?.connectorId === connector.id ? given.earlier : undefined;
  const { classification, checks, idleRuns } = classify({ ...given, earlier }, thresholdRuns);
  const judgement = judge(checks);
  const digest = valueIfMeasured(given.offsets)?.digest;
  // A sample outlives a failed read, but not known activity.
  const keepsSample = digest === undefined ? !activity?.records : digest === earlier?.offsetsDigest;
  return {
    kind: 'connector',
    clusterId: cluster.id,
    name: connector.name,
    ...judgement,
    reason: [judgement.reason, ...notesOn(connector, classification)].join(' '),
    scannedAt: now,
    clusterName: cluster.name,
    environmentId: cluster.environmentId,
    runtime: connector.runtime,
    connectorId: connector.id,
    classification,
    type: connector.type,
    connectorClass: connector.config.get('connector.class'),
    principal: principalOf(connector),
    state: connector.state,
    taskCount: connector.taskStates.length,
    failedTaskCount: failedTasksOf(connector),
    records: activity?.records,
    windowDays: activity?.windowDays,
    capturesChanges: capturesChanges(connector),
    offsetsDigest: keepsSample ? earlier?.offsetsDigest : digest,
    stillSince: keepsSample ? (earlier?.stillSince ?? now) : now,
    idleRuns,
  };
}

function classify(facts: ConnectorFacts, thresholdRuns: number): Outcome {
  const { connector, earlier } = facts;
  if (hasFailed(connector)) {
    const what = connector.state === 'FAILED' ? 'It has' : 'All of its tasks have';
    const detail = `${what} failed, so its silence says nothing. Its status in Connect has the trace.`;
    return { classification: 'FAILED', checks: [statusCheck('missing', detail)], idleRuns: 0 };
  }
  const checks = [metricsCheckOf(facts), offsetsCheckOf(facts)].flatMap((check) => check ?? []);
  const has = (outcome: Check['outcome']): boolean => checks.some((check) => check.outcome === outcome);
  if (has('use')) return { classification: 'ACTIVE', checks, idleRuns: 0 };
  if (STARTING_STATES.includes(connector.state)) {
    const starting = statusCheck('missing', `It is ${connector.state}, and has not had the chance to work.`);
    return { classification: 'BASELINE', checks: [starting], idleRuns: 0 };
  }
  if (!has('clear')) return withoutEvidence(facts, checks);

  const idleRuns = (earlier?.idleRuns ?? 0) + 1;
  if (idleRuns < thresholdRuns) {
    const detail = `It was idle in ${plural(idleRuns, 'run')} in a row, and IDLE_THRESHOLD_RUNS asks for ${thresholdRuns}.`;
    return { classification: 'ACTIVE', checks: [...checks, checkOf('runs')('hold', detail)], idleRuns };
  }
  if (failedTasksOf(connector) > 0) checks.push(statusCheck('missing', 'Its silence may come from its failed tasks.'));
  return { classification: 'IDLE', checks: [...checks, ...spanChecks(facts)], idleRuns };
}

/** A connector that was set up today, or whose offsets are committed once a minute, is silent for a short while too. */
function spanChecks({ activity, earlier, now }: ConnectorFacts): Check[] {
  const watchedMs = now - Math.min(earlier?.stillSince ?? now, activity?.existsSince ?? now);
  if (watchedMs >= SHORTEST_SILENCE_MS) return [];
  const detail = `Too early to judge: it has been watched for less than ${formatSpan(SHORTEST_SILENCE_MS)}.`;
  return [checkOf('age')('missing', detail)];
}

/** Neither metrics nor two samples of offsets. As in the original, a first run is the baseline whatever it found. */
function withoutEvidence({ connector, offsets, earlier }: ConnectorFacts, checks: Check[]): Outcome {
  const hasOffsets = valueIfMeasured(offsets)?.empty === false && !hasFixedOffsets(connector);
  return {
    classification: hasOffsets || !earlier ? 'BASELINE' : 'NO_OFFSETS',
    checks: checks.map((check) => (check.name === 'offsets' ? { ...check, outcome: 'missing' } : check)),
    idleRuns: earlier?.idleRuns ?? 0,
  };
}

function metricsCheckOf({ activity, connector }: ConnectorFacts): Check | undefined {
  if (!activity)
    return connector.runtime === 'confluent' ? metricsCheck('unchecked', 'No metrics cover it.') : undefined;
  const window = `in the last ${plural(activity.windowDays, 'day')}`;
  return activity.records > 0
    ? metricsCheck('use', `It moved ${plural(Math.ceil(activity.records), 'record')} ${window}.`)
    : metricsCheck('clear', `It moved no records ${window}.`);
}

function offsetsCheckOf({ connector, offsets, earlier, activity, now }: ConnectorFacts): Check | undefined {
  if (!offsets) return activity?.records ? undefined : offsetsCheck('unchecked', 'Its offsets were not read.');
  if (!offsets.measured) {
    const why = offsets.cause === 'denied' ? 'are not offered to this key, or for this class' : 'could not be read';
    return offsetsCheck('unchecked', `Its offsets ${why}.`);
  }
  if (hasFixedOffsets(connector)) return offsetsCheck('unchecked', 'Its offsets stand still even while it works.');
  const { digest, empty } = offsets.value;
  if (empty) return offsetsCheck('unchecked', 'It has committed no offsets: it never ran, or keeps them elsewhere.');
  if (earlier?.offsetsDigest === undefined) {
    return offsetsCheck('unchecked', 'This is the first sample of its offsets. The next run compares them.');
  }
  if (digest !== earlier.offsetsDigest) return offsetsCheck('use', 'Its offsets have moved since the last run.');
  const span = earlier.stillSince === undefined ? 'since the last run' : `in ${formatSpan(now - earlier.stillSince)}`;
  return offsetsCheck('clear', `Its offsets have not moved ${span}.`);
}

/** Two of MirrorMaker's connectors always commit offset 0, and a bulk JDBC source commits no new ones. */
function hasFixedOffsets({ config }: Connector): boolean {
  return /Mirror(Heartbeat|Checkpoint)/.test(config.get('connector.class') ?? '') || config.get('mode') === 'bulk';
}

function failedTasksOf({ taskStates }: Connector): number {
  return taskStates.filter((state) => state === 'FAILED').length;
}

/** What a reader must know whatever the verdict. */
function notesOn(connector: Connector, classification: ConnectorClass): string[] {
  const failed = classification === 'FAILED' ? 0 : failedTasksOf(connector);
  return [
    ...(['PAUSED', 'STOPPED', 'DEGRADED'].includes(connector.state) ? [`It is ${connector.state.toLowerCase()}.`] : []),
    ...(failed > 0 ? [`${failed} of its ${connector.taskStates.length} tasks failed.`] : []),
    ...(classification === 'IDLE' && capturesChanges(connector) ? [CDC_WARNING] : []),
  ];
}
