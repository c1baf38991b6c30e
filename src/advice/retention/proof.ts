import { addTo, unique } from '../../model/collections.ts';
import type { TopicSnapshot } from '../../model/snapshot.ts';
import { addDays, dayOf } from '../../model/time.ts';
import { plural, someOf } from '../../text/format.ts';
import type { TopicDay } from '../history.ts';

/**
 * Gives, for a topic, what is missing from the proof that nobody needs its old records. It is the proof that `unused`
 * takes: its reads were watched for a whole cycle, and every holder was checked.
 */
export function missingProof(
  { dependencies: { gaps, doubts = [] }, takenAt }: TopicSnapshot,
  cycleDays: number,
): (topic: string, history: TopicDay[]) => string[] {
  const from = addDays(dayOf(takenAt), -cycleDays);
  // A subject reads no record.
  const everywhere = gaps.flatMap(({ required, subject }) => (required || subject === 'subjects' ? [] : subject));
  const doubted = new Map<string, string[]>();
  for (const { subject, topics } of doubts) for (const topic of topics) addTo(doubted, topic, subject);
  return (topic, history) => {
    const watched = history.filter(({ day, whole }) => whole && day >= from).length;
    const unchecked = unique([...everywhere, ...(doubted.get(topic) ?? [])]);
    return [
      watched === 0 && 'Without metrics, a reader that commits no offsets cannot be seen.',
      watched > 0 &&
        watched < cycleDays &&
        `Its reads were watched on ${watched} of the last ${plural(cycleDays, 'day')}, which cannot rule out a monthly reader.`,
      unchecked.length > 0 && `Not checked: ${someOf(unchecked, 5)}.`,
    ].filter((missing) => typeof missing === 'string');
  };
}
