import { isTopicName } from '../model/access.ts';
import { type Approval, wholeNumberIn } from '../model/approval.ts';
import { type Check, checkOf } from '../model/finding.ts';
import { isInternalTopic } from '../model/inventory.ts';
import { DAY_MS, type Day, dayOf } from '../model/time.ts';
import type { TopicFinding } from '../model/topic-finding.ts';

/** The name of the check that compares a topic with its approval. Nothing can waive it. */
export const SINCE_APPROVAL = 'since the list';

/** The audit's checks on writes. End offsets that stand where the list has them answer the same question. */
const WRITE_CHECKS = new Set(['writes', 'last message', 'end offsets']);
const SILENCE_CHECKS = new Set([...WRITE_CHECKS, 'traffic', 'compaction']);
const LONG_SILENCE_MS = 30 * DAY_MS;

/** What a person knew of a topic when they chose it. Each part is undefined where their list did not say. */
export interface TopicApproval {
  name: string;
  listedAt: number | undefined;
  topicId: string | undefined;
  endOffsets: number[] | undefined;
  receivedBytes: number | undefined;
  /** An audit called it unused, as opposed to a person marking it so. */
  wasUnused: boolean;
}

export function topicApprovalOf(approval: Approval): TopicApproval {
  const { name, listedAt, cells } = approval;
  const ends = [...(cells.get('end_offsets') ?? '').matchAll(/(\d+)=(\d+)/g)].sort(
    (a, b) => Number(a[1]) - Number(b[1]),
  );
  return {
    name,
    listedAt,
    topicId: cells.get('topic_id'),
    endOffsets: ends.length > 0 ? ends.map((match) => Number(match[2])) : undefined,
    receivedBytes: wholeNumberIn(approval, 'received_bytes'),
    wasUnused: cells.get('verdict')?.toLowerCase() === 'unused',
  };
}

/** Why no command may touch a topic of this name, even with `--force`. */
export function barOnName(name: string): string | undefined {
  if (!isTopicName(name)) return 'That is not a topic name. Patterns are not expanded.';
  return isInternalTopic(name) || name === '_schemas' ? 'It is an internal topic.' : undefined;
}

/**
 * What speaks against removing a topic now: the audit's own checks, and any write since it was approved.
 * `lastWrittenOn` is the last day on which the metrics show a write.
 */
export function objectionsTo(finding: TopicFinding, approval: TopicApproval, lastWrittenOn: Day | undefined): Check[] {
  const canCompare = finding.endOffsets !== undefined && approval.endOffsets !== undefined;
  const isUnmoved = canCompare && finding.endOffsets?.join() === approval.endOffsets?.join();
  const written = canCompare
    ? !isUnmoved && 'Its end offsets have moved'
    : writeSince(finding, approval, lastWrittenOn);
  const isAnswered = ({ name, outcome }: Check): boolean => {
    if (outcome !== 'missing') return isUnmoved && approval.wasUnused && WRITE_CHECKS.has(name);
    // Locked days prove no silence to an audit, but a topic was checked before it was locked.
    return (
      name === 'lock' || (isUnmoved && SILENCE_CHECKS.has(name)) || (name === 'traffic' && isLongUnwritten(finding))
    );
  };
  return [
    ...(written ? [checkOf(SINCE_APPROVAL)('use', `${written} since it was listed.`)] : []),
    ...finding.checks.filter((check) => isObjection(check) && !isAnswered(check)),
  ];
}

export function isObjection({ outcome }: Check): boolean {
  return outcome !== 'clear' && outcome !== 'unchecked';
}

/** Equal for the same objection on a later day. To override one group or dependant is not to override the next. */
export function waiverOf({ name, outcome, detail }: Check): string {
  if (outcome === 'missing') return `${name} unchecked`;
  return name === 'lag' || name === 'dependants' ? detail : name;
}

export function detailsOf(checks: Check[]): string[] {
  return checks.map(({ detail }) => detail);
}

function writeSince(finding: TopicFinding, approval: TopicApproval, lastWrittenOn: Day | undefined): string | false {
  const { listedAt, receivedBytes } = approval;
  if (listedAt === undefined) return false;
  const isLater = (finding.lastWriteAt ?? 0) > listedAt || (lastWrittenOn ?? '') > dayOf(listedAt);
  // Days are too coarse for a write on the day of the list, which shows in the total.
  const hasGrown = receivedBytes !== undefined && (finding.receivedBytes ?? 0) > receivedBytes;
  return (isLater || hasGrown) && 'It has been written to';
}

/** What a cluster key can show alone, where the metrics are refused to the key that makes the change. */
function isLongUnwritten({ endOffsets, lastWriteAt, scannedAt }: TopicFinding): boolean {
  return (
    endOffsets?.every((end) => end === 0) || (lastWriteAt !== undefined && lastWriteAt < scannedAt - LONG_SILENCE_MS)
  );
}
