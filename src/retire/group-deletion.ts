import { type Approval, wholeNumberIn } from '../model/approval.ts';
import { sumOf } from '../model/collections.ts';
import type { Evidence } from '../model/evidence.ts';
import { type Group, hasMembers } from '../model/inventory.ts';
import { inPhase, type PlanItem, refused, unchanged, unlessObjected } from '../model/plan.ts';
import type { GroupFinding } from '../model/topic-finding.ts';
import { detailsOf, notesOnUnchecked, objectionsToStep } from './objections.ts';

export interface GroupFacts {
  approval: Approval;
  /** Measured as undefined where it is shown not to exist. */
  found: Evidence<Group | undefined>;
  finding: GroupFinding | undefined;
  /** Kafka hides a group's offsets on the topics that the key may not see, and deletes them with the rest. */
  seesAllTopics: Evidence<true>;
}

export interface GroupLeave {
  force: boolean;
  includeQuiet: boolean;
  discardData: boolean;
}

const SHARE_POSITIONS = "Undo cannot bring back a share group's positions.";
const HIDDEN_POSITIONS = 'It may have positions that undo could not bring back.';

export function groupDeletionOf({ approval, found, finding, seesAllTopics }: GroupFacts, leave: GroupLeave): PlanItem {
  const { name } = approval;
  if (!found.measured) return refused(name, `${found.detail} ${found.nextStep}`);
  const group = found.value;
  if (!group) return unchanged(name, 'It does not exist.');
  if (hasMembers(group)) return refused(name, 'It has live members. Stop them first.');
  const isShare = group.type === 'share';
  if (isShare && !leave.discardData) return refused(name, `${SHARE_POSITIONS} To lose them, add --discard-data.`);
  if (!seesAllTopics.measured && !leave.discardData) {
    const why = `${seesAllTopics.detail} ${seesAllTopics.nextStep}`;
    return refused(name, `${HIDDEN_POSITIONS} ${why} To lose them, add --discard-data.`);
  }
  const steps = inPhase(0, [
    { action: 'delete-group', commits: { group: name, offsets: isShare ? [] : group.offsets } },
  ]);
  const notes = [...(isShare ? [SHARE_POSITIONS] : []), ...(finding ? notesOnUnchecked(finding) : [])];
  return unlessObjected({ name, steps, notes }, objectionsTo(group, approval, finding, leave), leave.force);
}

function objectionsTo(
  group: Group,
  approval: Approval,
  finding: GroupFinding | undefined,
  leave: GroupLeave,
): string[] {
  if (!finding) return ['It appeared while it was being checked.'];
  const listed = wholeNumberIn(approval, 'committed_offsets');
  const committed = sumOf(group.offsets, ({ offset }) => offset);
  // The sum also falls when a topic is deleted or old offsets expire, and a group with none left has nothing to lose.
  if (listed !== undefined && listed !== committed && group.offsets.length > 0)
    return ['Its offsets have moved since it was listed.'];
  return detailsOf(objectionsToStep(finding, leave));
}
