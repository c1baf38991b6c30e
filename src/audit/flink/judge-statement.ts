import type { Evidence } from '../../model/evidence.ts';
import { type Check, checkOf, judge } from '../../model/finding.ts';
import { formatCount, formatSpan, plural } from '../../model/format.ts';
import { redactText } from '../../model/redaction.ts';
import { isFinished, type Statement, type StatementClass, type StatementFinding } from '../../model/statement.ts';
import { HOUR_MS } from '../../model/time.ts';
import { isResumable } from './sql.ts';

const PREVIEW_LENGTH = 200;
/** In any other unfinished phase it is starting or ending, and silence is no surprise. */
const WORKING_PHASES = ['RUNNING', 'DEGRADED'];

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

export interface StatementCriteria {
  window: { from: number; to: number };
  /** Metrics come in whole hours, so the figures can reach back a little further than the window. */
  measuredSince: number;
  recordsThreshold: number;
}

const metricsCheck = checkOf('metrics');
const phaseCheck = checkOf('phase');

export function judgeStatement(
  statement: Statement,
  activity: Evidence<StatementActivity> | undefined,
  criteria: StatementCriteria,
): StatementFinding {
  const [classification, check] = classify(statement, activity, criteria);
  const figures = activity?.measured ? activity.value : undefined;
  const { window, measuredSince } = criteria;
  return {
    kind: 'statement',
    clusterId: statement.environmentId,
    name: statement.name,
    ...judge([check]),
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
    windowHours: (window.to - measuredSince) / HOUR_MS,
    // Redacted first: a cut can take away what marks a secret as one.
    sqlPreview: redactText(statement.sql).slice(0, PREVIEW_LENGTH),
    createdAt: statement.createdAt,
    resumable: isResumable(statement.sql),
  };
}

function classify(
  statement: Statement,
  activity: Evidence<StatementActivity> | undefined,
  { window, measuredSince, recordsThreshold }: StatementCriteria,
): [StatementClass, Check] {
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
