import type { Retirement } from '../model/retirement.ts';
import { dayOf } from '../model/time.ts';

export function deletionDayOf({ startedAt, noticeMs, lockedAt = startedAt + noticeMs, lockMs }: Retirement): string {
  return dayOf(lockedAt + lockMs);
}

/** One line for the webhook, on reaching the retirement's stage. */
export function announcementOf(retirement: Retirement): string {
  const { topic, clusterId, clusterName, owner, contact, startedAt, noticeMs, stage, reason } = retirement;
  const subject = `Topic ${topic} on ${clusterName}${owner === undefined ? '' : ` (owner: ${owner})`}`;
  const objecting = `To keep it, ${contact === undefined ? '' : `write to ${contact} or `}run \`topicwise retire cancel --cluster ${clusterId} --topics ${topic}\`.`;
  if (stage === 'notice') {
    return `${subject} will be locked from ${dayOf(startedAt + noticeMs)} and deleted from ${deletionDayOf(retirement)}. ${objecting}`;
  }
  if (stage === 'locked')
    return `${subject} is locked, and will be deleted from ${deletionDayOf(retirement)}. ${objecting}`;
  if (stage === 'proposed') return `${subject} is declared in Git, and a patch to remove it is ready. ${objecting}`;
  return stage === 'deleted'
    ? `${subject} has been deleted.`
    : `${subject} is no longer being retired. ${reason ?? ''}`.trim();
}
