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
  const ours = [...replayValues(contents)].filter(
    ([key, value]) => overrides.get(key) === value && original.get(key) !== value,
  );
  return new Map(ours.map(([key]) => [key, original.get(key)]));
}
