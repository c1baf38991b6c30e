import { DAY_MS } from '../model/time.ts';
import type { TopicFinding } from '../model/topic-finding.ts';

/** Sizes are daily means, and brokers delete a little late. */
const SLACK_DAYS = 1;

/**
 * The days, at most, until retention empties a topic that is no longer written. Undefined where it never will, which
 * includes a topic that still holds records well after they should have expired.
 */
export function daysUntilEmpty(topic: TopicFinding): number | undefined {
  const { policy, silent, receivedBytes, lastWriteAt, scannedAt, windowDays = 0 } = topic;
  if (!policy?.cleanupPolicy.includes('delete') || policy.retentionMs < 0) return undefined;
  if (!silent && receivedBytes !== 0) return undefined;
  const retentionDays = policy.retentionMs / DAY_MS;
  if (lastWriteAt === undefined)
    return retentionDays - windowDays > SLACK_DAYS ? retentionDays - windowDays : undefined;
  const left = retentionDays - Math.max(0, scannedAt - lastWriteAt) / DAY_MS;
  return left > -SLACK_DAYS ? Math.max(0, left) : undefined;
}
