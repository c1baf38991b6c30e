import { DAY_MS } from '../../model/time.ts';
import { HEADER_BYTES } from '../../sources/kafka/batches/format.ts';
import type { BackupContents } from './verify.ts';

/** Which topic configs stand in the way of a replay. All of this is pure. */

type Configs = ReadonlyMap<string, string>;

const UNLIMITED = '9223372036854775807';

/** Also covers what gzip adds to bytes that do not compress. */
const BATCH_SLACK = 1.01;

/** The values that a restore may set while it runs, and takes back afterwards. */
function replayValues({ largestRecordBytes }: BackupContents): Map<string, string> {
  return new Map([
    ['message.timestamp.type', 'CreateTime'],
    ['message.timestamp.before.max.ms', UNLIMITED],
    ['message.timestamp.after.max.ms', UNLIMITED],
    ['message.timestamp.difference.max.ms', UNLIMITED],
    ['confluent.key.schema.validation', 'false'],
    ['confluent.value.schema.validation', 'false'],
    ['cleanup.policy', 'delete'],
    ['retention.ms', UNLIMITED],
    ['retention.bytes', UNLIMITED],
    ['max.message.bytes', String(Math.ceil((largestRecordBytes + 2 * HEADER_BYTES) * BATCH_SLACK))],
  ]);
}

/** Without these the broker would stamp the records anew, or reject their timestamps. */
export function timestampChanges(effective: Configs, contents: BackupContents, now: number): Map<string, string> {
  const ahead = contents.newestTimestamp - now;
  // The records age while the replay runs.
  const behind = now + DAY_MS - contents.oldestTimestamp;
  const isBelow = (key: string, needed: number): boolean => Number(effective.get(key) ?? UNLIMITED) < needed;
  const isInTheWay = new Map([
    ['message.timestamp.type', effective.get('message.timestamp.type') === 'LogAppendTime'],
    ['message.timestamp.before.max.ms', isBelow('message.timestamp.before.max.ms', behind)],
    ['message.timestamp.after.max.ms', isBelow('message.timestamp.after.max.ms', ahead)],
    ['message.timestamp.difference.max.ms', isBelow('message.timestamp.difference.max.ms', Math.max(ahead, behind))],
  ]);
  return new Map([...replayValues(contents)].filter(([key]) => isInTheWay.get(key)));
}

/**
 * A topic can hold records from before it was told to reject their like: those with no key once it is compacted, and
 * those with no schema once it validates them. While compaction is off, nothing that it would have kept may expire.
 */
export function recordChanges(effective: Configs, contents: BackupContents): Map<string, string> {
  const policy = effective.get('cleanup.policy') ?? 'delete';
  const rejectsKeyless = contents.hasKeyless && policy.includes('compact');
  const isInTheWay = (key: string): boolean => {
    if (key.endsWith('.schema.validation')) return effective.get(key) === 'true';
    if (key === 'retention.ms') return rejectsKeyless && !policy.includes('delete');
    return rejectsKeyless && (key === 'cleanup.policy' || key === 'retention.bytes');
  };
  return new Map([...replayValues(contents)].filter(([key]) => isInTheWay(key)));
}

/** A record can be too large for its own topic: the limit was lowered later, or another codec packed it tighter. */
export function sizeChange(contents: BackupContents): Map<string, string> {
  return new Map([...replayValues(contents)].filter(([key]) => key === 'max.message.bytes'));
}

/**
 * Retention goes by the records' own timestamps. If the oldest would expire within a day (or half its retention, if that
 * is less), retention grows by that record's age, which gives it one whole period from now. This change stays.
 */
export function retentionChange(
  effective: Configs,
  { oldestTimestamp }: BackupContents,
  now: number,
): Map<string, string> {
  const retentionMs = Number(effective.get('retention.ms') ?? -1);
  const expires = retentionMs >= 0 && (effective.get('cleanup.policy') ?? 'delete').includes('delete');
  const isAtRisk = oldestTimestamp + retentionMs < now + Math.min(DAY_MS, retentionMs / 2);
  return new Map(expires && isAtRisk ? [['retention.ms', String(retentionMs + now - oldestTimestamp)]] : []);
}

/** Works from the values alone, so it also takes back what a killed restore left. Other people's changes stay. */
export function changesToTakeBack(
  overrides: Configs,
  original: Configs,
  contents: BackupContents,
): Map<string, string | undefined> {
  const ours = keysOfReplay(overrides, contents).filter((key) => original.get(key) !== overrides.get(key));
  return new Map(ours.map((key) => [key, original.get(key)]));
}

/** Confluent Cloud goes from `delete` to both policies only by way of `compact`. */
export function inAllowedOrder(changes: Map<string, string | undefined>): Map<string, string | undefined>[] {
  const policy = changes.get('cleanup.policy') ?? '';
  const hasBoth = policy.includes('compact') && policy.includes('delete');
  return hasBoth ? [new Map([['cleanup.policy', 'compact']]), changes] : [changes];
}

/** A topic that somebody else has created keeps the values that they gave it. */
export function configsToReturnTo(saved: Configs, overrides: Configs, contents: BackupContents): Configs {
  const ours = keysOfReplay(overrides, contents);
  return new Map([...saved, ...[...overrides].filter(([key]) => !ours.includes(key))]);
}

/** Either single policy is common, so it counts as ours only beside the size limit that is set with it. */
function keysOfReplay(overrides: Configs, contents: BackupContents): string[] {
  const isOurPolicy =
    contents.hasKeyless &&
    overrides.get('retention.bytes') === UNLIMITED &&
    ['delete', 'compact'].includes(overrides.get('cleanup.policy') ?? '');
  return [...replayValues(contents)]
    .filter(([key, value]) => (key === 'cleanup.policy' ? isOurPolicy : overrides.get(key) === value))
    .map(([key]) => key);
}
