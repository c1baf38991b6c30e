import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Estate, openEstate } from '../../../test/support/estate.ts';
import type { Run } from '../../collect/run.ts';
import { TopicwiseError } from '../../model/errors.ts';
import type { ChangeReport } from '../../model/plan.ts';
import type { Flags } from '../../settings/settings.ts';
import * as changes from './index.ts';

type Job = [workflow: (run: Run) => Promise<ChangeReport | { reports: ChangeReport[] }>, flags?: Flags];

const TOPICS = { '--topics': 'orders-v1,legacy' };

const BY_HAND: Job[] = [
  [changes.tagTopics, { ...TOPICS, '--owner': 'platform' }],
  [changes.denyTopics, { ...TOPICS, '--all-principals': 'true' }],
  [changes.revokeTopics, TOPICS],
  [changes.deleteTopics, TOPICS],
  [changes.deleteSchemas, { '--schemas': 'address-value:1,gone-value:1', '--permanent': 'true' }],
  [changes.deleteSchemas, { '--schemas': 'orders-value:1,orders-value:2' }],
  [changes.pauseConnectors, { '--connectors': 'idle-source' }],
  [changes.deleteStatements, { '--statements': 'idle-insert' }],
];

const RETIREMENT: Job[] = [
  [changes.startRetirement, { ...TOPICS, '--notice-period': '0', '--lock-period': '0' }],
  [changes.advanceRetirements],
  [changes.advanceRetirements],
];

const mishap = fc.record({
  /** A kill ends the run with its request in flight, which the service then still carries out. */
  kind: fc.constantFrom('kill', 'kill', 'kill', 'lost-reply', 'server-error', 'reset', 'malformed', 'forbidden'),
  /** It strikes at the request that follows this many writes. */
  afterWrites: fc.nat(5),
  onWrite: fc.boolean(),
});
type Mishap = typeof mishap extends fc.Arbitrary<infer T> ? T : never;

/** Runs the job into the mishap, and then the same command again if it did not finish. */
async function survive({ apply, sandbox }: Estate, [workflow, flags]: Job, { kind, afterWrites, onWrite }: Mishap) {
  const killer = new AbortController();
  const writesBefore = sandbox.writes().length;
  const isDue = ({ write }: { write: boolean }) =>
    sandbox.writes().length - writesBefore > afterWrites && (write || !onWrite);
  const lift =
    kind === 'kill'
      ? sandbox.onRequest((request) => void (isDue(request) && killer.abort()))
      : sandbox.faults.add({ when: isDue, times: 1, fault: kind });
  const itemsOf = (result: Awaited<ReturnType<Job[0]>>) =>
    ('reports' in result ? result.reports : [result]).flatMap(({ items }) => items);
  const first = await apply(workflow, flags, killer.signal).then(itemsOf, (error) => {
    if (!killer.signal.aborted && !(error instanceof TopicwiseError)) throw error;
  });
  lift();
  const items = first?.every(({ status }) => status === 'done') ? first : itemsOf(await apply(workflow, flags));
  expect(items.filter(({ status }) => status === 'failed' || status === 'refused')).toEqual([]);
}

function repeatedWrites({ sandbox }: Estate) {
  const applied = sandbox
    .writes()
    .filter(({ status = 0, fault }) => status < 300 && (!fault || fault === 'lost-reply' || fault === 'malformed'));
  const keys = applied.map(({ method, path, query, body }) => JSON.stringify([method, path, String(query), body]));
  return keys.filter((key, index) => keys.indexOf(key) !== index);
}

async function endStateOf(jobs: Job[]) {
  const estate = await openEstate();
  for (const [workflow, flags] of jobs) await estate.apply(workflow, flags);
  return estate.state();
}

test.each([
  [
    'each command',
    BY_HAND,
    BY_HAND.map((_, index): Job => [(run) => changes.undoRun(run, String(BY_HAND.length - index))]),
    6,
  ],
  ['a retirement', RETIREMENT, [[changes.cancelRetirement, TOPICS] as Job], 10],
])(
  '%s, killed or failed at random steps, finishes with no repeats, and is undone to the very start',
  async (_, jobs, undos, runs) => {
    const finished = await endStateOf(jobs);
    const mishaps = fc.infiniteStream(mishap);
    await fc.assert(
      fc.asyncProperty(mishaps, async (next) => {
        const estate = await openEstate({ logBodies: true });
        const before = estate.state();
        for (const job of jobs) await survive(estate, job, next.next().value);
        expect(estate.state()).toEqual(finished);
        expect(repeatedWrites(estate)).toEqual([]);
        for (const job of undos) await survive(estate, job, next.next().value);
        expect(estate.state()).toEqual(before);
      }),
      { numRuns: Number(process.env.TEST_RUNS ?? runs), endOnFailure: true },
    );
  },
  600_000,
);
