import { groupBy } from '../../model/collections.ts';
import type { OwnRead } from '../../model/own-read.ts';
import { type Day, dayOf, HOUR_MS, MINUTE_MS } from '../../model/time.ts';

/** A read is noted when its run ends, and the metrics book it a little after it happened. */
const LONGEST_RUN_MS = 6 * HOUR_MS;
const BOOKING_DELAY_MS = 5 * MINUTE_MS;
/** The metrics and Topicwise count the same read a little differently. */
const COUNTING_ERROR = 0.1;
const LARGEST_ERROR_BYTES = 64 * 1024;

/** Gives what others read of a topic on a day. Ask for the days in order: each of our reads is taken off once. */
export function withoutOwnReads(ownReads: OwnRead[]): (topic: string, day: Day, sentBytes: number) => number {
  const credits = groupBy(
    ownReads.map(({ topic, at, bytes, sentBefore = 0 }) => ({
      topic,
      day: dayOf(at),
      sentBefore,
      from: dayOf(at - LONGEST_RUN_MS),
      to: dayOf(at + BOOKING_DELAY_MS),
      bytes: bytes + Math.min(bytes * COUNTING_ERROR, LARGEST_ERROR_BYTES),
    })),
    ({ topic }) => topic,
  );
  return (topic, day, sentBytes) => {
    const ofTopic = credits.get(topic) ?? [];
    // What the metrics showed before our first read of the day is somebody else's, though ours may not be booked yet.
    const first = ofTopic.find(({ to }) => to >= day);
    const others = first?.day === day ? Math.min(first.sentBefore, sentBytes) : 0;
    let left = sentBytes - others;
    for (const credit of ofTopic) {
      if (day < credit.from || day > credit.to) continue;
      const taken = Math.min(left, credit.bytes);
      credit.bytes -= taken;
      left -= taken;
    }
    return others + left;
  };
}
