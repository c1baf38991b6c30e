import type { Approval } from '../model/approval.ts';
import type { SavedStatement } from '../model/change.ts';
import { inPhase, type PlanItem, refused, unchanged, unlessObjected } from '../model/plan.ts';
import { redactConfig, redactText } from '../model/redaction.ts';
import { isFinished, type Statement, type StatementFinding } from '../model/statement.ts';
import { detailsOf, notesOnUnchecked, objectionsToStep } from './objections.ts';

/** A time in a CSV is cut to the second. */
const TIME_SLACK_MS = 1000;
const SECRETS_ARE_LOST = 'It holds secrets, which are not saved, so undo cannot bring it back.';
const KEEPS_STATE =
  'Deleting it destroys its state, of which no backup can be made. Add --discard-data to accept that, or stop it with --stop-only.';

export interface StatementPolicy {
  stopOnly: boolean;
  force: boolean;
  includeQuiet: boolean;
  discardData: boolean;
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
  if (policy.stopOnly) {
    const objections = phase === 'STOPPING' ? [] : objectionsToStep(finding, 'reversible');
    return unlessObjected({ name, steps, notes: [] }, detailsOf(objections), policy.force);
  }
  const notes = [...(saved.redacted ? [SECRETS_ARE_LOST] : []), ...notesOnUnchecked(finding)];
  const item = unlessObjected({ name, steps, notes }, detailsOf(objectionsToStep(finding, policy)), policy.force);
  if (policy.discardData || !hasState(finding)) return item;
  return refused(name, item.refusal === undefined ? KEEPS_STATE : `${item.refusal} ${KEEPS_STATE}`);
}

/** Its place in its input is state too. One that has ended for good has none. */
function hasState({ phase, resumable }: StatementFinding): boolean {
  return !isFinished(phase) || (resumable && phase !== 'COMPLETED');
}

function isRecreated({ uid, createdAt = 0 }: Statement, { cells, listedAt = Infinity }: Approval): boolean {
  const listedUid = cells.get('statement_uid');
  if (listedUid !== undefined && uid !== undefined) return listedUid !== uid;
  const created = cells.get('created_at') ?? '';
  const knownAt = /(Z|[+-]\d\d:\d\d)$/.test(created) ? Date.parse(created) || listedAt : listedAt;
  return createdAt > knownAt + TIME_SLACK_MS;
}

function save(statement: Statement, { resumable }: StatementFinding): SavedStatement {
  const { name, uid, region, poolId, principal } = statement;
  const [sql, properties] = [redactText(statement.sql), redactConfig(statement.properties)];
  const redacted =
    sql !== statement.sql || [...properties].some(([key, value]) => statement.properties.get(key) !== value);
  return { name, uid, region, poolId, principal, sql, properties: Object.fromEntries(properties), redacted, resumable };
}
