import { SourceError } from '../../../model/errors.ts';
import { type KafkaConnection, senderOf } from '../connection.ts';
import type { Versions } from '../link.ts';
import { type Answer, answerOf, isPassing, refusal } from '../refusals.ts';
import { type Route, route } from '../routing.ts';

/** Where the error has `outcomeUnknown`, the write may have been applied: look before sending it again. */
export type Written = Answer<'done'>;

const VISIBILITY_PAUSES_MS = [5, 10, 20, 50, 100, 200, 400, 800, 1600];

/** The one way to send a request that changes something. */
export function sendWrite<Args extends unknown[], Reply>(
  kafka: KafkaConnection,
  brokerId: number,
  api: Versions<Args, Reply>,
  ...args: NoInfer<Args>
): Promise<Reply> {
  const send = senderOf.get(kafka);
  if (!send) throw new Error('The connection has no sender');
  return send(brokerId, api, args);
}

/** A write is sent again only where the broker certainly did not apply it. */
export function mayResend(error: SourceError): boolean {
  return isPassing(error) && !error.outcomeUnknown;
}

/** KRaft names any broker as the controller, and that broker passes the request on. */
export function writeToController<Item>(
  kafka: KafkaConnection,
  items: readonly Item[],
  ask: Route<Item, 'done'>['ask'],
): Promise<Written[]> {
  return route(kafka, items, {
    ask,
    mayRetry: mayResend,
    itemsPerRequest: 200,
    async locate(_, isRetry) {
      if (isRetry || !kafka.brokers.has(kafka.controllerId)) await kafka.refreshMetadata([]);
      const { controllerId } = kafka;
      return () =>
        controllerId >= 0 ? controllerId : refusal('NOT_CONTROLLER', { action: 'find its controller', needs: '' });
    },
  });
}

/**
 * The controller answers before the brokers have applied a change, so a read straight after it can show the old state.
 * This looks a few times for the items that were written, and gives up at once where it may not look.
 */
export async function waitUntilVisible<Item>(
  kafka: KafkaConnection,
  items: readonly Item[],
  answers: Written[],
  areVisible: (written: Item[]) => Promise<boolean>,
): Promise<Written[]> {
  const written = items.filter((_, index) => answers[index] === 'done');
  if (written.length === 0) return answers;
  for (const pauseMs of VISIBILITY_PAUSES_MS) {
    if ((await answerOf(areVisible(written))) !== false) break;
    await kafka.pause(pauseMs);
  }
  return answers;
}

export function doneUnless(answer: Answer<unknown>): Written {
  return answer instanceof SourceError ? answer : 'done';
}

/** Shorter than our own limit, so that the broker's answer arrives before we hang up. */
export function brokerTimeoutMs(kafka: KafkaConnection): number {
  return Math.ceil(kafka.timeoutMs * 0.8);
}
