import { type Evidence, valueIfMeasured } from '../../model/evidence.ts';
import { type Check, checkOf, judge } from '../../model/finding.ts';
import { redactText } from '../../model/redaction.ts';
import {
  isFinished,
  type Statement,
  type StatementClass,
  type StatementFinding,
  statementKey,
} from '../../model/statement.ts';
import { HOUR_MS } from '../../model/time.ts';
import type { History, Watch } from '../../model/watch.ts';
import { formatCount, formatSpan, plural } from '../../text/format.ts';
import { outcomeOfGap } from '../cycle/gaps.ts';
import { cycleCheckOf, extendWatch, type Look, lifeChecks, lookAtHistory } from '../cycle/watch.ts';
import { isResumable } from './sql.ts';

const PREVIEW_LENGTH = 200;
/** In any other unfinished phase it is starting or ending, and silence is no surprise. */
const WORKING_PHASES = ['RUNNING', 'DEGRADED'];
const KEEP_SCANNING = 'it stays silent and a scan runs at least every 6 days';
const STAYS_STOPPED = 'it does not run again and you keep scanning';
const IS_A_FAULT = 'That is a fault for its owner to look at. It cannot be unused while records wait for it.';

/** A statement's figures, in a pool that the metrics cover. */
export interface StatementActivity {
  recordsIn: number;
  recordsOut: number;
  /** The peaks are the highest hourly means. */
  pendingRecords: number;
  maxCfus: number | undefined;
  cfuMinutes: number | undefined;
  /** The start of the first hour in which it used CFUs. */
  firstBusyAt: number | undefined;
}

/** What is known of one statement. */
export interface StatementFacts {
  statement: Statement;
  /** Undefined where it names no pool, or none of its pool's statements runs. */
  activity: Evidence<StatementActivity> | undefined;
  /** Metrics come in whole hours, so the figures can reach back a little further than the window. */
  measuredSince: number;
  /** Undefined where it was not asked for, or the metrics have none. */
  history: Evidence<History | undefined> | undefined;
  earlier: Watch | undefined;
}

export interface StatementSnapshot {
  statements: StatementFacts[];
  window: { from: number; to: number };
  rules: { recordsThreshold: number; cycleDays: number };
}

export interface StatementJudgement {
  findings: StatementFinding[];
  /** What to remember for the next run, by environment and then by `statementKey`. */
  watches: Map<string, Map<string, Watch>>;
}

type Case = StatementFacts & StatementSnapshot['rules'] & Pick<StatementSnapshot, 'window'>;

const metricsCheck = checkOf('metrics');
const phaseCheck = checkOf('phase');

export function judgeStatements({ statements, window, rules }: StatementSnapshot): StatementJudgement {
  const serviceTime = statements.reduce((latest, { statement }) => Math.max(latest, statement.updatedAt ?? 0), 0);
  const watches: StatementJudgement['watches'] = new Map();
  const findings = statements.map((one) => {
    const facts = { ...one, ...rules, window };
    const { environmentId } = one.statement;
    const look = isFinished(one.statement.phase) ? lookAtFinished(facts, serviceTime) : lookAtRunning(facts);
    const watch = extendWatch(one.earlier, look);
    watches.set(environmentId, (watches.get(environmentId) ?? new Map()).set(statementKey(one.statement), watch));
    return judgeStatement(facts, watch);
  });
  return { findings, watches };
}

/**
 * A finished statement cannot have run again without a later update. `serviceTime` is the latest time that the service
 * itself has named, which a fast clock of ours cannot move.
 */
function lookAtFinished({ statement, history, earlier, window, recordsThreshold }: Case, serviceTime: number): Look {
  const [at, days] = [window.to, valueIfMeasured(history)];
  const { createdAt = 0, updatedAt } = statement;
  const running = days && lookAtHistory(days, Math.min(at, updatedAt ?? at), recordsThreshold);
  if (updatedAt === undefined) return { at, lifeAt: running?.lifeAt };
  const since = Math.max(running?.witnessedSince ?? updatedAt, running?.stirredAt ?? 0, createdAt);
  return {
    at,
    lifeAt: running?.lifeAt,
    stirredAt: since > (earlier?.silence?.until ?? 0) ? since : undefined,
    witnessedSince: at - Math.max(0, Math.min(at, serviceTime) - since),
    reachMs: Infinity,
  };
}

function lookAtRunning({ statement: { createdAt }, activity, history, window, recordsThreshold }: Case): Look {
  const [at, days] = [window.to, valueIfMeasured(history)];
  const look = days ? lookAtHistory(days, at, recordsThreshold) : { at };
  if (!activity?.measured) return { at, lifeAt: look.lifeAt };
  const { recordsIn, recordsOut, pendingRecords } = activity.value;
  if (Math.max(recordsIn, recordsOut) > recordsThreshold) return { at, lifeAt: at };
  // Metrics go by name, so their earlier days may be those of a namesake.
  const stirredAt = recordsIn + recordsOut + pendingRecords > 0 ? at : Math.max(look.stirredAt ?? 0, createdAt ?? 0);
  return { ...look, stirredAt };
}

function cycleChecks(classification: StatementClass, watch: Watch, facts: Case): Check[] {
  const { history, window, cycleDays } = facts;
  if (classification === 'ACTIVE' || classification === 'SINK_ONLY') return [];
  const life = lifeChecks(watch, window.to, cycleDays);
  if (classification === 'UNKNOWN' || life.length > 0) return life;
  const unread = history?.measured === false ? [checkOf('history')(outcomeOfGap(history), history.detail)] : [];
  if (classification === 'STUCK') return [...unread, checkOf('backlog')('unproven', IS_A_FAULT)];
  return [
    ...unread,
    cycleCheckOf(watch, window.to, cycleDays, classification === 'IDLE' ? KEEP_SCANNING : STAYS_STOPPED),
  ];
}

function judgeStatement(facts: Case, watch: Watch): StatementFinding {
  const { statement, activity, window, measuredSince } = facts;
  const [classification, check] = classify(facts);
  const figures = valueIfMeasured(activity);
  return {
    kind: 'statement',
    clusterId: statement.environmentId,
    name: statement.name,
    ...judge([check, ...cycleChecks(classification, watch, facts)]),
    ...(classification === 'STUCK' && { fault: true }),
    scannedAt: window.to,
    uid: statement.uid,
    region: statement.region,
    poolId: statement.poolId,
    principal: statement.principal,
    phase: statement.phase,
    classification,
    recordsIn: figures?.recordsIn,
    recordsOut: figures?.recordsOut,
    pendingRecords: figures?.pendingRecords,
    cfuMinutes: figures?.cfuMinutes,
    maxCfus: figures?.maxCfus,
    baselineCfus: statement.baselineCfus,
    windowHours: (window.to - measuredSince) / HOUR_MS,
    // Redacted first: a cut can take away what marks a secret as one.
    sqlPreview: redactText(statement.sql).slice(0, PREVIEW_LENGTH),
    createdAt: statement.createdAt,
    resumable: isResumable(statement.sql),
  };
}

function classify({ statement, activity, window, measuredSince, recordsThreshold }: Case): [StatementClass, Check] {
  const { phase } = statement;
  if (isFinished(phase)) return ['STOPPED', phaseCheck('clear', `It is ${phase}, and uses no CFUs.`)];
  if (!activity?.measured) return ['UNKNOWN', metricsCheck('missing', activity?.detail ?? 'It names no compute pool.')];

  const { recordsIn, recordsOut, pendingRecords } = activity.value;
  const hours = plural(Math.floor((window.to - measuredSince) / HOUR_MS), 'hour');
  const moved = `It read ${plural(recordsIn, 'record')} and wrote ${formatCount(recordsOut)} in ${hours}`;
  if (recordsOut > recordsThreshold) return ['ACTIVE', metricsCheck('use', `${moved}.`)];
  if (recordsIn > recordsThreshold) {
    return ['SINK_ONLY', metricsCheck('use', `${moved}, which a filter or a long window can explain.`)];
  }
  const startedAt = startInside(statement, activity.value, window.from);
  if (startedAt !== undefined) {
    const detail = `It started ${formatSpan(window.to - startedAt)} ago, inside the window of ${hours}.`;
    return ['UNKNOWN', checkOf('age')('hold', detail)];
  }
  if (!WORKING_PHASES.includes(phase)) {
    return ['UNKNOWN', phaseCheck('missing', `It is ${phase}, so its silence says nothing.`)];
  }
  return pendingRecords > 0
    ? ['STUCK', metricsCheck('clear', `${moved}, with ${formatCount(Math.ceil(pendingRecords))} waiting.`)]
    : ['IDLE', metricsCheck('clear', `${moved}, and none is waiting.`)];
}

/** A resumed statement keeps its creation time. It shows by a late first CFU, together with a recent update. */
function startInside(
  { createdAt, updatedAt }: Statement,
  { firstBusyAt }: StatementActivity,
  from: number,
): number | undefined {
  if (createdAt !== undefined && createdAt > from) return createdAt;
  const wasChanged = updatedAt === undefined || updatedAt > from;
  if (!wasChanged) return undefined;
  if (firstBusyAt === undefined) return updatedAt;
  return firstBusyAt > from + HOUR_MS ? firstBusyAt : undefined;
}
