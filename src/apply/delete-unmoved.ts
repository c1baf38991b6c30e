import type { ChangeOf, TopicMark } from '../model/change.ts';
import { TopicwiseError } from '../model/errors.ts';
import { type Evidence, measured } from '../model/evidence.ts';
import { FENCE_LIMITS } from '../model/fence.ts';
import type { PartitionOffsets } from '../model/inventory.ts';
import type { KafkaConnection } from '../sources/kafka/connection.ts';
import { readOffsets } from '../sources/kafka/offsets.ts';
import { deleteTopics } from '../sources/kafka/writes/topics.ts';
import { type Problem, problemsIn, type Sent } from './actions/action.ts';
import { refusesConfig } from './actions/refused-configs.ts';
import { liftFences, setFences, stillThere } from './fence.ts';
import type { Target } from './target.ts';

type Deletion = ChangeOf<'delete-topic'>;

/**
 * A backup can take hours, so the end offsets are compared once more at the last moment. Kafka has no conditional
 * delete, so producers are fenced first. A topic that is seen to have moved is fenced no further.
 */
export async function deleteUnmoved(target: Target, kafka: KafkaConnection, deletions: Deletion[]): Promise<Sent[]> {
  const problems = new Map<Deletion, Problem>();
  const remarks = new Map<Deletion, Sent>();
  const fenced = new Set<Deletion>();
  const deleted = new Set<Deletion>();
  const going = (): Deletion[] => deletions.filter((one) => !problems.get(one));
  const compareOffsets = async (): Promise<void> => {
    const due = going();
    const offsets = await readOffsets(
      kafka,
      due.map(({ mark }) => mark.name),
    );
    for (const one of due) problems.set(one, movedSince(one.mark, offsets.get(one.mark.name) ?? measured([])));
  };
  try {
    await compareOffsets();
    for (const limit of FENCE_LIMITS) {
      const due = await stillThere(
        kafka,
        going().filter((one) => one.fence && !remarks.has(one)),
      );
      if (due.length === 0) break;
      for (const one of due) fenced.add(one);
      for (const [one, error] of await setFences(kafka, due, limit)) {
        const isRefused = error.gapCause === 'denied' || refusesConfig(error);
        if (isRefused) remarks.set(one, { remark: `Its producers could not be fenced. ${error.message}` });
        else problems.set(one, error);
      }
      await compareOffsets();
    }
    const due = going();
    const answers = problemsIn(
      await deleteTopics(
        kafka,
        due.map(({ mark }) => mark),
      ),
    );
    for (const [index, one] of due.entries()) {
      if (answers[index]) problems.set(one, answers[index]);
      else deleted.add(one);
    }
  } finally {
    await liftFences(
      target,
      [...fenced].filter((one) => !deleted.has(one)),
    );
  }
  return deletions.map((one) => problems.get(one) ?? remarks.get(one));
}

export function movedSince({ endOffsets }: TopicMark, now: Evidence<PartitionOffsets[]>): Problem {
  if (endOffsets === undefined) return undefined;
  if (!now.measured) return new TopicwiseError(now.detail, now.nextStep);
  if (now.value.map(({ end }) => end).join() === endOffsets.join()) return undefined;
  return new TopicwiseError('It was written to after the plan was made, so it was kept.', 'Find its producer.');
}
