import type { Approval } from '../model/approval.ts';
import type { SavedStatement } from '../model/change.ts';
import { inPhase, type PlanItem, refused, unchanged, unlessObjected } from '../model/plan.ts';
import { redactConfig, redactText } from '../model/redaction.ts';
import { isFinished, type Statement, type StatementFinding } from '../model/statement.ts';
import { detailsOf, isObjection } from './topic-recheck.ts';

/** A time in a CSV is cut to the second. */
const TIME_SLACK_MS = 1000;

export interface StatementPolicy {
  stopOnly: boolean;
  force: boolean;
  /** The user chose by name or by class, and so has decided that these need not be idle. */
  isOwnChoice: boolean;
}

export function planStatement(
  statement: Statement,
  finding: StatementFinding,
  approval: Approval,
  policy: StatementPolicy,
): PlanItem {
  const { name, phase } = statement;
  if (isRecreated(statement, approval)) {
    return refused(name, 'It has been re-created since it was listed, and the old approval does not cover it.');
  }
  const saved = save(statement, finding);
  const needsStop = !isFinished(phase) && phase !== 'DELETING';
  const steps = [
    ...inPhase(0, needsStop ? [{ action: 'stop-statement', statement: saved }] : []),
    ...inPhase(1, policy.stopOnly ? [] : [{ action: 'delete-statement', statement: saved }]),
  ];
  if (steps.length === 0) return unchanged(name, `It is ${phase.toLowerCase()} already.`);
  const notes =
    saved.redacted && !policy.stopOnly ? ['It holds secrets, which are not saved, so undo cannot bring it back.'] : [];
  const isRunning = needsStop && phase !== 'STOPPING';
  return unlessObjected({ name, steps, notes }, isRunning ? objectionsTo(finding, approval, policy) : [], policy.force);
}

function isRecreated({ uid, createdAt = 0 }: Statement, { cells, listedAt = Infinity }: Approval): boolean {
  const listedUid = cells.get('statement_uid');
  if (listedUid !== undefined && uid !== undefined) return listedUid !== uid;
  const created = cells.get('created_at') ?? '';
  const knownAt = /(Z|[+-]\d\d:\d\d)$/.test(created) ? Date.parse(created) || listedAt : listedAt;
  return createdAt > knownAt + TIME_SLACK_MS;
}

function objectionsTo(
  { classification, checks }: StatementFinding,
  { cells }: Approval,
  { isOwnChoice }: StatementPolicy,
): string[] {
  if (!isOwnChoice) return detailsOf(checks.filter(isObjection));
  const listed = cells.get('classification')?.toUpperCase() ?? classification;
  // Metrics that cannot be read show no change.
  return classification === listed || classification === 'UNKNOWN'
    ? []
    : [`It was ${listed} in the list, and is ${classification} now.`];
}

function save(statement: Statement, { resumable }: StatementFinding): SavedStatement {
  const { name, uid, region, poolId, principal } = statement;
  const [sql, properties] = [redactText(statement.sql), redactConfig(statement.properties)];
  const redacted =
    sql !== statement.sql || [...properties].some(([key, value]) => statement.properties.get(key) !== value);
  return { name, uid, region, poolId, principal, sql, properties: Object.fromEntries(properties), redacted, resumable };
}
