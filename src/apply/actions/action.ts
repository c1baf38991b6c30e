import { setTimeout as sleep } from 'node:timers/promises';
import type { ActionName, ChangeOf } from '../../model/change.ts';
import { SourceError, TopicwiseError } from '../../model/errors.ts';
import type { Standing } from '../../model/plan.ts';
import type { Run } from '../../run/run.ts';
import type { Written } from '../../sources/kafka/writes/write.ts';
import type { Target } from '../target.ts';

/** Undefined where the change was made. */
export type Problem = TopicwiseError | undefined;

/** A change can also be made with something to tell, such as a part that was left out. */
export type Sent = Problem | { remark: string };

/** How one kind of change is made and seen. An action knows nothing of dry runs, prompts or the journal. */
export interface Action<C> {
  /** The most changes to journal and send at once. */
  batchSize: number;
  /** One answer for each change, in order. A thrown error stands for all of them. */
  send(target: Target, changes: C[]): Promise<Sent[]>;
  /** Reads the live state. The target's run has collected nothing yet. */
  inspect(target: Target, changes: C[]): Promise<Standing[]>;
}

export type Actions<Names extends ActionName> = { [Name in Names]: Action<ChangeOf<Name>> };

/** For changes that take a request each: many rounds of workers, so that the wait between batches counts for little. */
export const SINGLE_CALLS = 250;

/** Statuses with which a service turns down a batch that it might take in smaller parts. */
const BATCH_REFUSALS = [400, 404, 405, 413, 422];
const LONGEST_POLL_MS = 2000;

export function problemOf(error: unknown): TopicwiseError {
  if (error instanceof TopicwiseError) return error;
  throw error;
}

/** Sends all at once; the HTTP layer limits how many are in flight. Nothing is in flight when this ends. */
export async function sendEach<C>(changes: C[], send: (change: C) => Promise<unknown>): Promise<Problem[]> {
  const results = await Promise.allSettled(changes.map(send));
  return results.map((result) => (result.status === 'fulfilled' ? undefined : problemOf(result.reason)));
}

/** One bad item, or a size limit that no document states, can sink a batch. Halving finds either. */
export async function sendHalving<C>(changes: C[], send: (batch: C[]) => Promise<Problem[]>): Promise<Problem[]> {
  if (changes.length === 0) return [];
  try {
    return await send(changes);
  } catch (error) {
    const mayBeTheBatch = error instanceof SourceError && BATCH_REFUSALS.includes(error.status ?? 0);
    if (changes.length === 1 || !mayBeTheBatch) return changes.map(() => problemOf(error));
    const middle = Math.ceil(changes.length / 2);
    const first = await sendHalving(changes.slice(0, middle), send);
    return first.concat(await sendHalving(changes.slice(middle), send));
  }
}

export function problemsIn(answers: Written[]): Problem[] {
  return answers.map((answer) => (answer === 'done' ? undefined : answer));
}

export function doneIf(isDone: boolean): Standing {
  return isDone ? 'done' : 'pending';
}

/** Polls, quickly at first. False if the time ran out. */
export async function waitUntil({ signal }: Run, limitMs: number, holds: () => Promise<boolean>): Promise<boolean> {
  for (let waitedMs = 0, pauseMs = 10; !(await holds()); pauseMs = Math.min(pauseMs * 2, LONGEST_POLL_MS)) {
    if (waitedMs >= limitMs) return false;
    await sleep(pauseMs, undefined, { signal });
    waitedMs += pauseMs;
  }
  return true;
}

export function stillUnderWay(problem: string): SourceError {
  return new SourceError('cut_off', problem, 'Run the command again in a few minutes.', { outcomeUnknown: true });
}
