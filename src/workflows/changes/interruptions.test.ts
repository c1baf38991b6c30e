import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type Estate, openEstate } from '../../../test/support/estate.ts';
import type { ChangeReport } from '../../model/plan.ts';
import type { Run } from '../../run/run.ts';
import type { Flags } from '../../settings/settings.ts';
import * as changes from './index.ts';

type Job = [workflow: (run: Run) => Promise<ChangeReport | { reports: ChangeReport[] }>, flags?: Flags];

const TOPICS = { '--topics': 'orders-v1,legacy' };
const BARE = { '--include-quiet': 'true', '--discard-data': 'true' };

const BY_HAND: Job[] = [
  [changes.tagTopics, { ...TOPICS, '--owner': 'platform' }],
  [changes.denyTopics, { ...TOPICS, '--all-principals': 'true' }],
  [changes.revokeTopics, TOPICS],
  [changes.deleteTopics, { ...TOPICS, ...BARE }],
  [changes.deleteSchemas, { '--schemas': 'address-value:1,gone-value:1', ...BARE, '--permanent': 'true' }],
  [changes.deleteSchemas, { '--schemas': 'orders-value:1,orders-value:2' }],
  [changes.pauseConnectors, { '--connectors': 'idle-source' }],
  [changes.deleteStatements, { ...BARE, '--statements': 'idle-insert' }],
];

const RETIREMENT: Job[] = [
  [changes.startRetirement, { ...TOPICS, '--notice-period': '0', '--lock-period': '0', '--discard-data': 'true' }],
  [changes.advanceRetirements],
  [changes.advanceRetirements, { '--include-quiet': 'true' }],
];

const mishap = fc.record({
  /** A kill ends the run with its request in flight, which the service then still carries out. */
  kind: fc.constantFrom('kill', 'kill', 'kill', 'lost-reply', 'server-error', 'reset', 'malformed', 'forbidden'),
  /** Which of the job's writes it strikes at. */
  position: fc.noBias(fc.nat()),
});
type Mishap = typeof mishap extends fc.Arbitrary<infer T> ? T : never;

async function itemsOf({ apply }: Estate, [workflow, flags]: Job, signal?: AbortSignal) {
  const result = await apply(workflow, flags, signal);
  return ('reports' in result ? result.reports : [result]).flatMap(({ items }) => items);
}

/** Runs the job into the mishap. True if it finished all the same. */
async function strike(estate: Estate, job: Job, writeCount: number, { kind, position }: Mishap) {
  const { sandbox } = estate;
  const killer = new AbortController();
  const fatalWrite = sandbox.writes().length + 1 + (position % writeCount);
  const isDue = ({ write }: { write: boolean }) => write && sandbox.writes().length >= fatalWrite;
  const lift =
    kind === 'kill'
      ? sandbox.onRequest((request) => void (isDue(request) && killer.abort()))
      : sandbox.faults.add({ when: isDue, times: 1, fault: kind });
  const items = await itemsOf(estate, job, killer.signal).catch((error) => {
    if (!killer.signal.aborted) throw error;
  });
  lift();
  expect(killer.signal.aborted || sandbox.writes().some(({ fault }, index) => fault && index + 1 >= fatalWrite)).toBe(
    true,
  );
  return items?.every(({ status }) => status === 'done') ?? false;
}

async function finish(estate: Estate, job: Job) {
  const items = await itemsOf(estate, job);
  expect(items.filter(({ status }) => status === 'failed' || status === 'refused')).toEqual([]);
}

function repeatedWrites({ sandbox }: Estate) {
  const applied = sandbox
    .writes()
    .filter(({ status = 0, fault }) => status < 300 && (!fault || fault === 'lost-reply' || fault === 'malformed'));
  const keys = applied.map(({ method, path, query, body }) => JSON.stringify([method, path, String(query), body]));
  return keys.filter((key, index) => keys.indexOf(key) !== index);
}

/** How many writes each job takes, and where the first ones leave the cluster, when nothing goes wrong. */
async function rehearse(jobs: Job[], undos: Job[]) {
  const estate = await openEstate();
  const writes = new Map<Job, number>();
  const count = async (job: Job) => {
    estate.sandbox.requests.length = 0;
    await finish(estate, job);
    writes.set(job, estate.sandbox.writes().length);
  };
  for (const job of jobs) await count(job);
  const finished = estate.state();
  for (const job of undos) await count(job);
  return { finished, writesOf: (job: Job) => writes.get(job) ?? 0 };
}

function undosOf(runCount: number): Job[] {
  return Array.from({ length: runCount }, (_, index) => [(run) => changes.undoRun(run, String(runCount - index))]);
}

const numRuns = Number(process.env.TEST_RUNS ?? 5);

describe.each<[string, Job[], Job[]]>([
  ['each command', BY_HAND, undosOf(BY_HAND.length)],
  ['a retirement', RETIREMENT, [[changes.cancelRetirement, TOPICS]]],
])('%s, killed or failed at a random step', (_, jobs, undos) => {
  test('is finished by the same command with no repeats, and so is the undo, back to the very start', async () => {
    const { finished, writesOf } = await rehearse(jobs, undos);
    const property = fc.asyncProperty(fc.infiniteStream(mishap), async (mishaps) => {
      const estate = await openEstate({ logBodies: true });
      const before = estate.state();
      const survive = async (job: Job) =>
        (await strike(estate, job, writesOf(job), mishaps.next().value)) || finish(estate, job);
      for (const job of jobs) await survive(job);
      expect(estate.state()).toEqual(finished);
      expect(repeatedWrites(estate)).toEqual([]);
      for (const job of undos) await survive(job);
      expect(estate.state()).toEqual(before);
    });
    await fc.assert(property, { numRuns, endOnFailure: true });
  }, 300_000);

  test('can be undone as it stands, without being finished', async () => {
    const { writesOf } = await rehearse(jobs, []);
    const property = fc.asyncProperty(fc.noBias(fc.nat(jobs.length - 1)), mishap, async (last, blow) => {
      const estate = await openEstate();
      const before = estate.state();
      for (const [index, job] of jobs.slice(0, last + 1).entries()) {
        await (index < last ? finish(estate, job) : strike(estate, job, writesOf(job), blow));
      }
      for (const job of undosOf(last + 1)) await finish(estate, job);
      expect(estate.state()).toEqual(before);
    });
    await fc.assert(property, { numRuns, endOnFailure: true });
  }, 300_000);
});
