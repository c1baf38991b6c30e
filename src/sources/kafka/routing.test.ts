import { afterEach, expect, test, vi } from 'vitest';
import { KafkaConnection } from './connection.ts';
import { refusal } from './refusals.ts';
import { route } from './routing.ts';
import { mayResend } from './writes/write.ts';

const ASKED = { action: 'test', needs: 'nothing' };

afterEach(() => vi.useRealTimers());

/** Routes items to broker `item % 2`. Time passes only in the pauses. */
async function routed(items: number[], answer: (item: number, elapsedMs: number) => unknown, options = {}) {
  vi.useFakeTimers({ now: 0 });
  const kafka = new KafkaConnection({ brokers: [], tls: undefined, sasl: undefined }, { timeoutMs: 30_000 });
  vi.spyOn(kafka, 'pause').mockImplementation(async (ms) => void vi.advanceTimersByTime(ms));
  const requests: number[][] = [];
  const answers = await route(kafka, items, {
    ...options,
    locate: async () => (item) => item % 2,
    async ask(_, chunk) {
      requests.push(chunk);
      return (item) => answer(item, Date.now());
    },
  });
  return { answers, requests };
}

const leaderlessFor = (ms: number) => (item: number, elapsedMs: number) =>
  item === 3 && elapsedMs < ms ? refusal('NOT_LEADER_OR_FOLLOWER', ASKED) : item;

test('items are batched by broker, answered in order, and only the failed one is asked again', async () => {
  expect(await routed([1, 2, 3, 4, 5], leaderlessFor(1), { itemsPerRequest: 2 })).toEqual({
    answers: [1, 2, 3, 4, 5],
    requests: [[1, 3], [5], [2, 4], [3]],
  });
});

test('a read gives up on a long election, and a patient write waits for it, but not for ever', async () => {
  const gaveUp = [1, { code: 'NOT_LEADER_OR_FOLLOWER' }];
  expect((await routed([1, 3], leaderlessFor(12_000))).answers).toMatchObject(gaveUp);
  expect((await routed([1, 3], leaderlessFor(12_000), { isPatient: true })).answers).toEqual([1, 3]);
  expect((await routed([1, 3], leaderlessFor(Infinity), { isPatient: true })).answers).toMatchObject(gaveUp);
});

test('a denial is not asked again', async () => {
  expect((await routed([1], () => refusal('TOPIC_AUTHORIZATION_FAILED', ASKED))).requests).toHaveLength(1);
});

test('a write whose reply was lost is not sent again', async () => {
  const lost = Object.assign(refusal('CONNECTION_LOST', ASKED), { outcomeUnknown: true });
  expect(await routed([1], () => lost, { mayRetry: mayResend })).toEqual({ answers: [lost], requests: [[1]] });
});
